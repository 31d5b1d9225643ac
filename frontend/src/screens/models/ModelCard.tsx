import { Badge, Button, Group, Menu, Paper, SimpleGrid, Stack, Text, TextInput } from "@mantine/core";
import { IconArrowRight } from "@tabler/icons-react";
import { use, useState } from "react";
import { Link } from "react-router";
import { api, client } from "@/api/client";
import type { Model } from "@/api/types";
import { useMayChange, VideoContext } from "@/app/context";
import { isActive, useJob } from "@/app/events";
import { JobProgress } from "@/app/JobProgress";
import { videoLink } from "@/app/links";
import { MoveToBin } from "@/app/MoveToBin";
import { datasetName, useDatasets } from "@/screens/datasets/list";
import { FormDialog } from "@/ui/FormDialog";
import { dateTime, quantity } from "@/ui/format";
import { RowMenu } from "@/ui/RowMenu";
import { Facts } from "@/ui/Section";
import { LossPlot } from "./LossPlot";
import { WeakModelNote } from "./WeakModelNote";

export function ModelCard({ model, onFineTune }: { model: Model; onFineTune(): void }) {
  const video = use(VideoContext);
  const job = useJob(model.job);
  const dataset = useDatasets().data?.find(({ id }) => id === model.dataset);
  const mayChange = useMayChange()(model);
  const resume = api.useMutation("post", "/api/models/{model_id}/resume/");
  const facts = {
    Method: model.method,
    Dataset: dataset && datasetName(dataset),
    Classes: model.labels.join(", "),
    "Typical grain": quantity(model.grain_px, "px"),
    Steps: quantity(model.steps),
    "F1 on its training frames": model.training_f1 != null && quantity(100 * model.training_f1, "%", 1),
  };
  return (
    <Paper component="article" aria-label={model.name} withBorder p="md">
      <Group gap="xs" wrap="nowrap" mb="xs">
        <Text fw={600} truncate>
          {model.name}
        </Text>
        {model.ready && <Badge color={model.weak ? "yellow" : undefined}>Ready</Badge>}
        {model.origin === "uploaded" && <Badge color="gray">Uploaded</Badge>}
        {model.model_made_labels && <Badge color="yellow">Model-made labels</Badge>}
        <Text size="xs" c="dimmed" mr="auto" flex="none">
          {dateTime(model.created_at)}
        </Text>
        {model.resumable && mayChange && (
          <Button
            size="xs"
            variant="light"
            flex="none"
            loading={resume.isPending}
            onClick={() => resume.mutate({ params: { path: { model_id: model.id } } })}
          >
            Resume training
          </Button>
        )}
        {video && (model.ready || isActive(job)) && (
          <Button
            component={Link}
            to={videoLink(video, "analyse", { model: model.id })}
            size="xs"
            variant="light"
            flex="none"
            rightSection={<IconArrowRight size={14} />}
          >
            Analyse with this model
          </Button>
        )}
        <ModelMenu model={model} onFineTune={onFineTune} />
      </Group>
      <SimpleGrid cols={2} spacing="xl">
        <Stack gap="xs">
          {model.ready ? <Facts facts={facts} /> : job && <JobProgress job={job} title="In training" />}
          <WeakModelNote model={model} />
        </Stack>
        {job && job.losses.length > 1 && <LossPlot job={job} height={96} />}
      </SimpleGrid>
    </Paper>
  );
}

function ModelMenu({ model, onFineTune }: { model: Model; onFineTune(): void }) {
  const [renaming, setRenaming] = useState(false);
  const locked = !useMayChange()(model);
  const params = { path: { model_id: model.id } };
  return (
    <>
      <RowMenu name={model.name}>
        {model.ready && (
          <>
            <Menu.Item onClick={onFineTune}>Fine-tune</Menu.Item>
            <Menu.Item component="a" href={`/api/models/${model.id}/model.safetensors`} download>
              Download
            </Menu.Item>
          </>
        )}
        <Menu.Item disabled={locked} onClick={() => setRenaming(true)}>
          Rename
        </Menu.Item>
        <MoveToBin kind="model" id={model.id} name={model.name} disabled={locked} />
      </RowMenu>
      {renaming && (
        <FormDialog
          title="Rename the model"
          action="Save"
          onSubmit={({ name }) => client.PATCH("/api/models/{model_id}/", { params, body: { name } })}
          onClose={() => setRenaming(false)}
        >
          <TextInput name="name" label="Name" defaultValue={model.name} data-autofocus required />
        </FormDialog>
      )}
    </>
  );
}
