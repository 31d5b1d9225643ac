import { Group, Stack, Tabs } from "@mantine/core";
import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import { useProject } from "@/app/context";
import { projectLink } from "@/app/links";
import { Page } from "@/ui/Page";

const PARTS = { settings: "General", "settings/log": "Log", "settings/bin": "Bin" };

interface Props {
  part: keyof typeof PARTS;
  actions?: ReactNode;
  children: ReactNode;
}

export function SettingsPage({ part, actions, children }: Props) {
  const project = useProject();
  const navigate = useNavigate();
  return (
    <Page title="Settings" width={900} actions={<Group h={36}>{actions}</Group>}>
      <Tabs value={part} onChange={(path) => navigate(projectLink(project.id, path ?? part))} mt={-12}>
        <Tabs.List>
          {Object.entries(PARTS).map(([path, label]) => (
            <Tabs.Tab key={path} value={path}>
              {label}
            </Tabs.Tab>
          ))}
        </Tabs.List>
        <Tabs.Panel value={part} pt="md">
          <Stack className="page-body">{children}</Stack>
        </Tabs.Panel>
      </Tabs>
    </Page>
  );
}
