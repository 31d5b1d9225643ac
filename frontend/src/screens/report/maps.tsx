import { Group, Text } from "@mantine/core";
import { useState } from "react";
import type { Schemas } from "@/api/client";
import { ACCENT, distinctColour } from "@/canvas/colours";
import { significant } from "@/ui/format";
import { Panel } from "./parts";

type Bed = Schemas["Bed"];
type Cell = { [Key in keyof Schemas["FieldCell"]]: number };

const HEIGHT = 280;

function Heading({ title, reading }: { title: string; reading?: string }) {
  return (
    <Group justify="space-between" px="sm" h={22} wrap="nowrap">
      <Text size="xs" fw={600} flex="none">
        {title}
      </Text>
      <Text size="xs" c="dimmed" truncate>
        {reading}
      </Text>
    </Group>
  );
}

/** The bed's cells, coloured by mean speed with arrows, or by mean angular velocity. */
export function FieldMap({ bed, filter, turning }: { bed: Bed; filter: string; turning?: boolean }) {
  const [hovered, setHovered] = useState<Cell | null>(null);
  const cells = bed.field.cells.filter((cell) => (turning ? cell.omega_deg_s : cell.vx) !== null) as Cell[];
  if (!cells.length) return null;
  const size = bed.field.cell;
  const unit = turning ? "°/s" : `${bed.unit}/s`;
  const valueIn = (cell: Cell) => (turning ? cell.omega_deg_s : Math.hypot(cell.vx, cell.vy));
  const most = Math.max(...cells.map((cell) => Math.abs(valueIn(cell))), 1e-12);
  const [xs, ys] = [cells.map(({ x }) => x / size), cells.map(({ y }) => -y / size)];
  const [left, top] = [Math.min(...xs) - 0.5, Math.min(...ys) - 0.5];
  const title = turning ? "Mean angular velocity" : "Mean velocity";
  const reading = hovered
    ? `${significant(valueIn(hovered), unit, 3)} at ${significant(hovered.x)}, ${significant(hovered.y, bed.unit)}`
    : `Brightest: ${significant(most, unit, 3)}`;
  const key = turning ? " Orange turns counter-clockwise, blue clockwise." : "";
  return (
    <Panel note={`Over the whole time, in cells of ${significant(size, bed.unit, 3)}.${key} ${filter}.`}>
      <Heading title={`${title} (${unit})`} reading={reading} />
      <svg
        role="img"
        aria-label={title}
        width="100%"
        height={HEIGHT}
        viewBox={`${left} ${top} ${Math.max(...xs) + 0.5 - left} ${Math.max(...ys) + 0.5 - top}`}
        onPointerLeave={() => setHovered(null)}
      >
        {cells.map((cell, at) => {
          const share = Math.abs(valueIn(cell)) / most;
          const heading = (-Math.atan2(cell.vy, cell.vx) * 180) / Math.PI;
          return (
            <g
              key={`${cell.x} ${cell.y}`}
              transform={`translate(${xs[at]} ${ys[at]})`}
              onPointerEnter={() => setHovered(cell)}
            >
              <rect
                x={-0.48}
                y={-0.48}
                width={0.96}
                height={0.96}
                fill={turning ? distinctColour(Number(valueIn(cell) > 0)) : ACCENT}
                opacity={0.06 + (turning ? 0.9 : 0.6) * share}
              />
              {!turning && (
                <path
                  d="M-.4 0H.4M.18-.15L.4 0L.18.15"
                  transform={`rotate(${heading}) scale(${share})`}
                  fill="none"
                  stroke="#e6e6e7"
                  strokeWidth={1.2}
                  vectorEffect="non-scaling-stroke"
                />
              )}
            </g>
          );
        })}
      </svg>
    </Panel>
  );
}

export function Roses({ bed: { roses } }: { bed: Bed }) {
  const most = Math.max(...roses.flatMap(({ counts }) => counts));
  if (!most) return null;
  const [cos, sin] = [Math.cos(Math.PI / 18), Math.sin(Math.PI / 18)];
  return (
    <Panel note="Long axes in steps of 10°, with x to the right. Round grains have none. Unfiltered.">
      <Heading title="Orientation" reading={`Outer ring: ${most} grains`} />
      <Group grow gap={0}>
        {roses.map(({ frame, counts }) => (
          <svg
            key={frame}
            role="img"
            aria-label={`Orientation in frame ${frame}`}
            height={HEIGHT}
            viewBox="-110 -110 220 240"
          >
            <g fill="none" stroke="#36363a">
              <circle r={100} />
              <circle r={50} />
              <path d="M-100 0H100M0-100V100" />
            </g>
            {[...[...counts, ...counts].entries()].map(([step, count]) => (
              <path
                key={step}
                d={`M0 0H1L${cos} ${-sin}Z`}
                transform={`rotate(${-10 * step}) scale(${(100 * count) / most})`}
                fill={ACCENT}
                stroke="#19191b"
                vectorEffect="non-scaling-stroke"
              />
            ))}
            <text y={122} textAnchor="middle" fontSize={10} fill="#9c9ca1">
              Frame {frame}
            </text>
          </svg>
        ))}
      </Group>
    </Panel>
  );
}
