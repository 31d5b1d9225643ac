import { Button } from "@mantine/core";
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
      <Notice editor={editor} />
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

function Notice({ editor }: { editor: Editor }) {
  const notice = useObserved(editor, (each) => each.notice);
  useEffect(() => {
    if (!notice) return;
    const timer = setTimeout(
      () => editor.set({ notice: null }),
      NOTICE_MS + READING_MS_A_LETTER * notice.text.length,
    );
    return () => clearTimeout(timer);
  }, [editor, notice]);
  return (
    <div role="status" aria-label="Notice">
      {notice && <div className={classes.notice}>{notice.text}</div>}
    </div>
  );
}
