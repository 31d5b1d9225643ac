import { Loader, Text } from "@mantine/core";
import { IconArrowsMaximize, IconMinus, IconPlus } from "@tabler/icons-react";
import { useCallback, useLayoutEffect } from "react";
import type { Player } from "@/canvas/player";
import type { Layer, Stage, Tool } from "@/canvas/stage";
import { quantity } from "./format";
import { useShortcuts } from "./shortcuts";
import { ToolButton } from "./ToolButton";
import { useObserved } from "./useObserved";
import { Hint } from "./Workspace";
import classes from "./Workspace.module.css";

const ZOOM_STEP = 1.5;
const PAN_STEP_PX = 80;
const PANS = { Left: [1, 0], Right: [-1, 0], Up: [0, 1], Down: [0, -1] };

/** Keeps a layer on the stage. A new `layer` replaces the old, so memoise it. */
export function useLayer(stage: Stage, layer: Layer | null, order = 1): void {
  useLayoutEffect(() => (layer ? stage.addLayer(layer, order) : undefined), [stage, layer, order]);
}

/** The picture with its layers, zoom buttons and keys. Fills its positioned parent. */
export function StageView({ stage, player, tool }: { stage: Stage; player: Player; tool?: Tool }) {
  const { view } = stage;
  const mount = useCallback((element: HTMLDivElement) => stage.mount(element), [stage]);
  const zoom = useObserved(view, ({ scale }) => quantity(100 * scale, "%"));
  const error = useObserved(player, (each) => each.error);
  const blank = useObserved(player, (each) => each.picture === null);
  useLayoutEffect(() => stage.setTool(tool ?? {}), [stage, tool]);
  useShortcuts("Picture", [
    { keys: ["+", "="], label: "Zoom in", run: () => view.zoomBy(ZOOM_STEP) },
    { keys: ["-"], label: "Zoom out", run: () => view.zoomBy(1 / ZOOM_STEP) },
    { keys: ["0"], label: "Fit the picture", run: () => view.fit() },
    ...Object.entries(PANS).map(([side, [x, y]]) => ({
      keys: [`Ctrl+Arrow${side}`],
      label: `Pan ${side.toLowerCase()}`,
      run: () => view.panBy(x * PAN_STEP_PX, y * PAN_STEP_PX),
    })),
  ]);
  return (
    <>
      <div ref={mount} data-testid="stage" style={{ position: "absolute", inset: 0 }} />
      {blank && !error && <Loader pos="absolute" top="50%" left="50%" m={-11} size="sm" color="gray" />}
      {error && <Hint>{error}</Hint>}
      <div className={classes.zoom}>
        <ToolButton label="Zoom out" keys="-" icon={IconMinus} onClick={() => view.zoomBy(1 / ZOOM_STEP)} />
        <Text size="xs" w={46} ta="center" data-testid="zoom">
          {zoom}
        </Text>
        <ToolButton label="Zoom in" keys="+" icon={IconPlus} onClick={() => view.zoomBy(ZOOM_STEP)} />
        <ToolButton label="Fit the picture" keys="0" icon={IconArrowsMaximize} onClick={() => view.fit()} />
      </div>
    </>
  );
}
