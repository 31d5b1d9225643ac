import { Box, ColorSwatch, Group, Text } from "@mantine/core";
import { useElementSize, useMergedRef } from "@mantine/hooks";
import { useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import { createPortal } from "react-dom";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import { CANVAS_FONT, distinctColour } from "@/canvas/colours";
import { significant } from "./format";
import classes from "./Plot.module.css";

export interface Curve {
  label: string;
  /** One for each x. Null or NaN leaves a gap; undefined is no sample, and leaves none. */
  values: ArrayLike<number | null | undefined>;
  colour?: string;
  look?: "line" | "dashed" | "points";
  /** Drawn as a band this far either side. */
  spread?: ArrayLike<number | null | undefined>;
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
  logX?: boolean;
  logY?: boolean;
  /** Keeps zero in view, so that the noise on a steady value does not look like a change. */
  withZero?: boolean;
  /** Said in place of the plot when no curve has a value. */
  whyEmpty?: string;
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

/** There is no frame 2.5. */
const wholeIfCounted: uPlot.Axis.Filter = ({ data: [x] }, splits) =>
  x[1] - x[0] === 1 ? splits.map((at) => (at % 1 ? null : at)) : splits;

const roundOnly: uPlot.Axis.Filter = (_, splits) =>
  splits.map((value) => (/^[13]e/.test(value.toExponential(0)) ? value : null));

const BAND_EDGE: uPlot.Series = { stroke: "transparent", points: { show: false } };
const FROM_ZERO = { soft: 0, mode: 1, pad: 0.1 } as const;

const colourOf = (curve: Curve, index: number) => curve.colour ?? distinctColour(index);

/** A value between two gaps has no line to lie on, so it always gets a point. */
const loneValues: uPlot.Series.Points.Filter = ({ data }, series, allShown) => {
  const values = Array.from<number | null | undefined>(data[series]);
  const gapAt = (at: number) => values[at] === null || at < 0 || at === values.length;
  return allShown
    ? null
    : values.flatMap((value, at) => (value != null && gapAt(at - 1) && gapAt(at + 1) ? at : []));
};

function seriesOf(curve: Curve, index: number): uPlot.Series {
  const stroke = colourOf(curve, index);
  if (curve.look === "points") return { stroke, paths: () => null, points: { show: true, fill: stroke } };
  const points = { size: 3, space: 12, fill: stroke, filter: loneValues };
  return { stroke, width: 1.5, dash: curve.look === "dashed" ? [5, 4] : [], points };
}

export function Plot({
  title,
  xLabel,
  x,
  curves,
  height = 120,
  playhead,
  onPick,
  logX,
  logY,
  withZero,
  whyEmpty,
}: Props) {
  const holder = useRef<HTMLDivElement>(null);
  const { ref: measured, width } = useElementSize<HTMLDivElement>();
  const ref = useMergedRef(holder, measured);
  const [plot, setPlot] = useState<uPlot | null>(null);
  const [hovered, setHovered] = useState<number | null>(null);
  const [[from, to], setRange] = useState([0, 1]);
  const pick = useEffectEvent((index: number) => onPick?.(index));
  const looks = JSON.stringify(
    curves.map(({ colour, look, spread }) => ({ colour, look, spread: spread && [] })),
  );
  const data = useMemo(() => {
    const gapped = ({ values, spread }: Curve, side = 0) =>
      Array.from(values, (v, at) =>
        v === undefined ? v : v === null || !Number.isFinite(v) ? null : v + side * (spread?.[at] ?? 0),
      );
    const edges = curves.flatMap((curve) => (curve.spread ? [gapped(curve, 1), gapped(curve, -1)] : []));
    return [Array.from(x), ...curves.map((curve) => gapped(curve)), ...edges] as uPlot.AlignedData;
  }, [x, curves]);
  const empty = whyEmpty && !curves.some(({ values }) => Array.from(values).some(Number.isFinite));

  useEffect(() => {
    const drawn = JSON.parse(looks) as Curve[];
    const series = drawn.map(seriesOf);
    const bands = drawn.flatMap((curve, index): uPlot.Band[] => {
      if (!curve.spread) return [];
      const last = series.push({ ...BAND_EDGE }, { ...BAND_EDGE });
      return [{ series: [last - 1, last], fill: `${colourOf(curve, index)}24` }];
    });
    const range = withZero ? { min: FROM_ZERO, max: FROM_ZERO } : undefined;
    const options: uPlot.Options = {
      width: 0,
      height: 0,
      padding: [6, 14, 0, 0],
      legend: { show: false },
      cursor: { y: false, drag: { dist: DRAG_PX, click: () => {} } },
      scales: {
        x: { time: false, distr: logX ? 3 : 1 },
        y: { distr: logY ? 3 : 1, ...(range && { range }) },
      },
      bands,
      axes: [
        { ...axis(20), filter: logX ? roundOnly : wholeIfCounted },
        { ...axis(48), space: 24 },
      ],
      series: [{}, ...series],
      hooks: {
        setCursor: [({ cursor }) => setHovered(cursor.idx ?? null)],
        draw: [({ scales }) => setRange([scales.x.min ?? 0, scales.x.max ?? 1])],
      },
    };
    const made = new uPlot(options, [[], ...series.map(() => [])], holder.current ?? undefined);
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
  }, [looks, logX, logY, withZero]);
  useEffect(() => plot?.setSize({ width, height }), [plot, width, height]);
  useEffect(() => {
    if (plot?.series.length === data.length) plot.setData(data);
  }, [plot, data]);

  const reading = (value?: number | null) =>
    hovered !== null && Number.isFinite(value) && significant(value ?? 0);
  return (
    <Box component="figure" aria-label={title} m={0} className={classes.plot}>
      <Group
        gap="sm"
        px="sm"
        wrap={height > 150 ? "wrap" : "nowrap"}
        mih={height > 150 && curves.length > 1 ? 38 : 22}
        style={{ overflow: "hidden", whiteSpace: "nowrap", rowGap: 0 }}
      >
        <Text size="xs" fw={600}>
          {title}
        </Text>
        {curves.map(
          (curve, index) =>
            curve.label && (
              <Group key={curve.label} gap={5} wrap="nowrap" fz="xs" c="dimmed">
                {curves.length > 1 && (
                  <ColorSwatch size={8} color={colourOf(curve, index)} withShadow={false} />
                )}
                {curves.length > 1 && curve.label} {reading(curve.values[hovered ?? 0])}
              </Group>
            ),
        )}
        <Text size="xs" c="dimmed" ml="auto">
          {xLabel} {reading(x[hovered ?? 0])}
        </Text>
      </Group>
      <div ref={ref} style={{ height, overflow: "hidden", visibility: empty ? "hidden" : undefined }} />
      {empty && <div className={classes.empty}>{whyEmpty}</div>}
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
