import { Alert, Anchor } from "@mantine/core";
import { Link, useNavigate } from "react-router";
import { api, INLINE_ERROR, ofVideo, refresh } from "@/api/client";
import type { Model } from "@/api/types";
import { useVideo } from "@/app/context";
import { videoLink } from "@/app/links";
import { useModels } from "@/app/lists";
import { useUrlNumber } from "@/app/url";
import { Card } from "@/ui/Card";
import { Form } from "@/ui/Form";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { useAnalysisFields } from "./AnalysisFields";
import { RunList } from "./RunList";

export default function Analyse() {
  const models = useModels();
  return (
    <Page
      title="Analyse"
      lead="Finds every grain and follows its position and rotation. You can watch while it works, or close the page."
    >
      <Card title="New analysis">
        <Loaded query={models}>{(list) => <StartForm models={list} />}</Loaded>
      </Card>
      <RunList />
    </Page>
  );
}

function StartForm({ models }: { models: Model[] }) {
  const video = useVideo();
  const navigate = useNavigate();
  const [linked] = useUrlNumber("model");
  const { model, fields, bodyOf } = useAnalysisFields(models, linked);
  const start = api.useMutation("post", "/api/videos/{video_id}/runs/", {
    ...INLINE_ERROR,
    onSuccess: async (run) => {
      await refresh("/api/projects/{project_id}/runs/");
      await navigate(videoLink(video, "", { run: run.id }), { state: { justStarted: true } });
    },
  });
  return (
    <Form
      mutation={start}
      action="Start analysis"
      onSubmit={(values) => start.mutate({ ...ofVideo(video.id), body: bodyOf(values) })}
    >
      {fields}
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
