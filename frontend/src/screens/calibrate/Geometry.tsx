import { Button, Group, SegmentedControl, Text } from "@mantine/core";
import { useState } from "react";
import { type Editing, MarkField, NumberField, PointsField } from "./fields";
import { AXES, type Pair, PLANE, RULER, rigPart, rigParts } from "./marks";

const WAYS = { ruler: "Length", plane: "Four points", typed: "mm/px", none: "None" };

const rectangle = (width = 0, height = 0): Pair[] => [
  [0, 0],
  [width, 0],
  [width, height],
  [0, height],
];

export function ScaleFields(editing: Editing) {
  const { draft, change, place } = editing;
  const { ruler, plane } = draft;
  const [typing, setTyping] = useState(false);
  const way = ruler ? "ruler" : plane ? "plane" : draft.mm_per_px != null || typing ? "typed" : "none";
  const corner = plane?.points_mm[2] ?? [];
  const [width, height] = `${plane?.points_mm}` === `${rectangle(...corner)}` ? corner : [];
  const setPlane = (points_mm: Pair[]) => change({ plane: { points_px: PLANE.read(draft), points_mm } });
  function choose(chosen: string) {
    setTyping(chosen === "typed");
    change({
      mm_per_px: null,
      ruler: chosen === "ruler" ? { points_px: [] } : null,
      plane: chosen === "plane" ? { points_px: [], points_mm: [] } : null,
      ...(chosen === "none" && { grain_height_mm: 0 }),
    });
    place(chosen === "ruler" ? RULER : chosen === "plane" ? PLANE : null);
  }
  return (
    <>
      <SegmentedControl
        size="xs"
        aria-label="Scale from"
        value={way}
        onChange={choose}
        data={Object.entries(WAYS).map(([value, label]) => ({ value, label }))}
      />
      {way === "none" && (
        <Text size="xs" c="dimmed">
          Mark a known length if the camera looks straight on, or four points if it is tilted. Until then,
          lengths are in pixels.
        </Text>
      )}
      {ruler && (
        <>
          <MarkField mark={RULER} {...editing} />
          <NumberField
            label="Length (mm)"
            value={ruler.length_mm}
            onChange={(length_mm) => change({ ruler: { ...ruler, length_mm } })}
          />
        </>
      )}
      {plane && (
        <>
          <MarkField mark={PLANE} {...editing} />
          <Group gap={6}>
            <NumberField
              label="Width (mm)"
              value={width || null}
              onChange={(value) => setPlane(rectangle(value, height))}
            />
            <NumberField
              label="Height (mm)"
              value={height || null}
              onChange={(value) => setPlane(rectangle(width, value))}
            />
          </Group>
          <PointsField
            label="Or, if not a rectangle, the points (mm, y up)"
            points={plane.points_mm}
            onChange={setPlane}
          />
        </>
      )}
      {way === "typed" && (
        <NumberField
          label="Scale (mm/px)"
          value={draft.mm_per_px}
          onFocus={() => setTyping(true)}
          onChange={(mm_per_px) => change({ mm_per_px })}
        />
      )}
      {way !== "none" && (
        <>
          <Group gap={6}>
            <NumberField
              label="Grain height (mm)"
              placeholder="0"
              value={draft.grain_height_mm || null}
              onChange={(grain_height_mm) => change({ grain_height_mm })}
            />
            <NumberField
              label="Camera distance (mm)"
              placeholder={plane && draft.lens ? "From the lens" : ""}
              value={draft.camera_distance_mm}
              onChange={(camera_distance_mm) => change({ camera_distance_mm })}
            />
          </Group>
          <Text size="xs" c="dimmed">
            Both from the plane of the scale. Grains 25 mm above it, under a camera at 500 mm, look 5% too
            large.
          </Text>
        </>
      )}
    </>
  );
}

export function AxesFields(editing: Editing) {
  return (
    <>
      <MarkField mark={AXES} {...editing} />
      <Text size="xs" c="dimmed">
        y is a quarter turn counter-clockwise from x. Without an origin, the picture's top-left corner or the
        four points give it.
      </Text>
    </>
  );
}

export function RigFields(editing: Editing) {
  const { draft, place, player } = editing;
  const parts = rigParts(draft);
  const frame = draft.reference?.frame ?? draft.first_frame ?? 0;
  const placeOnItsFrame: Editing["place"] = (mark) => {
    player.pause();
    player.seek(frame);
    place(mark);
  };
  return (
    <>
      <Text size="xs" c="dimmed">
        Motion is then given relative to the rig, which removes camera shake or a turntable's turning. Two or
        more parts, far apart, fix its angle best. They are marked on frame {frame}.
      </Text>
      {parts.map((mark) => (
        <MarkField key={mark.name} mark={mark} {...editing} place={placeOnItsFrame} />
      ))}
      <Button size="xs" variant="light" onClick={() => placeOnItsFrame(rigPart(parts.length, frame))}>
        Mark a part of the rig
      </Button>
    </>
  );
}
