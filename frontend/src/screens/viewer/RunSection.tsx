import { Anchor, Button, Group, Select, Text } from "@mantine/core";
import { IconDownload } from "@tabler/icons-react";
import { Link } from "react-router";
import type { Job, Run } from "@/api/types";
import { useVideo } from "@/app/context";
import { isActive } from "@/app/events";
import { JobProgress } from "@/app/JobProgress";
import { measurementsLink, videoLink } from "@/app/links";
import { isAbandoned, useChosenRun } from "@/app/lists";
import { NextStepButton } from "@/app/steps";
import type { Player } from "@/canvas/player";
import { dateTime, quantity } from "@/ui/format";
import { Facts, Section } from "@/ui/Section";

const FRAMES_LISTED = 8;

/** Chooses among the video's analyses, if it has several. */
export function RunSelect() {
  const { run, runs, choose } = useChosenRun();
  if (runs.length < 2) return null;
  return (
    <Select
      aria-label="Analysis shown"
      size="xs"
      data={runs.map((each) => ({
        value: String(each.id),
        label: `${dateTime(each.created_at)} · ${each.model_name || "Automatic"}`,
      }))}
      value={String(run?.id)}
      onChange={(id) => choose(Number(id))}
    />
  );
}

export function RunSection({ run, job }: { run: Run; job?: Job }) {
  const video = useVideo();
  return (
    <Section title="Analysis">
      <RunSelect />
      {run.finished ? (
        <>
          <Facts facts={{ Tracks: quantity(run.track_count), Model: run.model_name }} />
          {run.track_count === 0 && (
            <Text size="xs" c="yellow">
              No grain was found. Label a frame of this video and train again, or give the grains' diameter.
            </Text>
          )}
          <Group gap={6} grow preventGrowOverflow={false}>
            <Button
              component="a"
              href={measurementsLink(run)}
              download
              size="xs"
              leftSection={<IconDownload size={14} />}
            >
              Download CSV
            </Button>
            <NextStepButton video={video} />
          </Group>
          <UnitsNote />
        </>
      ) : (
        job && <JobProgress job={job} />
      )}
      {!run.finished && isActive(job) && Boolean(job?.frames_ready) && (
        <Text size="xs" c="dimmed">
          Tracks are provisional until the analysis ends.
        </Text>
      )}
      {isAbandoned(run) && (
        <Button component={Link} to={videoLink(video, "analyse")} size="xs" variant="default">
          Analyse again
        </Button>
      )}
    </Section>
  );
}

/** Says, beside the download, what its numbers rest on. */
function UnitsNote() {
  const video = useVideo();
  const { capture_fps, mm_per_px, ruler, plane } = video.calibration;
  const noRate = video.file_fps
    ? "Times assume that it was filmed at its stored rate."
    : "There are no times or speeds.";
  const gaps = [
    !(mm_per_px || ruler || plane) && "Lengths are in pixels.",
    !capture_fps && video.kind !== "photo" && noRate,
  ];
  if (!gaps.some(Boolean)) return null;
  return (
    <Text size="xs" c="dimmed">
      {gaps.filter(Boolean).join(" ")}{" "}
      <Anchor component={Link} to={videoLink(video, "calibrate")} inherit>
        Calibrate
      </Anchor>
    </Text>
  );
}

export function Notices({ run, player }: { run: Run; player: Player }) {
  if (run.notices.length === 0) return null;
  return (
    <Section title="Notices">
      {run.notices.map(({ message, frames }) => (
        <Text
          key={message}
          size="xs"
          pl={8}
          style={{ borderLeft: "2px solid var(--mantine-color-yellow-6)" }}
        >
          {message}
          {frames.slice(0, FRAMES_LISTED).map((frame) => (
            <Anchor
              key={frame}
              component="button"
              inherit
              ml={6}
              title={`Go to frame ${frame}`}
              onClick={() => player.seek(frame)}
            >
              {frame}
            </Anchor>
          ))}
          {frames.length > FRAMES_LISTED && " …"}
        </Text>
      ))}
    </Section>
  );
}
