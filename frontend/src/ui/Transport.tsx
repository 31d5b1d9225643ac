import { Button, Group, Menu, Text, TextInput } from "@mantine/core";
import {
  IconChevronLeft,
  IconChevronRight,
  IconPlayerPauseFilled,
  IconPlayerPlayFilled,
} from "@tabler/icons-react";
import { type ReactNode, useState } from "react";
import type { Player } from "@/canvas/player";
import { quantity } from "./format";
import { useShortcuts } from "./shortcuts";
import { type Band, Timeline } from "./Timeline";
import { ToolButton } from "./ToolButton";
import { useObserved } from "./useObserved";

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4];

/** Play, step, the frame's number and the timeline, with their keys. `children` go on the right. */
export function Transport(props: { player: Player; bands?: Band[]; children?: ReactNode }) {
  const { player } = props;
  const playing = useObserved(player, (each) => each.playing);
  const speed = useObserved(player, (each) => each.speed);
  useShortcuts("Playback", [
    { keys: ["Space"], label: "Play or pause", run: () => player.toggle() },
    { keys: ["a", "ArrowLeft"], label: "Previous frame", run: () => player.step(-1) },
    { keys: ["d", "ArrowRight"], label: "Next frame", run: () => player.step(1) },
    { keys: ["Shift+a", "Shift+ArrowLeft"], label: "Ten frames back", run: () => player.step(-10) },
    { keys: ["Shift+d", "Shift+ArrowRight"], label: "Ten frames on", run: () => player.step(10) },
    { keys: ["Home"], label: "First frame", run: () => player.seek(0) },
    { keys: ["End"], label: "Last frame", run: () => player.seek(player.lastFrame) },
  ]);
  return (
    <Group gap={6} px={8} h={46} wrap="nowrap">
      <Group gap={0} wrap="nowrap">
        <ToolButton label="Previous frame" keys="a" icon={IconChevronLeft} onClick={() => player.step(-1)} />
        <ToolButton
          label={playing ? "Pause" : "Play"}
          keys="Space"
          icon={playing ? IconPlayerPauseFilled : IconPlayerPlayFilled}
          onClick={() => player.toggle()}
        />
        <ToolButton label="Next frame" keys="d" icon={IconChevronRight} onClick={() => player.step(1)} />
      </Group>
      <FrameNumber player={player} />
      <Text size="xs" c="dimmed" flex="none">
        / {quantity(player.lastFrame)}
      </Text>
      <Timeline player={player} bands={props.bands} />
      <Menu position="top-end">
        <Menu.Target>
          <Button size="compact-xs" variant="subtle" color="gray" w={48} title="Playback speed">
            {speed}×
          </Button>
        </Menu.Target>
        <Menu.Dropdown>
          {SPEEDS.map((each) => (
            <Menu.Item
              key={each}
              c={each === speed ? "accent" : undefined}
              onClick={() => player.setSpeed(each)}
            >
              {each}×
            </Menu.Item>
          ))}
        </Menu.Dropdown>
      </Menu>
      {props.children}
    </Group>
  );
}

function FrameNumber({ player }: { player: Player }) {
  const frame = useObserved(player, (each) => each.frame);
  const [typed, setTyped] = useState<string | null>(null);
  return (
    <TextInput
      aria-label="Frame"
      inputMode="numeric"
      size="xs"
      w={30 + 8 * Math.max(3, String(player.lastFrame).length)}
      styles={{ input: { textAlign: "right", fontVariantNumeric: "inherit" } }}
      value={typed ?? frame}
      onFocus={(event) => {
        player.pause();
        event.currentTarget.select();
      }}
      onChange={(event) => setTyped(event.currentTarget.value.replace(/\D/g, ""))}
      onKeyDown={(event) => ["Enter", "Escape"].includes(event.key) && event.currentTarget.blur()}
      onBlur={() => {
        if (typed) player.seek(Number(typed));
        setTyped(null);
      }}
    />
  );
}
