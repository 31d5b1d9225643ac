import { IconLock } from "@tabler/icons-react";
import { type ReactNode, use } from "react";
import { EmptyState } from "@/ui/EmptyState";
import { BackButton } from "@/ui/Loaded";
import { covers, ProjectContext, useUser } from "./context";
import { type Needed, type Screen, tabsIn } from "./screens";

function useAdmits(): (needed?: Needed) => boolean {
  const [user, project] = [useUser(), use(ProjectContext)];
  return (needed) =>
    !needed ||
    (needed === "administrator" ? user.is_administrator : covers(project?.role ?? "annotator", needed));
}

/** The tabs that this person may open. */
export function useTabs(scope: Screen["scope"]) {
  const admits = useAdmits();
  return tabsIn(scope).filter(({ role }) => admits(role));
}

/** A hidden tab can still be reached by a link, and its every button would be refused. */
export function OnlyFor({ role, children }: { role: Needed; children: ReactNode }) {
  if (useAdmits()(role)) return children;
  return (
    <EmptyState icon={IconLock} title={`This page is for ${role}s`} actions={<BackButton />}>
      Ask one of them to make the change, or to give you that role.
    </EmptyState>
  );
}
