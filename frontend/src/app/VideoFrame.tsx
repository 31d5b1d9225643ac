import { Divider } from "@mantine/core";
import { IconEye } from "@tabler/icons-react";
import { useParams } from "react-router";
import { api, ofVideo } from "@/api/client";
import { Loaded } from "@/ui/Loaded";
import { Activity } from "./Activity";
import { useChosenRun } from "./chosenRun";
import { useProject, useVideo, VideoContext } from "./context";
import { Frame, Tab } from "./Frame";
import { projectLink, videoLink } from "./links";
import { ProjectFrame } from "./ProjectFrame";
import { StandingMark, useSteps } from "./steps";
import { useUrlNumber } from "./url";

export function VideoFrame() {
  const project = useProject();
  const query = api.useQuery("get", "/api/videos/{video_id}/", ofVideo(Number(useParams().videoId)));
  return (
    <Loaded
      query={query}
      Around={ProjectFrame}
      gone="This footage is in the bin or was deleted. A supervisor can look for it under Settings."
    >
      {(video) => (
        <VideoContext value={video} key={video.id}>
          <Frame
            crumbs={[
              { label: project.name, to: projectLink(project.id) },
              { label: video.name, to: videoLink(video) },
            ]}
            tabs={<StepBar />}
            status={<Activity />}
          />
        </VideoContext>
      )}
    </Loaded>
  );
}

function StepBar() {
  const video = useVideo();
  const { id, missing } = useChosenRun();
  const view = {
    run: missing ? null : id,
    frame: useUrlNumber("frame")[0],
    track: useUrlNumber("track")[0],
  };
  const { steps, next } = useSteps(video);
  return (
    <>
      <Tab to={videoLink(video, "", view)} end>
        <IconEye size={16} stroke={1.7} /> View
      </Tab>
      <Divider orientation="vertical" m={6} />
      {steps.map((step) => (
        <Tab key={step.path} to={videoLink(video, step.path, view)} title={step.note}>
          <StandingMark state={step.state} next={step === next} />
          {step.label}
        </Tab>
      ))}
    </>
  );
}
