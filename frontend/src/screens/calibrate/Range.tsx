import { Button, Group, Text } from "@mantine/core";
import { api, ofVideo } from "@/api/client";
import { useVideo } from "@/app/context";
import { type Editing, MarkField, NumberField } from "./fields";
import { REGION } from "./marks";

export function RangeFields(editing: Editing) {
  const { draft, change, preview, player } = editing;
  const video = useVideo();
  const times = api.useQuery("get", "/api/videos/{video_id}/times/", ofVideo(video.id)).data?.times_s;
  const stored = preview?.stored_fps;
  const rate = draft.capture_fps ?? stored;
  const secondsAt = (frame: number) => (times && stored ? times[frame] * stored : frame) / (rate ?? 1);
  const rows = [
    ["First frame", "first_frame", "0", () => player.target],
    ["Last frame", "last_frame", `${video.frame_count - 1}`, () => player.target],
    ["Time zero (s after frame 0)", "time_zero_s", "0", () => secondsAt(player.target)],
  ] as const;
  return (
    <>
      {rows.slice(0, rate ? 3 : 2).map(([label, key, placeholder, here]) => (
        <Group key={key} gap={6} align="flex-end">
          <NumberField
            label={label}
            placeholder={placeholder}
            decimalScale={key === "time_zero_s" ? 6 : 0}
            value={draft[key]}
            onChange={(value) => change({ [key]: value })}
          />
          <Button
            size="xs"
            variant="default"
            aria-label={`${label}: This frame`}
            onClick={() => change({ [key]: here() })}
          >
            This frame
          </Button>
        </Group>
      ))}
      <MarkField mark={REGION} {...editing} />
      <Text size="xs" c="dimmed">
        A grain is measured while its centre is inside the region.
      </Text>
    </>
  );
}
