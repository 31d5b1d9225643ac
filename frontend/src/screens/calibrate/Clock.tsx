import { Button, Group, Radio, Stack, Text } from "@mantine/core";
import { api, ofVideo } from "@/api/client";
import { useVideo } from "@/app/context";
import { significant } from "@/ui/format";
import { type Editing, MarkField, NumberField } from "./fields";
import { REGION } from "./marks";

const PRESETS = {
  vibration: ["Vibration", "Keeps oscillation and impacts."],
  trend: ["Trend", "Removes oscillation and leaves the slow motion."],
} as const;
const POSITION_NOISE_PX = 0.1;

export function ClockFields({ draft, change, preview }: Editing) {
  const stored = preview?.stored_fps && Number(preview.stored_fps.toPrecision(5));
  function setRate(capture_fps?: number) {
    // Time zero stays on the same frame.
    const [before, after] = [draft.capture_fps || stored, capture_fps || stored];
    change({ capture_fps, time_zero_s: (draft.time_zero_s ?? 0) * (before && after ? before / after : 1) });
  }
  return (
    <>
      <Group gap={6} align="flex-end">
        <NumberField
          label="Capture rate (frames/s)"
          placeholder="Not confirmed"
          value={draft.capture_fps}
          onChange={setRate}
        />
        {stored && !draft.capture_fps && (
          <Button size="xs" variant="light" onClick={() => setRate(stored)}>
            Confirm {stored}
          </Button>
        )}
      </Group>
      <Text size="xs" c="dimmed" mih={34}>
        {stored
          ? `The file plays at ${stored} frames/s. If it is slow motion, enter the rate that the camera filmed at: 240 taken for 30 makes accelerations 64 times too small.`
          : preview && "Images carry no clock. Without a rate there are no times or speeds."}
      </Text>
      <NumberField
        label="Drive frequency (Hz)"
        placeholder="Optional: warns if the camera was too slow"
        value={draft.drive_hz}
        onChange={(drive_hz) => change({ drive_hz })}
      />
    </>
  );
}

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

export function FilterFields({ draft, change, preview }: Editing) {
  const unit = draft.mm_per_px || draft.ruler || draft.plane ? "mm" : "px";
  const noise = POSITION_NOISE_PX * (preview?.unit_per_px ?? 1);
  const chosen = draft.filter ?? "vibration";
  const designOf = (name: string) => preview?.filters.find((each) => each.name === name);
  const usual = designOf(chosen)?.window_s;
  return (
    <>
      <Radio.Group
        aria-label="Filter"
        value={chosen}
        onChange={(filter) => change({ filter: filter as typeof chosen, window_s: null })}
      >
        <Stack gap="sm">
          {Object.entries(PRESETS).map(([name, [label, purpose]]) => {
            const design = designOf(name);
            const figures =
              design &&
              ` Cut-off ${significant(design.cutoff_hz, "Hz", 3)}; within 5% up to ${significant(design.faithful_hz, "Hz", 3)}. ` +
                `Position noise of ${POSITION_NOISE_PX} px gives ±${significant(noise * design.velocity_gain_per_s, `${unit}/s`, 2)} ` +
                `and ±${significant(noise * design.acceleration_gain_per_s2, `${unit}/s²`, 2)}.`;
            return (
              <Radio
                key={name}
                size="xs"
                value={name}
                label={label}
                description={purpose + (figures ?? "")}
                styles={{ description: { fontSize: 12 }, label: { fontSize: 13 } }}
              />
            );
          })}
        </Stack>
      </Radio.Group>
      <NumberField
        label="Window (s)"
        placeholder={usual ? `${significant(usual, "", 3)}, the preset's` : ""}
        value={draft.window_s}
        onChange={(window_s) => change({ window_s })}
      />
      <Text size="xs" c="dimmed">
        Unless a window or a drive is given, Vibration widens up to fourfold on footage that shows nothing
        faster above its noise. Raw positions are always kept beside the smoothed ones.
      </Text>
    </>
  );
}
