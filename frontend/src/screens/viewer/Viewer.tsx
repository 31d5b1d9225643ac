import { Text } from "@mantine/core";
import { useVideo } from "@/app/context";
import { isAbandoned, useChosenRun } from "@/app/lists";
import { NextStepButton } from "@/app/steps";
import { useStage } from "@/app/useStage";
import { Waiting } from "@/ui/Loaded";
import { Section } from "@/ui/Section";
import { StageView } from "@/ui/StageView";
import { Transport } from "@/ui/Transport";
import { Workspace } from "@/ui/Workspace";
import { FootageSection } from "./FootageSection";
import { RunViewer } from "./RunViewer";

export default function Viewer() {
  const video = useVideo();
  const { stage, player } = useStage();
  const { run, loading } = useChosenRun();
  if (loading) return <Waiting />;
  // An analysis that is stopped takes its provisional tracks with it.
  if (run) return <RunViewer key={`${run.id} ${isAbandoned(run)}`} run={run} stage={stage} player={player} />;
  const side = (
    <>
      <Section title="Analysis">
        <Text size="sm" c="dimmed">
          Not analysed yet. Afterwards, every grain is outlined here, and a click on one shows its
          measurements.
        </Text>
        <NextStepButton video={video} />
      </Section>
      <FootageSection />
    </>
  );
  return (
    <Workspace side={side} below={video.frame_count > 1 && <Transport player={player} />}>
      <StageView stage={stage} player={player} />
    </Workspace>
  );
}
