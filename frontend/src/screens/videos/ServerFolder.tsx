import {
  Anchor,
  Breadcrumbs,
  Button,
  Checkbox,
  Group,
  Modal,
  Paper,
  ScrollArea,
  Stack,
  Text,
} from "@mantine/core";
import { IconFolder, IconServer } from "@tabler/icons-react";
import { useState } from "react";
import { api, INLINE_ERROR, ofProject, refresh } from "@/api/client";
import { useProject } from "@/app/context";
import { Form } from "@/ui/Form";
import { fileSize, quantity } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";

const FOLDER = "/api/projects/{project_id}/server-folder/";

const useListing = (path: string) =>
  api.useQuery("get", FOLDER, { params: { path: { project_id: useProject().id }, query: { path } } });

/** Shown only where an administrator has opened a folder for import. */
export function ServerFolderButton() {
  const listing = useListing("");
  const [open, setOpen] = useState(false);
  if (!listing.data?.allowed && !listing.error) return null;
  return (
    <>
      <Button variant="default" leftSection={<IconServer size={16} />} onClick={() => setOpen(true)}>
        From the server
      </Button>
      <Modal
        opened={open}
        onClose={() => setOpen(false)}
        title="Add footage from the server's folder"
        size="lg"
      >
        <Picker onClose={() => setOpen(false)} />
      </Modal>
    </>
  );
}

function Picker({ onClose }: { onClose(): void }) {
  const project = useProject();
  const [parts, setParts] = useState<string[]>([]);
  const [ticked, setTicked] = useState<string[]>([]);
  const listing = useListing(parts.join("/"));
  const go = (to: string[]) => {
    setParts(to);
    setTicked([]);
  };
  const start = api.useMutation("post", FOLDER, {
    ...INLINE_ERROR,
    onSuccess: () => refresh("/api/projects/{project_id}/jobs/").then(onClose),
  });
  const paths = ticked.length ? ticked.map((name) => [...parts, name].join("/")) : [parts.join("/")];
  return (
    <Form
      mutation={start}
      action={
        ticked.length || !parts.length ? `Add ${ticked.length || "the"} selected` : "Add this whole folder"
      }
      disabled={!ticked.length && !parts.length}
      onCancel={onClose}
      onSubmit={({ photos }) =>
        start.mutate({ ...ofProject(project.id), body: { paths, images_as: photos ? "photos" : "sequence" } })
      }
    >
      <Breadcrumbs>
        {["Server's folder", ...parts].map((name, depth) => (
          <Anchor
            key={parts.slice(0, depth).join("/")}
            component="button"
            type="button"
            size="sm"
            c={depth === parts.length ? "bright" : undefined}
            onClick={() => go(parts.slice(0, depth))}
          >
            {name}
          </Anchor>
        ))}
      </Breadcrumbs>
      <Paper withBorder radius="md">
        <ScrollArea h={300} type="auto">
          <Loaded query={listing}>
            {({ entries, total }) => (
              <Checkbox.Group value={ticked} onChange={setTicked}>
                <Stack gap="xs" p="sm" pr="lg">
                  {entries.map(({ name, size }) => (
                    <Group key={name} gap="sm" wrap="nowrap">
                      {size === null ? (
                        <>
                          <Checkbox value={name} aria-label={name} />
                          <Anchor
                            component="button"
                            type="button"
                            size="sm"
                            onClick={() => go([...parts, name])}
                          >
                            <Group gap={6} component="span" wrap="nowrap">
                              <IconFolder size={16} />
                              {name}
                            </Group>
                          </Anchor>
                        </>
                      ) : (
                        <>
                          <Checkbox value={name} label={name} flex={1} />
                          <Text size="xs" c="dimmed" flex="none">
                            {fileSize(size)}
                          </Text>
                        </>
                      )}
                    </Group>
                  ))}
                  <Text size="sm" c="dimmed">
                    {total === 0 && "There is no footage here."}
                    {total > entries.length && `And ${quantity(total - entries.length)} more.`}
                  </Text>
                </Stack>
              </Checkbox.Group>
            )}
          </Loaded>
        </ScrollArea>
      </Paper>
      <Checkbox name="photos" label="Images are separate photographs, not the frames of one video" />
    </Form>
  );
}
