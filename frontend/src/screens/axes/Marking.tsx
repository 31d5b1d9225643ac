import { Button, Group, Text } from "@mantine/core";
import { useEffect, useEffectEvent, useLayoutEffect, useMemo, useState } from "react";
import { Link } from "react-router";
import { useUser, useVideo } from "@/app/context";
import { ProgressBar } from "@/app/JobProgress";
import { videoLink } from "@/app/links";
import { useStage } from "@/app/useStage";
import { boxAround, distance, type Point } from "@/canvas/geometry";
import { guideLayer } from "@/labels/layers/guideLayer";
import { newId, toPair, toPoints } from "@/labels/shape";
import { Driver } from "@/labels/tools/driver";
import { axis } from "@/labels/tools/twoPoints";
import { LevelsButton } from "@/screens/workbench/LevelsButton";
import { useOutbox } from "@/screens/workbench/saving";
import { useKeyboardClick } from "@/screens/workbench/useEditingKeys";
import { count, quantity } from "@/ui/format";
import { KeyButton } from "@/ui/KeyButton";
import { Facts, Section } from "@/ui/Section";
import { StageView, useLayer } from "@/ui/StageView";
import { useShortcuts } from "@/ui/shortcuts";
import { useObserved } from "@/ui/useObserved";
import { Hint, Workspace } from "@/ui/Workspace";
import { isDone, type Session, type Step } from "./session";

const SURROUNDINGS = 2.4;
const RETRY_MS = 1500;

/** Walks through a session. No outline, track or earlier mark is shown, so that each mark is independent. */
export function Marking({ session, saving }: { session: Session; saving: boolean }) {
  const video = useVideo();
  const { stage, player } = useStage();
  const { steps } = session;
  const own = useUser().id === session.marker;
  const [revisited, revisit] = useState<number | null>(null);
  const at = revisited ?? (own ? steps.findIndex((each) => !isDone(each)) : -1);
  const step: Step | undefined = steps[at];
  const outbox = useOutbox();
  const sharp = useObserved(
    player,
    ({ frame, picture }) => frame === step?.frame && picture instanceof ImageBitmap,
  );
  const mark = (points: number[][] | null) => {
    if (!step || !sharp || (points && distance(...(toPoints(points) as [Point, Point])) < 1)) return;
    outbox.add({
      id: newId(),
      video: video.id,
      frame: step.frame,
      summary: `Marked the long axis of grain ${step.grain}`,
      edits: [],
      mark: { session: session.id, index: step.index, points },
    });
    revisit(null);
  };
  const onAxis = useEffectEvent(mark);
  const [driver] = useState(
    () =>
      new Driver(
        axis,
        () => ({ shapes: [], selected: [], pixel: 1 / stage.view.scale, size: stage.view.picture }),
        (command) => command.kind === "axis" && onAxis(command.ends.map(toPair)),
      ),
  );
  const layer = useMemo(
    () => (step && sharp ? guideLayer(driver, toPoints([step.centre_px])[0], step.radius_px ?? 0) : null),
    [driver, step, sharp],
  );
  useLayer(stage, layer);
  const laidOut = useObserved(stage.view, ({ screen }) => screen.height > 1);
  const goToStep = useEffectEvent(() => {
    driver.cancel();
    if (!step) return stage.view.fit();
    player.seek(step.frame);
    stage.view.show(boxAround(toPoints([step.centre_px])[0], SURROUNDINGS * step.radius_px));
    const next = steps.slice(at).find(({ frame }) => frame !== step.frame);
    // A failure is reported if the frame is ever shown.
    if (next) player.stills.load(next.frame).catch(() => {});
  });
  // biome-ignore lint/correctness/useExhaustiveDependencies: once for each step, not when an earlier mark is confirmed.
  useLayoutEffect(() => void (laidOut && goToStep()), [at, laidOut]);
  const failed = useObserved(player, ({ error }) => error !== null);
  useEffect(() => {
    if (!failed) return;
    const timer = setInterval(() => player.seek(player.target), RETRY_MS);
    return () => clearInterval(timer);
  }, [player, failed]);

  const previous = (at < 0 ? steps.length : at) - 1;
  const back = () => own && previous >= 0 && revisit(previous);
  useKeyboardClick(driver, stage.view);
  useShortcuts("Marking", [
    { keys: ["Ctrl+z", "Backspace"], label: "Make the last mark again", run: back },
    { keys: ["k"], label: "Skip this one", run: () => mark(null) },
    { keys: ["Escape"], label: "Cancel the line", run: driver.cancel },
  ]);
  const done = steps.filter(isDone).length;
  const side = (
    <>
      <Section title="Ground truth for rotation">
        <ProgressBar
          title={step ? `Mark ${at + 1} of ${steps.length}` : `${done} of ${steps.length} done`}
          fraction={done / steps.length}
          doing={saving ? "Saving…" : step ? "Each mark saves by itself" : `Marked by ${session.marker_name}`}
        />
        {step && (
          <Text size="sm" c="dimmed">
            Drag from one end of the ringed grain to the other, along its longest direction. Skip it if it is
            hidden or you cannot tell which it is.
          </Text>
        )}
        {own && (
          <Group gap={6} grow>
            <KeyButton keys="Ctrl+z" disabled={previous < 0} onClick={back}>
              Back
            </KeyButton>
            <KeyButton keys="k" disabled={!step} onClick={() => mark(null)}>
              Skip
            </KeyButton>
          </Group>
        )}
      </Section>
      {!step && !saving && (
        <Section title="Result">
          <Facts
            facts={{
              Skipped: steps.filter(({ skipped }) => skipped).length,
              "Made twice": count(session.repeats, "mark"),
              "The marker's own error": quantity(session.marker_error_deg, "°", 1),
            }}
          />
          <Text size="xs" c="dimmed">
            The standard deviation of one mark. A tracker cannot be shown to be better than this.
          </Text>
          <Button component={Link} to={videoLink(video, "axes")} size="xs" variant="light">
            Compare with the analyses
          </Button>
        </Section>
      )}
    </>
  );
  return (
    <Workspace tools={<LevelsButton stage={stage} player={player} />} side={side}>
      <StageView stage={stage} player={player} tool={sharp ? driver : undefined} />
      {step && sharp && (
        <Hint>
          {step.lost
            ? "This grain was lost on the way: mark it only if you are sure of it"
            : "Drag along the long axis"}
        </Hint>
      )}
    </Workspace>
  );
}
