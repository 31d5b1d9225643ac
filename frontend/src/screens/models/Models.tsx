import { Button } from "@mantine/core";
import { IconPlus, IconTopologyStar3, IconUpload } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { use, useState } from "react";
import { Link } from "react-router";
import { send } from "@/api/client";
import type { Model } from "@/api/types";
import { useProject, VideoContext } from "@/app/context";
import { projectLink, videoLink } from "@/app/links";
import { useModels, useVideos } from "@/app/lists";
import { EmptyState } from "@/ui/EmptyState";
import { count } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { UploadButton } from "@/ui/UploadButton";
import { ModelCard } from "./ModelCard";
import { TrainDialog } from "./TrainDialog";

/** The project's models. Within a video, each also offers to analyse it. */
export default function Models() {
  const project = useProject();
  const video = use(VideoContext);
  const models = useModels();
  const labelled = useVideos().data?.reduce((sum, each) => sum + each.labelled_frames, 0);
  const [training, setTraining] = useState<{ startFrom?: Model } | null>(null);
  const upload = useMutation({
    mutationFn: ([file]: File[]) => {
      const body = new FormData();
      body.set("file", file);
      return send(`/api/projects/${project.id}/models/upload/`, { method: "POST", body });
    },
  });
  const train = (
    <Button leftSection={<IconPlus size={16} />} disabled={!labelled} onClick={() => setTraining({})}>
      Train a model
    </Button>
  );
  const actions = (
    <>
      <UploadButton
        upload={upload}
        label="Model file"
        accept=".safetensors"
        variant="default"
        leftSection={<IconUpload size={16} />}
      >
        Upload a model
      </UploadButton>
      {Boolean(models.data?.length) && train}
    </>
  );
  const label = (
    <Button component={Link} to={video ? videoLink(video, "label") : projectLink(project.id)}>
      {video ? "Label frames" : "Go to the footage"}
    </Button>
  );
  return (
    <Page
      title="Models"
      lead="A model finds grains. One serves all videos of the same material and lighting."
      actions={actions}
    >
      <Loaded query={models}>
        {(list) =>
          list.length > 0 ? (
            list.map((model) => (
              <ModelCard key={model.id} model={model} onFineTune={() => setTraining({ startFrom: model })} />
            ))
          ) : (
            <EmptyState
              icon={IconTopologyStar3}
              title="No model yet"
              actions={labelled === 0 ? label : train}
            >
              {labelled
                ? `The project has ${count(labelled, "labelled frame")} to learn from. Training takes a few minutes.`
                : "A model learns from labelled frames. One to five frames with every grain outlined are enough to start."}
            </EmptyState>
          )
        }
      </Loaded>
      {training && <TrainDialog {...training} labelled={labelled ?? 0} onClose={() => setTraining(null)} />}
    </Page>
  );
}
