import { Button, Center, Loader } from "@mantine/core";
import { type Icon, IconAlertTriangle, IconLock, IconMapQuestion } from "@tabler/icons-react";
import { type ComponentType, Fragment, type ReactNode, use } from "react";
import { Link } from "react-router";
import { ApiError } from "@/api/client";
import { ProjectContext } from "@/app/context";
import { projectLink } from "@/app/links";
import { EmptyState } from "./EmptyState";

const REFUSALS: Partial<Record<number, { icon: Icon; title: string }>> = {
  403: { icon: IconLock, title: "This is closed to you" },
  404: { icon: IconMapQuestion, title: "This is not here" },
};

export function Waiting() {
  return (
    <Center h="100%" mih={160}>
      <Loader size="sm" color="dark.3" role="progressbar" aria-label="Loading" />
    </Center>
  );
}

/** The way out of a page that cannot be shown: to its project, unless that is the trouble. */
export function BackButton() {
  const project = use(ProjectContext);
  return (
    <Button component={Link} to={project ? projectLink(project.id) : "/"}>
      {project ? "Back to the project" : "All projects"}
    </Button>
  );
}

interface Props<Data> {
  query: { data: Data | undefined; error: unknown; refetch(): unknown };
  /** Why it may not exist, in place of the server's general sentence. */
  gone?: string;
  /** Put round a failure, where the children would have brought the top bar. */
  Around?: ComponentType<{ children: ReactNode }>;
  children(data: Data): ReactNode;
}

/** Shows a query's data, or that it is loading, or why it is not there. */
export function Loaded<Data>({
  query: { data, error, refetch },
  gone,
  Around = Fragment,
  children,
}: Props<Data>) {
  const status = error instanceof ApiError ? error.status : 0;
  const refusal = REFUSALS[status];
  if (data !== undefined && !refusal) return children(data);
  if (!error) return <Waiting />;
  const action = refusal ? <BackButton /> : <Button onClick={() => refetch()}>Try again</Button>;
  return (
    <Around>
      <EmptyState
        {...(refusal ?? { icon: IconAlertTriangle, title: "This could not be loaded" })}
        actions={action}
      >
        {(status === 404 && gone) || (error as Error).message}
      </EmptyState>
    </Around>
  );
}
