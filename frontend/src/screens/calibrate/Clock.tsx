import { Button, Group, Text } from "@mantine/core";
import { type Editing, NumberField } from "./fields";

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
