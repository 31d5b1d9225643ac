import { Box, ColorSwatch, Group, Text } from "@mantine/core";
import { useElementSize } from "@mantine/hooks";
import { useEffect, useEffectEvent, useMemo, useState } from "react";
import { createPortal } from "react-dom";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import { CANVAS_FONT, distinctColour } from "@/canvas/colours";
import { significant } from "./format";
import classes from "./Plot.module.css";

export interface Curve {
  label: string;
  /** One for each x. Null or NaN leaves a gap. */
  values: ArrayLike<number | null>;
  colour?: string;
  look?: "line" | "dashed" | "points";
}

interface Props {
  /** With the unit, such as "Rotation (°)". */
  title: string;
  xLabel: string;
  /** Increasing. Memoise `x` and `curves`. */
  x: ArrayLike<number>;
  curves: Curve[];
  height?: number;
  /** Draws a line at this x, at no cost in redrawing. */
  playhead?: number;
  /** A click picks the nearest sample. Dragging zooms, and a double click zooms out. */
  onPick?(index: number): void;
  logY?: boolean;
}

const DRAG_PX = 6;

const axis = (size: number): uPlot.Axis => ({
  stroke: "#9c9ca1",
  font: CANVAS_FONT,
  size,
  gap: 4,
  ticks: { show: false },
  grid: { stroke: "#2b2b2e", width: 1 },
  values: (_, splits) => splits.map((value) => (value == null ? "" : significant(value, "", 7))),
});

const colourOf = (curve: Curve, index: number) => curve.colour ?? distinctColour(index);

function seriesOf(curve: Curve, index: number): uPlot.Series {
  const stroke = colourOf(curve, index);
  if (curve.look === "points") return { stroke, paths: () => null, points: { show: true, fill: stroke } };
  return { stroke, width: 1.5, dash: curve.look === "dashed" ? [5, 4] : [], points: { size: 3, space: 12 } };
}

export function Plot({ title, xLabel, x, curves, height = 120, playhead, onPick, logY }: Props) {
  const { ref, width } = useElementSize<HTMLDivElement>();
  const [plot, setPlot] = useState<uPlot | null>(null);
  const [hovered, setHovered] = useState<number | null>(null);
  const [[from, to], setRange] = useState([0, 1]);
  const pick = useEffectEvent((index: number) => onPick?.(index));
  const looks = JSON.stringify(curves.map(({ colour, look }) => ({ colour, look })));
  const data = useMemo(() => {
    const gapped = ({ values }: Curve) => Array.from(values, (v) => (Number.isFinite(v) ? v : null));
    return [Array.from(x), ...curves.map(gapped)] as uPlot.AlignedData;
  }, [x, curves]);

  useEffect(() => {
    const series = (JSON.parse(looks) as Curve[]).map(seriesOf);
    const options: uPlot.Options = {
      width: 0,
      height: 0,
      padding: [6, 14, 0, 0],
      legend: { show: false },
      cursor: { y: false, drag: { dist: DRAG_PX, click: () => {} } },
      scales: { x: { time: false }, y: { distr: logY ? 3 : 1 } },
      axes: [axis(20), { ...axis(48), space: 24 }],
      series: [{}, ...series],
      hooks: {
        setCursor: [({ cursor }) => setHovered(cursor.idx ?? null)],
        draw: [({ scales }) => setRange([scales.x.min ?? 0, scales.x.max ?? 1])],
      },
    };
    const made = new uPlot(options, [[], ...series.map(() => [])], ref.current ?? undefined);
    let pressedAt = 0;
    made.over.onpointerdown = ({ clientX }) => {
      pressedAt = clientX;
    };
    made.over.onclick = ({ clientX }) => {
      const index = made.posToIdx(clientX - made.over.getBoundingClientRect().left);
      if (Math.abs(clientX - pressedAt) < DRAG_PX) pick(index);
    };
    setPlot(made);
    return () => made.destroy();
  }, [looks, logY, ref]);
  useEffect(() => plot?.setSize({ width, height }), [plot, width, height]);
  useEffect(() => {
    if (plot?.series.length === data.length) plot.setData(data);
  }, [plot, data]);

  const reading = (value?: number | null) =>
    hovered !== null && Number.isFinite(value) && significant(value ?? 0);
  return (
    <Box component="figure" aria-label={title} m={0} className={classes.plot}>
      <Group gap="sm" px="sm" wrap="nowrap" h={22} style={{ overflow: "hidden", whiteSpace: "nowrap" }}>
        <Text size="xs" fw={600}>
          {title}
        </Text>
        {curves.map((curve, index) => (
          <Group key={curve.label} gap={5} wrap="nowrap" fz="xs" c="dimmed">
            {curves.length > 1 && <ColorSwatch size={8} color={colourOf(curve, index)} withShadow={false} />}
            {curves.length > 1 && curve.label} {reading(curve.values[hovered ?? 0])}
          </Group>
        ))}
        <Text size="xs" c="dimmed" ml="auto">
          {xLabel} {reading(x[hovered ?? 0])}
        </Text>
      </Group>
      <div ref={ref} style={{ height, overflow: "hidden" }} />
      {plot &&
        playhead !== undefined &&
        playhead >= from &&
        playhead <= to &&
        createPortal(
          <div
            className={classes.playhead}
            style={{ left: `${(100 * (playhead - from)) / (to - from)}%` }}
          />,
          plot.over,
        )}
    </Box>
  );
}
