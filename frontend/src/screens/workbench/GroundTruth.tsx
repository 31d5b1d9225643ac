import { Button, Group, NumberInput, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { Link, useNavigate } from "react-router";
import { client, dataOf, ofVideo } from "@/api/client";
import { useVideo } from "@/app/context";
import { videoLink } from "@/app/links";
import type { Editor } from "@/labels/editor";
import { FormDialog } from "@/ui/FormDialog";
import { count } from "@/ui/format";
import { Section } from "@/ui/Section";
import { useObserved } from "@/ui/useObserved";
import { useOutbox } from "./saving";

const INTERVAL_S = 5;

/** Starts a guided session on the selected grains. */
export function GroundTruth({ editor }: { editor: Editor }) {
  const video = useVideo();
  const outbox = useOutbox();
  const navigate = useNavigate();
  const [asking, { open, close }] = useDisclosure();
  const chosen = useObserved(editor, (each) => each.selectedOutlines.length);
  const start = async ({ interval, last }: Record<string, string>) => {
    const { frame } = editor.sheet;
    const shapes = editor.selectedOutlines.map(({ id }) => id);
    const body = { frame, shapes, interval_s: Number(interval), last_frame: last ? Number(last) : null };
    await outbox.flushed(video.id, frame);
    const { id } = await dataOf(
      client.POST("/api/videos/{video_id}/axis-sessions/", { ...ofVideo(video.id), body }),
    );
    await navigate(videoLink(video, "axes", { session: id, frame }));
  };
  const sessions = (
    <Button component={Link} to={videoLink(video, "axes")} size="compact-xs" variant="subtle" color="gray">
      Sessions
    </Button>
  );
  return (
    <Section title="Ground truth" action={sessions}>
      <Button size="xs" variant="default" disabled={!chosen} onClick={open}>
        {chosen ? `Mark the axes of ${count(chosen, "grain")}` : "Select some grains to mark"}
      </Button>
      {asking && (
        <FormDialog title="Mark long axes" action="Start" onSubmit={start} onClose={close}>
          <Text size="sm" c="dimmed">
            From this frame on, you are shown each grain in turn, without outlines, and drag along its long
            axis. A tenth of the marks come twice, to measure your own error. Long grains can be marked best.
          </Text>
          <Group grow>
            <NumberInput
              name="interval"
              label="Interval (s)"
              defaultValue={INTERVAL_S}
              min={0}
              hideControls
              data-autofocus
              required
            />
            <NumberInput
              name="last"
              label="Last frame"
              placeholder={String(video.frame_count - 1)}
              min={0}
              allowDecimal={false}
              hideControls
            />
          </Group>
        </FormDialog>
      )}
    </Section>
  );
}
