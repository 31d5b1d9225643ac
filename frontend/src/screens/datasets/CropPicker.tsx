import { Checkbox, Group, NumberInput, SimpleGrid } from "@mantine/core";
import { type PointerEvent, useRef } from "react";
import type { Video } from "@/api/types";
import { ACCENT } from "@/canvas/colours";
import { clamp, type Point } from "@/canvas/geometry";

const SIDES = ["Left", "Top", "Right", "Bottom"];

interface Props {
  video: Video;
  /** Left, top, right, bottom. */
  crop: number[] | null;
  onChange(crop: number[] | null): void;
}

/** A crop that is dragged on a thumbnail, or typed. */
export function CropPicker({ video: { id, width_px: width, height_px: height }, crop, onChange }: Props) {
  const start = useRef<Point>({ x: 0, y: 0 });
  const pointOf = ({ currentTarget, clientX, clientY }: PointerEvent<SVGSVGElement>): Point => {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(currentTarget.getScreenCTM()?.inverse());
    return { x: clamp(Math.round(x), 0, width), y: clamp(Math.round(y), 0, height) };
  };
  const drag = (event: PointerEvent<SVGSVGElement>) => {
    if (!event.currentTarget.hasPointerCapture(event.pointerId)) return;
    const [a, b] = [start.current, pointOf(event)];
    onChange([Math.min(a.x, b.x), Math.min(a.y, b.y), Math.max(a.x, b.x), Math.max(a.y, b.y)]);
  };
  const [left, top, right, bottom] = crop ?? [];
  const window = `M${left} ${top}H${right}V${bottom}H${left}z`;
  return (
    <>
      <Checkbox
        label="Crop every frame"
        checked={crop !== null}
        onChange={() => onChange(crop ? null : [0, 0, width, height])}
      />
      {crop && (
        <Group wrap="nowrap">
          <svg
            viewBox={`0 0 ${width} ${height}`}
            width={210}
            height={124}
            role="img"
            aria-label="Drag to crop"
            style={{ flex: "none", cursor: "crosshair", touchAction: "none" }}
            onPointerDown={(event) => {
              event.currentTarget.setPointerCapture(event.pointerId);
              start.current = pointOf(event);
            }}
            onPointerMove={drag}
          >
            <image
              href={`/api/videos/${id}/thumbnail.jpg`}
              width={width}
              height={height}
              preserveAspectRatio="none"
            />
            <path d={`M0 0H${width}V${height}H0z${window}`} fillRule="evenodd" fill="#000a" />
            <path d={window} fill="none" stroke={ACCENT} vectorEffect="non-scaling-stroke" />
          </svg>
          <SimpleGrid cols={2} spacing="xs">
            {SIDES.map((side, at) => (
              <NumberInput
                key={side}
                label={`${side} (px)`}
                size="xs"
                min={0}
                allowDecimal={false}
                hideControls
                value={crop[at]}
                onChange={(value) => onChange(crop.with(at, Number(value)))}
              />
            ))}
          </SimpleGrid>
        </Group>
      )}
    </>
  );
}
