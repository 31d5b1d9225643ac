import { Group, Select } from "@mantine/core";
import { type MouseEvent, useState } from "react";
import { client, ofVideo, refresh, type Schemas } from "@/api/client";
import { useVideo } from "@/app/context";
import { stillUrl } from "@/app/useStage";
import { NumberField } from "@/screens/calibrate/fields";
import { FormDialog } from "@/ui/FormDialog";

export type Turntable = Schemas["Turntable"];

export const TURNTABLE = "/api/videos/{video_id}/turntable/";

export function TurntableDialog({ turntable, onClose }: { turntable: Turntable | null; onClose(): void }) {
  const video = useVideo();
  const [speed, setSpeed] = useState(turntable?.speed);
  const [[x, y], setCentre] = useState<(number | undefined)[]>(
    turntable?.centre_px ?? [video.width_px / 2, video.height_px / 2],
  );
  function pick({ currentTarget, clientX, clientY }: MouseEvent) {
    const { left, top, width } = currentTarget.getBoundingClientRect();
    setCentre([clientX - left, clientY - top].map((offset) => Math.round((offset * video.width_px) / width)));
  }
  async function save({ unit }: Record<string, string>) {
    const body = { speed, unit, centre_px: [x, y] } as Turntable;
    await client.PUT(TURNTABLE, { ...ofVideo(video.id), body });
    await refresh(TURNTABLE);
  }
  const reach = video.width_px / 25;
  return (
    <FormDialog title="Turntable" action="Compare" onSubmit={save} onClose={onClose}>
      <Group gap="xs" align="flex-start">
        <NumberField
          size="sm"
          required
          data-autofocus
          label="Speed"
          description="Negative if clockwise on screen."
          value={speed}
          onChange={setSpeed}
        />
        <Select
          name="unit"
          label="Unit"
          flex={1}
          defaultValue={turntable?.unit ?? "deg/s"}
          data={[{ value: "deg/s", label: "°/s" }, "rpm", "rad/min"]}
        />
      </Group>
      <Group gap="xs">
        <NumberField
          size="sm"
          required
          label="Centre x (px)"
          value={x}
          onChange={(value) => setCentre([value, y])}
        />
        <NumberField
          size="sm"
          required
          label="Centre y (px)"
          value={y}
          onChange={(value) => setCentre([x, value])}
        />
      </Group>
      <svg
        role="img"
        aria-label="Click the centre"
        viewBox={`0 0 ${video.width_px} ${video.height_px}`}
        cursor="crosshair"
        onPointerDown={pick}
      >
        <image href={stillUrl(video, 0)} width={video.width_px} height={video.height_px} />
        <path
          d={`M${x ?? 0} ${y ?? 0}m${-reach} 0h${2 * reach}m${-reach} ${-reach}v${2 * reach}`}
          stroke="#f0e442"
          strokeWidth={2}
          vectorEffect="non-scaling-stroke"
        />
      </svg>
    </FormDialog>
  );
}
