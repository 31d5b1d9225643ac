import { Alert, Checkbox, Divider, Group, Modal, Paper, ScrollArea, Stack, Text } from "@mantine/core";
import { useState } from "react";
import { api, INLINE_ERROR, ofProject, refresh } from "@/api/client";
import type { Model, Video } from "@/api/types";
import { useProject } from "@/app/context";
import { isAbandoned, useModels, useRuns } from "@/app/lists";
import { Form } from "@/ui/Form";
import { count, quantity } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import { Paged } from "@/ui/Paged";
import { useAnalysisFields } from "./AnalysisFields";

const PAGE_ROWS = 50;
const RUNS = "/api/projects/{project_id}/runs/";

interface Props {
  videos: Video[];
  onClose(): void;
}

export function BatchDialog(props: Props) {
  return (
    <Modal opened onClose={props.onClose} title="Analyse in one batch" size={840}>
      <Loaded query={useModels()}>{(models) => <BatchForm {...props} models={models} />}</Loaded>
    </Modal>
  );
}

function BatchForm({ videos, models, onClose }: Props & { models: Model[] }) {
  const project = useProject();
  const { model, fields, bodyOf } = useAnalysisFields(models);
  const runs = useRuns().data?.filter((run) => !isAbandoned(run)) ?? [];
  const covered = new Set(runs.filter((run) => !model || run.model === model.id).map((run) => run.video));
  // Only what the user has changed, so that the rest follows the choice of model.
  const [ticks, setTicks] = useState<Record<number, boolean>>({});
  const isTicked = ({ id, kind }: Video) => ticks[id] ?? (kind !== "photo" && !covered.has(id));
  const chosen = videos.filter(isTicked).map(({ id }) => id);
  const start = api.useMutation("post", RUNS, {
    ...INLINE_ERROR,
    onSuccess: () => refresh(RUNS).then(onClose),
  });
  return (
    <Form
      mutation={start}
      action={`Start ${count(chosen.length, "analysis", "analyses")}`}
      disabled={chosen.length === 0}
      onCancel={onClose}
      onSubmit={(values) =>
        start.mutate({ ...ofProject(project.id), body: { ...bodyOf(values), videos: chosen } })
      }
    >
      {fields}
      {!model && (
        <Alert color="yellow">
          Each video gets a model of its own from model-made labels, which takes minutes and makes the videos
          harder to compare. It is better to train one model first.
        </Alert>
      )}
      <Paper withBorder radius="md">
        <Checkbox
          p="sm"
          label={`All ${quantity(videos.length)}`}
          checked={chosen.length === videos.length}
          indeterminate={chosen.length > 0 && chosen.length < videos.length}
          onChange={() =>
            setTicks(Object.fromEntries(videos.map(({ id }) => [id, chosen.length < videos.length])))
          }
        />
        <Divider color="dark.5" />
        <ScrollArea.Autosize mah={model ? 280 : 210} type="auto">
          <Stack gap="xs" p="sm">
            <Paged list={videos} size={PAGE_ROWS}>
              {(page) =>
                page.map((video) => (
                  <Group key={video.id} justify="space-between" wrap="nowrap">
                    <Checkbox
                      label={video.name}
                      checked={isTicked(video)}
                      onChange={() => setTicks({ ...ticks, [video.id]: !isTicked(video) })}
                    />
                    <Text size="xs" c="dimmed" flex="none" pr="xs">
                      {covered.has(video.id) && `Has an analysis${model ? " by this model" : ""} · `}
                      {count(video.frame_count, "frame")}
                    </Text>
                  </Group>
                ))
              }
            </Paged>
          </Stack>
        </ScrollArea.Autosize>
      </Paper>
    </Form>
  );
}
