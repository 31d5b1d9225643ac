import { Button, Loader } from "@mantine/core";
import { useEffect, useMemo, useState } from "react";
import type { Player } from "@/canvas/player";
import type { Stage } from "@/canvas/stage";
import type { Editor } from "@/labels/editor";
import { HandLayer } from "@/labels/layers/handLayer";
import { ShapeLayer } from "@/labels/layers/shapeLayer";
import { useClasses } from "@/screens/labels/Classes";
import { StageView, useLayer } from "@/ui/StageView";
import { useObserved } from "@/ui/useObserved";
import { Hint } from "@/ui/Workspace";
import { RESHAPING_HINT, TOOLS, WALKING_HINT } from "./tools";
import { useSam } from "./useSam";
import classes from "./Workbench.module.css";

const NOTICE_MS = 2500;
const READING_MS_A_LETTER = 45;

export function Picture({ editor, stage, player }: { editor: Editor; stage: Stage; player: Player }) {
  const [shapeLayer] = useState(() => new ShapeLayer());
  const [handLayer] = useState(() => new HandLayer(editor, (cursor) => stage.setCursor(cursor)));
  const labelClasses = useClasses();
  const playing = useObserved(player, (each) => each.playing);
  const pausing = useMemo(() => ({ click: () => player.pause() }), [player]);
  useLayer(stage, shapeLayer, 1);
  useLayer(stage, handLayer, 2);
  useEffect(() => {
    shapeLayer.setShapes(editor.shapes);
    return editor.subscribe(() => shapeLayer.setShapes(editor.shapes));
  }, [editor, shapeLayer]);
  useEffect(
    () => shapeLayer.setColours(new Map(labelClasses?.map(({ name, colour }) => [name, colour ?? ""]))),
    [shapeLayer, labelClasses],
  );
  return (
    <>
      <StageView stage={stage} player={player} tool={playing ? pausing : editor.driver} />
      <Banner editor={editor} />
      <ToolHint editor={editor} />
    </>
  );
}

/** Says when what is on screen is not all that the frame has. */
function Banner({ editor }: { editor: Editor }) {
  const past = useObserved(editor, (each) => each.past);
  const hidden = useObserved(editor, (each) => each.outlinesHidden);
  const failed = useObserved(editor, ({ sheet }) => sheet.failed);
  if (past) {
    return (
      <Hint>
        Looking at revision {past.revision}
        <Button size="compact-xs" variant="default" onClick={() => editor.set({ past: null })}>
          Back to now
        </Button>
      </Hint>
    );
  }
  if (failed) return <Hint>This frame's saved shapes could not be loaded. What you draw is kept.</Hint>;
  return hidden && <Hint>Outlines are hidden; H shows them</Hint>;
}

function hintOf({ tool, selected, walking }: Editor): string {
  if (walking && selected[0]?.proposal) return WALKING_HINT;
  return tool === "select" && selected.length === 1 ? RESHAPING_HINT : TOOLS[tool].hint;
}

function ToolHint({ editor }: { editor: Editor }) {
  const hint = useObserved(editor, hintOf);
  const notice = useObserved(editor, (each) => each.notice);
  const sam = useSam(editor);
  useEffect(() => {
    if (!notice) return;
    const timer = setTimeout(
      () => editor.set({ notice: null }),
      NOTICE_MS + READING_MS_A_LETTER * notice.text.length,
    );
    return () => clearTimeout(timer);
  }, [editor, notice]);
  return (
    <div
      className={classes.hint}
      role="status"
      aria-label="Hint"
      data-notice={Boolean(notice ?? sam.problem)}
    >
      {sam.preparing && <Loader size={11} color="gray" aria-label="Preparing" />}
      {notice?.text ?? sam.problem ?? hint}
    </div>
  );
}
