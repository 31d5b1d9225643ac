import { Button, Group, Menu } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { useMutation } from "@tanstack/react-query";
import { client, send, showError } from "@/api/client";
import { useHasRole, useProject } from "./context";

export const BINNED = "/api/projects/{project_id}/bin/{kind}/{item_id}/";

export const ofBinned = (projectId: number, { kind, id }: { kind: string; id: number }) => ({
  params: { path: { project_id: projectId, kind, item_id: id } },
});

interface Props {
  kind: "video" | "run" | "model" | "dataset" | "comparison" | "report" | "simulation" | "session";
  id: number;
  name: string;
  disabled?: boolean;
}

/** A menu item. It asks no question, because it can be undone. */
export function MoveToBin({ kind, id, name, disabled }: Props) {
  const project = useProject();
  const mayRestore = useHasRole("supervisor");
  const toast = `binned-${kind}-${id}`;
  const undo = () => {
    notifications.hide(toast);
    client.POST(BINNED, ofBinned(project.id, { kind, id })).catch(showError);
  };
  const message = mayRestore ? (
    <Group justify="space-between" wrap="nowrap">
      {name} is in the bin, under Settings.
      <Button size="compact-sm" variant="light" flex="none" onClick={undo}>
        Undo
      </Button>
    </Group>
  ) : (
    `${name} is in the bin. A supervisor can restore it.`
  );
  const bin = useMutation({
    mutationFn: () =>
      send(`/api/${kind === "session" ? "axis-session" : kind}s/${id}/`, { method: "DELETE" }),
    onSuccess: () => notifications.show({ id: toast, message, autoClose: 10_000 }),
  });
  return (
    <Menu.Item color="red" disabled={disabled} onClick={() => bin.mutate()}>
      Move to the bin
    </Menu.Item>
  );
}
