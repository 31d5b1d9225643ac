import { Checkbox, Select, Stack, Text } from "@mantine/core";
import { useState } from "react";
import { client, dataOf, ofProject } from "@/api/client";
import type { Run } from "@/api/types";
import { useProject } from "@/app/context";
import { useModels, useRuns, useVideos } from "@/app/lists";
import { datasetName, useDatasets } from "@/screens/datasets/list";
import { FormDialog } from "@/ui/FormDialog";

interface Props {
  onStarted(id: number): void;
  onClose(): void;
}

export function CompareDialog({ onStarted, onClose }: Props) {
  const project = useProject();
  const videos = useVideos().data ?? [];
  const models = useModels().data?.filter(({ ready }) => ready) ?? [];
  const finished = useRuns().data?.filter((run) => run.finished) ?? [];
  const tested =
    useDatasets().data?.filter(({ splits }) => splits.some((one) => one.split === "test" && one.frames)) ??
    [];
  const runName = (run: Run) => `Analysis ${run.id} of ${videos.find(({ id }) => id === run.video)?.name}`;
  const truths = [
    ...tested.map((each) => ({ value: `dataset ${each.id}`, label: `Test frames: ${datasetName(each)}` })),
    ...finished.map((run) => ({
      value: `reviewed_run ${run.id}`,
      label: `Approved chains: ${runName(run)}`,
    })),
  ];
  const [picked, setPicked] = useState<string | null>(null);
  const truth = picked ?? truths.at(0)?.value ?? null;
  const [kind, id] = (truth ?? "").split(" ");
  const reviewed = kind === "reviewed_run" && finished.find((run) => run.id === Number(id));
  const runs = finished.filter((run) => !reviewed || run.video === reviewed.video);

  const start = async (form: Record<string, string>) => {
    const ticked = (prefix: string, among: { id: number }[]) =>
      among.map((each) => each.id).filter((each) => `${prefix}${each}` in form);
    const body = { [kind]: Number(id), models: ticked("model", models), runs: ticked("run", runs) };
    const call = client.POST("/api/projects/{project_id}/comparisons/", { ...ofProject(project.id), body });
    onStarted((await dataOf(call)).id);
  };
  return (
    <FormDialog title="New comparison" action="Compare" onSubmit={start} onClose={onClose}>
      <Select
        label="Truth"
        data={truths}
        value={truth}
        onChange={setPicked}
        required
        withAsterisk={false}
        description={truth ? undefined : "Freeze a dataset with test frames, or review an analysis, first."}
      />
      <Choices
        title="Models"
        choices={models.map((model) => [`model${model.id}`, model.name, model.method])}
      />
      <Choices
        title="Analyses, as they were before review"
        choices={runs.map((run) => [`run${run.id}`, runName(run), `${run.model_name} · ${run.method}`])}
      />
    </FormDialog>
  );
}

function Choices({ title, choices }: { title: string; choices: [string, string, string][] }) {
  if (choices.length === 0) return null;
  return (
    <Stack role="group" aria-label={title} gap={6}>
      <Text size="sm" fw={500}>
        {title}
      </Text>
      {choices.map(([name, label, about]) => (
        <Checkbox key={name} name={name} label={label} description={about} />
      ))}
    </Stack>
  );
}
