import { Alert, Anchor, Grid, NumberInput, Select } from "@mantine/core";
import { useState } from "react";
import { Link, useNavigate } from "react-router";
import { api, INLINE_ERROR, ofVideo, refresh } from "@/api/client";
import type { Model } from "@/api/types";
import { useVideo } from "@/app/context";
import { isActive } from "@/app/events";
import { videoLink } from "@/app/links";
import { useModels } from "@/app/lists";
import { useUrlNumber } from "@/app/url";
import { METHODS, type Method, TRACKERS, type Tracker } from "@/screens/models/methods";
import { Card } from "@/ui/Card";
import { Form } from "@/ui/Form";
import { quantity } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { RunList } from "./RunList";

const NO_MODEL = "none";

export default function Analyse() {
  const models = useModels();
  return (
    <Page
      title="Analyse"
      lead="Finds every grain and follows its position and rotation. You can watch while it works, or close the page."
    >
      <Card title="New analysis">
        <Loaded query={models}>
          {(list) => <StartForm models={list.filter((model) => model.ready || isActive(model.job))} />}
        </Loaded>
      </Card>
      <RunList />
    </Page>
  );
}

function StartForm({ models }: { models: Model[] }) {
  const video = useVideo();
  const navigate = useNavigate();
  const [linked] = useUrlNumber("model");
  const [chosen, setChosen] = useState(String(linked));
  const model =
    chosen === NO_MODEL ? undefined : (models.find(({ id }) => String(id) === chosen) ?? models.at(0));
  const own = METHODS[(model?.method ?? "rigid") as Method].tracker;
  const trackers = Object.entries(TRACKERS)
    .filter(([value]) => value !== "masktrack" || value === own)
    .map(([value, name]) => ({ value, label: value === own ? `${name} (the model's own)` : name }));
  const start = api.useMutation("post", "/api/videos/{video_id}/runs/", {
    ...INLINE_ERROR,
    onSuccess: async (run) => {
      await refresh("/api/projects/{project_id}/runs/");
      await navigate(videoLink(video, "", { run: run.id }));
    },
  });
  const choices = models.map(({ id, name, ready }) => ({
    value: String(id),
    label: ready ? name : `${name} (starts when its training ends)`,
  }));
  return (
    <Form
      mutation={start}
      action="Start analysis"
      onSubmit={({ grain, tracker }) =>
        start.mutate({
          ...ofVideo(video.id),
          body: {
            model: model?.id ?? null,
            grain_px: Number(grain) || undefined,
            tracker: tracker as Tracker,
          },
        })
      }
    >
      <Grid>
        <Grid.Col span={5}>
          <Select
            label="Model"
            data={[...choices, { value: NO_MODEL, label: "No model: label automatically" }]}
            value={String(model?.id ?? NO_MODEL)}
            onChange={(value) => setChosen(value ?? NO_MODEL)}
          />
        </Grid.Col>
        <Grid.Col span={3}>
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
      {!model && (
        <Alert color="yellow" title="The labels will be model-made">
          A general-purpose model (SAM) outlines a few frames, and a model is trained on those. No person
          checks them, so look over the outlines before you use the numbers. It takes several minutes longer.
          For the best result,{" "}
          <Anchor component={Link} to={videoLink(video, "label")} inherit>
            label a few frames
          </Anchor>{" "}
          and train on them.
        </Alert>
      )}
    </Form>
  );
}
