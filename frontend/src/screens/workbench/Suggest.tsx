import { Button, Group, NumberInput, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useState } from "react";
import { api, ofVideo } from "@/api/client";
import { useHasRole, useVideo } from "@/app/context";
import { isActive } from "@/app/events";
import { JobProgress } from "@/app/JobProgress";
import type { Player } from "@/canvas/player";
import { AssignDialog } from "@/screens/work/AssignDialog";
import { quantity } from "@/ui/format";
import { Section } from "@/ui/Section";
import { useAssistJobs, useLatestModel } from "./assisting";
import { useLabelledFrames } from "./useEditor";

const COUNTS = { every: 200, uncertain: 5 };

export function Suggest({ player }: { player: Player }) {
  const video = useVideo();
  const model = useLatestModel();
  const supervises = useHasRole("supervisor");
  const [assigning, { open, close }] = useDisclosure();
  const [every, setEvery] = useState<number | string>(Math.ceil(video.frame_count / 5));
  const [job] = useAssistJobs("suggest");
  const start = api.useMutation("post", "/api/videos/{video_id}/assist/suggest/");
  const suggest = (strategy: keyof typeof COUNTS) =>
    start.mutate({
      ...ofVideo(video.id),
      body: { strategy, count: COUNTS[strategy], every: strategy === "every" ? Number(every) || null : null },
    });
  const labelled = new Set(
    useLabelledFrames()?.flatMap(({ frame, outline_count }) => (outline_count ? frame : [])),
  );
  const frames = job?.result?.frames?.filter((frame) => !labelled.has(frame)) ?? [];
  const busy = start.isPending || isActive(job);
  const assignButton = supervises && frames.length > 0 && (
    <Button size="compact-xs" variant="subtle" color="gray" onClick={open}>
      Assign these
    </Button>
  );
  return (
    <Section title="What to label next" action={assignButton}>
      <Group gap={6} wrap="nowrap">
        <Button size="xs" variant="default" flex={1} disabled={busy} onClick={() => suggest("every")}>
          One frame in every
        </Button>
        <NumberInput
          aria-label="Frames apart"
          size="xs"
          w={72}
          min={1}
          allowDecimal={false}
          hideControls
          value={every}
          onChange={setEvery}
        />
      </Group>
      <Button
        size="xs"
        variant="default"
        disabled={busy || !model}
        title={model ? undefined : "Train a model first"}
        onClick={() => suggest("uncertain")}
      >
        Where the model is least sure
      </Button>
      {job && job.state !== "done" && <JobProgress job={job} title="Choosing frames" />}
      {job?.state === "done" && (
        <Group gap={4} mah={84} style={{ overflowY: "auto" }}>
          {frames.map((frame) => (
            <Button
              key={frame}
              size="compact-xs"
              variant="light"
              aria-label={`Go to frame ${frame}`}
              onClick={() => player.seek(frame)}
            >
              {quantity(frame)}
            </Button>
          ))}
          {!frames.length && (
            <Text size="xs" c="dimmed">
              Those frames are all labelled.
            </Text>
          )}
        </Group>
      )}
      {assigning && <AssignDialog video={video.id} frames={frames} onClose={close} />}
    </Section>
  );
}
