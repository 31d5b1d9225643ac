import { Text } from "@mantine/core";
import { ChosenRun } from "@/app/chosenRun";
import { useVideo } from "@/app/context";
import { isAbandoned } from "@/app/lists";
import { NextStepButton } from "@/app/steps";
import { useStage } from "@/app/useStage";
import type { Player } from "@/canvas/player";
import type { Stage } from "@/canvas/stage";
import { Section } from "@/ui/Section";
import { StageView } from "@/ui/StageView";
import { Transport } from "@/ui/Transport";
import { Workspace } from "@/ui/Workspace";
import { FootageSection } from "./FootageSection";
import { RunViewer } from "./RunViewer";

export default function Viewer() {
  const picture = useStage();
  // An analysis that is stopped takes its provisional tracks with it.
  return (
    <ChosenRun>
      {(run) =>
        run ? (
          <RunViewer key={`${run.id} ${isAbandoned(run)}`} run={run} {...picture} />
        ) : (
          <Unanalysed {...picture} />
        )
      }
    </ChosenRun>
  );
}

function Unanalysed({ stage, player }: { stage: Stage; player: Player }) {
  const video = useVideo();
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
