import { Alert, Checkbox, Group, Select, TextInput } from "@mantine/core";
import { useState } from "react";
import type { Method } from "./methods";

const BACKBONES = [18, 50, 101].map((depth) => ({ value: `resnet${depth}`, label: `ResNet-${depth}` }));

/** What only the papers' methods have. `publishedChoices` reads it back from the form. */
export function PublishedFields({ method, fineTuning }: { method: Method; fineTuning: boolean }) {
  const [preset, setPreset] = useState("quick");
  return (
    <>
      <Group grow>
        <Select
          name="preset"
          label="Preset"
          value={preset}
          onChange={(value) => setPreset(value ?? preset)}
          data={[
            { value: "quick", label: "Quick, for a CPU" },
            { value: "paper", label: "As in the paper" },
          ]}
        />
        {!fineTuning && (
          <Select
            key={preset}
            name="backbone"
            label="Backbone"
            defaultValue={preset === "paper" ? "resnet101" : "resnet18"}
            data={BACKBONES}
          />
        )}
      </Group>
      {preset === "paper" && (
        <Alert color="yellow" p="xs">
          Without a GPU this can take days. The first steps are timed, and if the rest would take over six
          hours, training stops and says how long.
          <Checkbox name="allowLong" label="Train however long it takes" mt="xs" />
        </Alert>
      )}
      {method === "masktrack" ? (
        <Group>
          <Checkbox name="fusion" label="Temporal fusion" defaultChecked />
          <Checkbox name="memory" label="Long-sequence memory" defaultChecked />
        </Group>
      ) : (
        <Checkbox name="arcface" label="ArcFace loss, instead of plain softmax" defaultChecked />
      )}
      <TextInput name="more" label="Other settings" placeholder="Such as batch=4 min_score=0.6" />
    </>
  );
}

export function publishedChoices(method: Method, form: Record<string, string>) {
  const switches =
    method === "masktrack"
      ? { fusion: "fusion" in form, memory: "memory" in form }
      : { loss: "arcface" in form ? "arcface" : "softmax" };
  const typed = (form.more.replace(/\s*=\s*/g, "=").match(/\S+/g) ?? []).map((pair) => {
    const [name, value = ""] = pair.replace(/[,;]$/, "").split("=");
    return [name, value];
  });
  return {
    preset: form.preset as "quick" | "paper",
    allow_long: "allowLong" in form,
    settings: { backbone: form.backbone, ...switches, ...Object.fromEntries(typed) },
  };
}
