import { Button, type ButtonProps, Loader } from "@mantine/core";
import {
  IconAlertCircle,
  IconArrowRight,
  IconCircle,
  IconCircleCheck,
  IconCircleDot,
} from "@tabler/icons-react";
import { Link } from "react-router";
import type { Video } from "@/api/types";
import { covers, useProject } from "./context";
import { videoLink } from "./links";
import { steps as declared, type Standing } from "./screens";
import { useUrlNumber } from "./url";

/** Each step of a video with where it stands, and the one to take next. */
export function useSteps(video: Video) {
  const project = useProject();
  const steps = declared
    // biome-ignore lint/correctness/useHookAtTopLevel: the list is fixed when the page is built.
    .map((step) => ({ ...step, ...step.useStanding(video) }))
    .filter((step) => video.kind !== "photo" || step.forPhotos);
  // The step after the furthest one done: a video analysed with another's model needs no labels.
  const ahead = steps.slice(steps.findLastIndex(({ state }) => state === "done") + 1);
  return { steps, next: ahead.find(({ role }) => !role || covers(project.role, role)) };
}

export function StandingMark({ state, next }: { state: Standing["state"]; next?: boolean }) {
  const look = (colour: string) => ({ size: 16, stroke: 1.8, color: `var(--mantine-color-${colour})` });
  if (state === "running") return <Loader size={12} m={2} />;
  if (state === "done") return <IconCircleCheck {...look("accent-5")} data-state="done" />;
  if (state === "attention") return <IconAlertCircle {...look("yellow-5")} />;
  return next ? <IconCircleDot {...look("dark-0")} /> : <IconCircle {...look("dark-3")} />;
}

/** Offers the video's next step, if it has one. */
export function NextStepButton({ video, ...button }: { video: Video } & ButtonProps) {
  const { next } = useSteps(video);
  const [run] = useUrlNumber("run");
  if (!next) return null;
  return (
    <Button
      component={Link}
      to={videoLink(video, next.path, { run })}
      variant="light"
      size="xs"
      rightSection={<IconArrowRight size={14} />}
      {...button}
    >
      {next.state === "running" ? "Watch progress" : next.action}
    </Button>
  );
}
