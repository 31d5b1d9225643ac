import { Radio, Stack, Text } from "@mantine/core";
import { significant } from "@/ui/format";
import { type Editing, NumberField } from "./fields";
import { isScaled } from "./marks";

const PRESETS = {
  vibration: ["Vibration", "Keeps oscillation and impacts."],
  trend: ["Trend", "Removes oscillation and leaves the slow motion."],
} as const;
const POSITION_NOISE_PX = 0.1;

export function FilterFields({ draft, change, preview }: Editing) {
  const unit = isScaled(draft) ? "mm" : "px";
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
