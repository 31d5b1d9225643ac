import { Group, SegmentedControl } from "@mantine/core";
import { useLocalStorage } from "@mantine/hooks";
import { useEffect, useMemo } from "react";
import { distinctColour } from "@/canvas/colours";
import { clamp, distance } from "@/canvas/geometry";
import type { Grain } from "@/canvas/trackWindow";
import { capitalise, quantity } from "@/ui/format";
import { useShortcuts } from "@/ui/shortcuts";
import { useDesk } from "./context";
import classes from "./Review.module.css";
import { STATUSES, type TrackRow } from "./state";

const MODES = ["id", "status", "speed", "rotation"] as const;
type Mode = (typeof MODES)[number];

const FAINT = "#ffffff59";
/** Lightness rises along the first, and falls to both ends of the second, so neither relies on hue. */
const SCALES = {
  speed: ["#5b5bd6", "#3f8fd2", "#21b5a8", "#6fd15c", "#c9e23a", "#fff35c"],
  rotation: ["#3d7dff", "#74a5ff", "#b0caff", "#e8e8e8", "#ffd2a1", "#ffa64d", "#f57600"],
};

const pick = (colours: string[], share: number) =>
  colours[Math.round(clamp(share, 0, 1) * (colours.length - 1))];

/** A round figure that nine tracks in ten stay within. */
function usualTurnDeg(tracks: TrackRow[]): number {
  const turns = tracks.map((row) => Math.abs(row.rotation_deg ?? 0)).sort((a, b) => a - b);
  return Number(Math.max(1, turns[Math.floor(0.9 * turns.length)] ?? 0).toPrecision(1));
}

/** How the outlines are coloured, with its legend. While a suspect is in hand, only its tracks have colour. */
export function Colouring() {
  const { layer, store, statuses, selection, queue, overview } = useDesk();
  const reachDeg = useMemo(() => usualTurnDeg(overview.tracks), [overview.tracks]);
  const [mode, setMode] = useLocalStorage<Mode>({ key: "review-colours", defaultValue: "status" });
  const focused = Boolean(queue.current);
  useEffect(() => {
    const byMode = {
      id: ({ id }: Grain) => distinctColour(id),
      status: ({ id }: Grain) => STATUSES[statuses.get(id) ?? "unreviewed"].colour,
      speed(grain: Grain, frame: number) {
        const neighbour = store.grain(frame - 1, grain.id) ?? store.grain(frame + 1, grain.id);
        if (!neighbour) return FAINT;
        return pick(SCALES.speed, Math.log(distance(grain, neighbour) / 0.1) / Math.log(300));
      },
      rotation: ({ hasRotation, angleDeg }: Grain) =>
        hasRotation ? pick(SCALES.rotation, 0.5 + angleDeg / (2 * reachDeg)) : FAINT,
    }[mode];
    const compared = selection.ids.length <= 3 ? selection.ids : [];
    layer.setLook({
      colourOf(grain, frame) {
        const index = compared.indexOf(grain.id);
        return index >= 0 ? distinctColour(index) : focused ? FAINT : byMode(grain, frame);
      },
    });
  }, [layer, store, statuses, mode, focused, selection.ids, reachDeg]);
  const next = () => setMode(MODES[(MODES.indexOf(mode) + 1) % MODES.length]);
  useShortcuts("Show or hide", [
    { keys: ["h"], label: "Colour by id, status, speed or rotation", run: next },
  ]);
  if (focused) return null;
  const scale = mode === "speed" || mode === "rotation" ? SCALES[mode] : null;
  const ends =
    mode === "speed" ? ["0.1", "30 px/frame"] : [quantity(-reachDeg, "°"), quantity(reachDeg, "°")];
  return (
    <div className={classes.colouring}>
      <SegmentedControl
        size="xs"
        bg="transparent"
        aria-label="Colour by"
        data={MODES.map((value) => ({ value, label: capitalise(value) }))}
        value={mode}
        onChange={(value) => setMode(value as Mode)}
      />
      {scale && (
        <Group gap={6} mr={8} wrap="nowrap">
          {ends[0]}
          <div style={{ width: 80, height: 6, background: `linear-gradient(90deg, ${scale})` }} />
          {ends[1]}
        </Group>
      )}
    </div>
  );
}
