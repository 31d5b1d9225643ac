import { Anchor, CloseButton, Text } from "@mantine/core";
import type { Player } from "@/canvas/player";
import type { TrackStore } from "@/canvas/trackStore";
import { quantity } from "@/ui/format";
import { Keys } from "@/ui/Keys";
import { Facts, Section } from "@/ui/Section";
import { useObserved } from "@/ui/useObserved";
import type { Track } from "./track";

/** In the order of the engine's `Doubt` flags. */
const DOUBTS = [
  "It stopped looking like itself.",
  "Another place or angle matched nearly as well.",
  "Its outline here disagrees with its usual shape.",
  "It came back after a gap, and may be another grain.",
  "It moved or turned too far in one frame to be sure.",
];

interface Props {
  player: Player;
  store: TrackStore;
  trackId: number | null;
  track?: Track;
  select(trackId: null): void;
}

export function GrainSection({ trackId, track, select, ...rest }: Props) {
  if (trackId === null) {
    return (
      <Section title="Grains">
        <Census {...rest} />
        <Text size="sm" c="dimmed">
          Click a grain, or press <Keys keys="n" />, to see its motion. Outlines in doubt are dashed.
        </Text>
      </Section>
    );
  }
  return (
    <Section
      title={`Grain ${trackId}`}
      action={<CloseButton size="sm" aria-label="Select nothing" onClick={() => select(null)} />}
    >
      <Readout {...rest} trackId={trackId} track={track?.id === trackId ? track : undefined} />
    </Section>
  );
}

function Census({ player, store }: Pick<Props, "player" | "store">) {
  const frame = useObserved(player, (each) => each.frame);
  const grains = useObserved(store, (each) => each.windowAt(frame))?.grains(frame);
  const doubted = grains?.filter(({ doubt }) => doubt);
  return (
    <Facts facts={{ "In this frame": quantity(grains?.length), "In doubt": quantity(doubted?.length) }} />
  );
}

function Readout({ player, store, trackId, track }: Omit<Props, "select"> & { trackId: number }) {
  const frame = useObserved(player, (each) => each.frame);
  const loaded = useObserved(store, (each) => each.windowAt(frame));
  const grain = store.grain(frame, trackId);
  const firstFrame = track?.spans.at(0)?.[0];
  if (!grain) {
    return (
      <Text size="sm" c="dimmed">
        {loaded ? "Not seen in this frame. " : "No outlines for this frame yet. "}
        {firstFrame !== undefined && (
          <Anchor component="button" inherit onClick={() => player.seek(firstFrame)}>
            Go to its first, {firstFrame}.
          </Anchor>
        )}
      </Text>
    );
  }
  const [turns, rows] = [track?.rowsWithRotation ?? 0, track?.columns.frame.length ?? 0];
  const unit = track?.lengthUnit ?? "px";
  const value = (column: string, suffix: string, decimals: number) =>
    quantity(track?.at(frame, column), suffix, decimals);
  return (
    <>
      <Facts
        facts={{
          Class: grain.shape.label,
          Time: track?.timed && value("time_s", "s", 3),
          Centre: `${quantity(grain.x, "", 1)}, ${quantity(grain.y, "px", 1)}`,
          Translation: value(`translation_${unit}`, unit, 2),
          Rotation: grain.hasRotation
            ? value("rotation_deg", "°", 1)
            : turns
              ? "Not in this frame"
              : "Not measurable",
          Speed: track?.timed && value(`speed_${unit}_s`, `${unit}/s`, 1),
        }}
      />
      {turns > 0 && turns < rows && (
        <Text size="xs" c="dimmed">
          No rotation could be measured in {quantity(rows - turns)} of {quantity(rows)} frames, so the curve
          has gaps.
        </Text>
      )}
      {grain.doubt > 0 && (
        <Text size="xs" c="yellow">
          {DOUBTS.filter((_, bit) => grain.doubt & (1 << bit)).join(" ")}
        </Text>
      )}
    </>
  );
}
