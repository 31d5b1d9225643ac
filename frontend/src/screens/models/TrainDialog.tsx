import { NumberInput, Select, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { client, ofProject } from "@/api/client";
import type { Model } from "@/api/types";
import { useProject } from "@/app/context";
import { useModels } from "@/app/lists";
import { datasetName, useDatasets } from "@/screens/datasets/list";
import { FormDialog } from "@/ui/FormDialog";
import { count } from "@/ui/format";
import { METHODS, type Method } from "./methods";
import { PublishedFields, publishedChoices } from "./PublishedFields";

interface Props {
  labelled: number;
  startFrom?: Model;
  onClose(): void;
}

export function TrainDialog({ labelled, startFrom, onClose }: Props) {
  const project = useProject();
  const [method, setMethod] = useState((startFrom?.method ?? "rigid") as Method);
  const earlier = useModels().data?.filter((model) => model.ready && model.method === method) ?? [];
  const [startId, setStartId] = useState(startFrom?.id);
  const start = earlier.find(({ id }) => id === startId);
  const datasets = useDatasets().data ?? [];
  const train = ({ name, steps, dataset, ...form }: Record<string, string>) =>
    client.POST("/api/projects/{project_id}/models/", {
      ...ofProject(project.id),
      body: {
        name: name || undefined,
        steps: Number(steps) || undefined,
        method,
        start_from: start?.id,
        dataset: Number(dataset) || undefined,
        ...(method !== "rigid" && publishedChoices(method, form)),
      },
    });
  return (
    <FormDialog
      title={startFrom ? "Fine-tune a model" : "Train a model"}
      action="Start training"
      onSubmit={train}
      onClose={onClose}
    >
      <Text size="sm" c="dimmed">
        It learns from the project's {count(labelled, "labelled frame")}. The defaults suit most footage.
      </Text>
      {datasets.length > 0 && (
        <Select
          name="dataset"
          label="Learn from"
          description="Of a dataset, only the training split is used."
          defaultValue="0"
          data={[
            { value: "0", label: "All labelled frames, as they are now" },
            ...datasets.map((each) => ({ value: String(each.id), label: datasetName(each) })),
          ]}
        />
      )}
      <TextInput name="name" label="Name" placeholder="Optional" data-autofocus />
      <Select
        label="Method"
        description={METHODS[method].about}
        value={method}
        onChange={(value) => setMethod(value as Method)}
        data={Object.entries(METHODS).map(([value, { label }]) => ({ value, label }))}
      />
      {method !== "rigid" && <PublishedFields method={method} fineTuning={Boolean(start)} />}
      {earlier.length > 0 && (
        <Select
          label="Start from"
          description="Fine-tuning makes a new model and leaves the earlier one as it is."
          value={String(start?.id ?? 0)}
          onChange={(value) => setStartId(Number(value))}
          data={[
            { value: "0", label: "Scratch" },
            ...earlier.map(({ id, name }) => ({ value: String(id), label: name })),
          ]}
        />
      )}
      <NumberInput
        name="steps"
        label="Steps"
        placeholder="Automatic"
        min={1}
        allowDecimal={false}
        hideControls
      />
    </FormDialog>
  );
}
