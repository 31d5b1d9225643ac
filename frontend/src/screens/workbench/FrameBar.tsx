import { Group, Text } from "@mantine/core";
import {
  IconChevronLeft,
  IconChevronLeftPipe,
  IconChevronRight,
  IconChevronRightPipe,
} from "@tabler/icons-react";
import { useMemo } from "react";
import { useNavigate } from "react-router";
import { useVideo } from "@/app/context";
import { videoLink } from "@/app/links";
import { useVideos } from "@/app/lists";
import { ACCENT, distinctColour, WARNING } from "@/canvas/colours";
import type { Player } from "@/canvas/player";
import { PROPOSAL } from "@/labels/layers/paint";
import type { FrameRow } from "@/screens/work/queue";
import { useShortcuts } from "@/ui/shortcuts";
import type { Band } from "@/ui/Timeline";
import { ToolButton } from "@/ui/ToolButton";
import { Transport } from "@/ui/Transport";
import { useLabelledFrames } from "./useEditor";

const MARKS: [label: string, colour: string, applies: (row: FrameRow) => boolean][] = [
  ["Assigned", "#9c9ca1", ({ assignee }) => assignee !== null],
  ["Has proposals", PROPOSAL, ({ proposal_count }) => proposal_count > 0],
  ["Labelled", distinctColour(0), ({ shape_count }) => shape_count > 0],
  ["Returned", WARNING, ({ status }) => status === "returned"],
  ["Accepted", ACCENT, ({ status }) => status === "accepted"],
];

export function FrameBar({ player }: { player: Player }) {
  const rows = useLabelledFrames();
  const bands = useMemo<Band[]>(
    () =>
      MARKS.map(([label, colour, applies]) => ({
        label,
        colour,
        frames: rows?.filter(applies).map(({ frame }) => frame),
      })),
    [rows],
  );
  const go = (row?: FrameRow) => row && player.seek(row.frame);
  const back = () => go(rows?.findLast(({ frame }) => frame < player.target));
  const on = () => go(rows?.find(({ frame }) => frame > player.target));
  useShortcuts("Frames", [
    { keys: ["PageUp"], label: "Previous labelled frame", run: back },
    { keys: ["PageDown"], label: "Next labelled frame", run: on },
  ]);
  return (
    <Transport player={player} bands={bands}>
      <Group gap={0} wrap="nowrap">
        <ToolButton label="Previous labelled frame" keys="PageUp" icon={IconChevronLeftPipe} onClick={back} />
        <ToolButton label="Next labelled frame" keys="PageDown" icon={IconChevronRightPipe} onClick={on} />
      </Group>
    </Transport>
  );
}

/** A photograph's neighbours are the project's other photographs. */
export function PhotoBar() {
  const { id } = useVideo();
  const navigate = useNavigate();
  const photos = useVideos().data?.filter(({ kind }) => kind === "photo") ?? [];
  const at = photos.findIndex((photo) => photo.id === id);
  const go = (step: number) => photos[at + step] && navigate(videoLink(photos[at + step], "label"));
  useShortcuts("Frames", [
    { keys: ["a", "ArrowLeft"], label: "Previous photograph", run: () => go(-1) },
    { keys: ["d", "ArrowRight"], label: "Next photograph", run: () => go(1) },
  ]);
  if (at < 0 || photos.length < 2) return null;
  return (
    <Group gap={2} flex="none" wrap="nowrap">
      <ToolButton
        label="Previous photograph"
        keys="a"
        icon={IconChevronLeft}
        disabled={at === 0}
        onClick={() => go(-1)}
      />
      <Text size="xs" c="dimmed">
        Photograph {at + 1} of {photos.length}
      </Text>
      <ToolButton
        label="Next photograph"
        keys="d"
        icon={IconChevronRight}
        disabled={at === photos.length - 1}
        onClick={() => go(1)}
      />
    </Group>
  );
}
