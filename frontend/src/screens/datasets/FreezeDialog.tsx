import { Checkbox, Group, MultiSelect, NumberInput, Select, TextInput } from "@mantine/core";
import { useState } from "react";
import { client, ofProject } from "@/api/client";
import { useProject } from "@/app/context";
import { useVideos } from "@/app/lists";
import { FormDialog } from "@/ui/FormDialog";
import { CropPicker } from "./CropPicker";

const SHARES = { Training: 8, Validation: 1, Test: 1 };

export function FreezeDialog({ onClose }: { onClose(): void }) {
  const project = useProject();
  const labelled = useVideos().data?.filter(({ labelled_frames }) => labelled_frames > 0) ?? [];
  const [chosen, setChosen] = useState<string[]>([]);
  const [splitBy, setSplitBy] = useState<"video" | "time" | null>(null);
  const [crop, setCrop] = useState<number[] | null>(null);
  const used = chosen.length ? labelled.filter(({ id }) => chosen.includes(String(id))) : labelled;
  // Fewer than three videos cannot fill three splits.
  const split_by =
    splitBy ?? (used.length < 3 && used.some(({ kind }) => kind !== "photo") ? "time" : "video");
  const longest = Math.max(...used.map(({ frame_count }) => frame_count), 0);
  const freeze = (values: Record<string, string>) =>
    client.POST("/api/projects/{project_id}/datasets/", {
      ...ofProject(project.id),
      body: {
        name: values.name,
        videos: chosen.length ? chosen.map(Number) : null,
        accepted_only: "accepted" in values,
        crop_px: crop,
        split_by,
        ratios: Object.keys(SHARES).map((share) => Number(values[share])),
        stretch_frames: Number(values.stretch) || undefined,
      },
    });
  return (
    <FormDialog title="New dataset" action="Freeze" onSubmit={freeze} onClose={onClose}>
      <TextInput name="name" label="Name" placeholder="Optional" maxLength={200} data-autofocus />
      <MultiSelect
        label="Footage"
        placeholder={chosen.length ? "" : "All that has labels"}
        data={labelled.map(({ id, name }) => ({ value: String(id), label: name }))}
        value={chosen}
        onChange={setChosen}
        searchable
      />
      <Group grow align="flex-start">
        <Select
          label="Split by"
          data={[
            { value: "video", label: "Video or photograph" },
            { value: "time", label: "Stretch of time" },
          ]}
          value={split_by}
          onChange={(value) => setSplitBy(value as "video" | "time")}
        />
        {split_by === "time" && (
          <NumberInput
            key={longest}
            name="stretch"
            label="Frames in a stretch"
            defaultValue={Math.min(Math.max(Math.round(longest / 10), 2), 300)}
            min={2}
            allowDecimal={false}
            hideControls
          />
        )}
      </Group>
      <Group grow>
        {Object.entries(SHARES).map(([name, share]) => (
          <NumberInput
            key={name}
            name={name}
            label={`${name} share`}
            defaultValue={share}
            min={0}
            hideControls
          />
        ))}
      </Group>
      <Checkbox name="accepted" label="Only frames that a reviewer accepted" />
      {used[0] && <CropPicker video={used[0]} crop={crop} onChange={setCrop} />}
    </FormDialog>
  );
}
