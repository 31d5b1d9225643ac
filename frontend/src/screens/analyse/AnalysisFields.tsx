import { Grid, NumberInput, Select } from "@mantine/core";
import { useState } from "react";
import type { Model } from "@/api/types";
import { isActive } from "@/app/events";
import { METHODS, type Method, TRACKERS, type Tracker } from "@/screens/models/methods";
import { WeakModelNote } from "@/screens/models/WeakModelNote";
import { quantity } from "@/ui/format";

const NO_MODEL = "none";

/** The model, tracker and grain size of an analysis: the fields to show, and the body that they give. */
export function useAnalysisFields(all: Model[], preferred?: number | null) {
  const models = all.filter((model) => model.ready || isActive(model.job));
  const [chosen, setChosen] = useState(String(preferred));
  const model =
    chosen === NO_MODEL ? undefined : (models.find(({ id }) => String(id) === chosen) ?? models.at(0));
  const own = METHODS[(model?.method ?? "rigid") as Method].tracker;
  const trackers = Object.entries(TRACKERS)
    .filter(([value]) => value !== "masktrack" || value === own)
    .map(([value, name]) => ({ value, label: value === own ? `${name} (the model's own)` : name }));
  const choices = models.map(({ id, name, ready }) => ({
    value: String(id),
    label: ready ? name : `${name} (starts when its training ends)`,
  }));
  const fields = (
    <>
      <Grid>
        <Grid.Col span={4}>
          <Select
            label="Model"
            data={[...choices, { value: NO_MODEL, label: "No model: label automatically" }]}
            value={String(model?.id ?? NO_MODEL)}
            onChange={(value) => setChosen(value ?? NO_MODEL)}
          />
        </Grid.Col>
        <Grid.Col span={4}>
          <Select key={own} name="tracker" label="Tracker" data={trackers} defaultValue={own} />
        </Grid.Col>
        <Grid.Col span={4}>
          <NumberInput
            name="grain"
            label="Typical grain diameter (px)"
            placeholder={model?.grain_px ? `As in training: ${quantity(model.grain_px)}` : "Automatic"}
            description={model && "Only if the camera was nearer or further than in training."}
            min={1}
            hideControls
          />
        </Grid.Col>
      </Grid>
      {model && <WeakModelNote model={model} />}
    </>
  );
  const bodyOf = ({ grain, tracker }: Record<string, string>) => ({
    model: model?.id ?? null,
    grain_px: Number(grain) || undefined,
    tracker: tracker as Tracker,
  });
  return { model, fields, bodyOf };
}
