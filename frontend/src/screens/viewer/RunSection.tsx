import { Anchor, Button, Group, Text } from "@mantine/core";
import { IconDownload } from "@tabler/icons-react";
import { Link } from "react-router";
import type { Job, Run } from "@/api/types";
import { RunSelect } from "@/app/chosenRun";
import { useVideo } from "@/app/context";
import { isActive } from "@/app/events";
import { JobProgress } from "@/app/JobProgress";
import { measurementsLink, videoLink } from "@/app/links";
import { isAbandoned } from "@/app/lists";
import { NextStepButton } from "@/app/steps";
import { isScaled } from "@/screens/calibrate/marks";
import { quantity } from "@/ui/format";
import { Facts, Section } from "@/ui/Section";

export function RunSection({ run, job }: { run: Run; job?: Job }) {
  const video = useVideo();
  return (
    <Section title="Analysis">
      <RunSelect shown={run} />
      {run.finished ? (
        <>
          <Facts facts={{ Tracks: quantity(run.track_count), Model: run.model_name }} />
          {run.track_count === 0 ? (
            <Text size="xs" c="yellow">
              No grain was found. Label a frame of this video and train again, or give the grains' diameter.
            </Text>
          ) : (
            <>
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
          )}
        </>
      ) : (
        job && <JobProgress job={job} />
      )}
      {!run.finished && isActive(job) && Boolean(job?.frames_ready) && (
        <Text size="xs" c="dimmed">
          Tracks are provisional until the analysis ends.
        </Text>
      )}
      {(isAbandoned(run) || run.track_count === 0) && (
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
  const noRate = video.file_fps
    ? "Times assume that it was filmed at its stored rate."
    : "There are no times or speeds.";
  const gaps = [
    !isScaled(video.calibration) && "Lengths are in pixels.",
    !video.calibration.capture_fps && video.kind !== "photo" && noRate,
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
