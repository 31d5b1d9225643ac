import { Button, Group, Popover, Slider, Stack, Text } from "@mantine/core";
import { useDebouncedValue, useDisclosure } from "@mantine/hooks";
import { IconBrightnessUp } from "@tabler/icons-react";
import { useEffect, useState } from "react";
import { useVideo } from "@/app/context";
import { stillUrl } from "@/app/useStage";
import type { Player } from "@/canvas/player";
import type { Stage } from "@/canvas/stage";
import type { Editor } from "@/labels/editor";
import { autoLevels, FULL_RANGE, filterOf, type Levels } from "@/labels/levels";
import { quantity } from "@/ui/format";
import { useShortcuts } from "@/ui/shortcuts";
import { ToolButton } from "@/ui/ToolButton";

const SAMPLE_PX = 128;
const REFETCH_DELAY_MS = 120;

interface Props {
  stage: Stage;
  player: Player;
  editor?: Editor;
}

function sample(picture: CanvasImageSource): Uint8ClampedArray {
  const context = new OffscreenCanvas(SAMPLE_PX, SAMPLE_PX).getContext(
    "2d",
  ) as OffscreenCanvasRenderingContext2D;
  context.imageSmoothingEnabled = false;
  context.drawImage(picture, 0, 0, SAMPLE_PX, SAMPLE_PX);
  return context.getImageData(0, 0, SAMPLE_PX, SAMPLE_PX).data;
}

/** Stretching 8 bits would show steps where a deep source has detail, so the server renders those again. */
function useLevels({ stage, player, editor }: Props, levels: Levels): boolean {
  const video = useVideo();
  const deep = video.white_level > 255;
  const black = Math.floor(levels.black * video.white_level);
  const white = Math.max(Math.round(levels.white * video.white_level), black + 1);
  const [query] = useDebouncedValue(
    levels === FULL_RANGE ? "" : `?black=${black}&white=${white}`,
    REFETCH_DELAY_MS,
  );
  // biome-ignore lint/correctness/useExhaustiveDependencies: only the video's id is used, and that never changes.
  useEffect(() => {
    if (deep) player.setStillUrl((frame) => stillUrl(video, frame) + query);
  }, [player, deep, query]);
  const full = levels === FULL_RANGE;
  useEffect(() => {
    if (deep) editor?.set({ levels: full ? null : [black, white] });
  }, [editor, deep, full, black, white]);
  useEffect(() => {
    const apply = () => {
      const rendered = deep && player.picture instanceof ImageBitmap;
      stage.canvasOf(player)?.style.setProperty("filter", rendered ? "" : filterOf(levels));
    };
    apply();
    return player.subscribe(apply);
  }, [stage, player, deep, levels]);
  return deep;
}

export function LevelsButton(props: Props) {
  const { player } = props;
  const { white_level } = useVideo();
  const [opened, { toggle, close }] = useDisclosure();
  const [levels, setLevels] = useState(FULL_RANGE);
  const deep = useLevels(props, levels);
  const contrast = levels.black / levels.white;
  const auto = () =>
    player.picture && setLevels(autoLevels(sample(player.picture), deep ? levels : FULL_RANGE));
  useShortcuts("Picture", [
    {
      keys: ["b"],
      label: "Automatic brightness on or off",
      run: () => (levels === FULL_RANGE ? auto() : setLevels(FULL_RANGE)),
    },
  ]);
  return (
    <Popover
      opened={opened}
      onDismiss={close}
      position="right-end"
      width={250}
      shadow="md"
      withRoles={false}
      trapFocus
      returnFocus
    >
      <Popover.Target>
        <div>
          <ToolButton
            label="Brightness and contrast"
            keys="b"
            icon={IconBrightnessUp}
            side="bottom-start"
            active={levels !== FULL_RANGE}
            onClick={toggle}
          />
        </div>
      </Popover.Target>
      <Popover.Dropdown role="dialog" aria-label="Brightness and contrast">
        <Stack gap={6}>
          <Text size="sm">Brightness</Text>
          <Slider
            thumbLabel="Brightness"
            label={null}
            size="sm"
            max={deep ? 8 : 4}
            step={0.05}
            value={-Math.log2(levels.white)}
            onChange={(stops) => setLevels({ white: 2 ** -stops, black: contrast * 2 ** -stops })}
          />
          <Text size="sm">Contrast</Text>
          <Slider
            thumbLabel="Contrast"
            label={null}
            size="sm"
            max={0.9}
            step={0.01}
            value={contrast}
            onChange={(share) => setLevels({ ...levels, black: share * levels.white })}
          />
          <Text size="xs" c="dimmed" mt={4}>
            Shows levels {quantity(levels.black * white_level)} to {quantity(levels.white * white_level)} of{" "}
            {quantity(white_level)}. Only your view changes{deep && ", and what SAM sees"}.
          </Text>
          <Group gap="xs" grow>
            <Button size="xs" variant="default" onClick={auto}>
              Automatic
            </Button>
            <Button size="xs" variant="default" onClick={() => setLevels(FULL_RANGE)}>
              Reset
            </Button>
          </Group>
        </Stack>
      </Popover.Dropdown>
    </Popover>
  );
}
