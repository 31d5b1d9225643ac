import { type ReactNode, useEffect, useState } from "react";
import { Outlet, useParams } from "react-router";
import { api, FAILED, ofProject, queries, refresh, refreshAbout, type Topic } from "@/api/client";
import { ProjectFeed } from "@/api/projectFeed";
import type { paths } from "@/api/schema";
import type { Job, Project } from "@/api/types";
import { Loaded } from "@/ui/Loaded";
import { useObserved } from "@/ui/useObserved";
import { Activity } from "./Activity";
import { useTabs } from "./access";
import { FeedContext, ProjectContext, useFeed, useProject } from "./context";
import { isActive, useProjectEvent } from "./events";
import { Frame, Tab } from "./Frame";
import { projectLink } from "./links";
import { SiteFrame } from "./SiteFrame";

const VIDEOS = ["/api/projects/{project_id}/videos/", "/api/videos/{video_id}/"] as const;
const MODELS = "/api/projects/{project_id}/models/";
const CURVES = "/api/runs/{run_id}/tracks/{track_id}/";
const RUNS = "/api/projects/{project_id}/runs/";
const REVIEWS = "/api/projects/{project_id}/reviews/";

/** What each family of events makes stale. */
const STALE_AFTER: Record<string, readonly (keyof paths)[]> = {
  project: ["/api/projects/{project_id}/"],
  member: ["/api/projects/{project_id}/", "/api/projects/{project_id}/members/"],
  video: [...VIDEOS, RUNS, CURVES],
  labels: VIDEOS,
  model: [MODELS, RUNS],
  run: [RUNS, CURVES, REVIEWS],
  review: [CURVES, REVIEWS],
};

/** The lists that show a job of each kind, and so go stale when it ends. */
const STALE_AFTER_JOB: Record<string, readonly (keyof paths)[]> = { train: [MODELS], analyse: [RUNS] };

export function InProject() {
  const id = Number(useParams().projectId);
  // Not kept between visits: the feed starts from its `last_event`.
  const project = api.useQuery("get", "/api/projects/{project_id}/", ofProject(id), { gcTime: 0 });
  return (
    <Loaded
      query={project}
      Around={SiteFrame}
      gone="The project is in the bin or was deleted, or you are not a member. Its supervisor can add you."
    >
      {(data) => <Connected key={data.id} project={data} />}
    </Loaded>
  );
}

function Connected({ project }: { project: Project }) {
  const [feed] = useState(() => new ProjectFeed(project.id, project.last_event));
  return (
    <ProjectContext value={project}>
      <FeedContext value={feed}>
        <KeepFresh />
        <Outlet />
      </FeedContext>
    </ProjectContext>
  );
}

function KeepFresh() {
  const feed = useFeed();
  const signedIn = Boolean(
    api.useQuery("get", "/api/session/", undefined, { refetchOnMount: false }).data?.user,
  );
  const state = useObserved(feed, (each) => each.state);
  useEffect(() => (signedIn ? feed.open() : undefined), [feed, signedIn]);
  useEffect(() => {
    if (state === "refused") void refresh("/api/session/", "/api/projects/{project_id}/");
    if (state === "open") void queries.refetchQueries(FAILED);
  }, [state]);
  useProjectEvent<Topic & { job: Job }>("", ({ kind, data }) => {
    if (kind !== "job.updated") void refreshAbout(data, ...(STALE_AFTER[kind.split(".")[0]] ?? []));
    else if (!isActive(data.job))
      void refreshAbout(data.job.params as Topic, ...(STALE_AFTER_JOB[data.job.kind] ?? []));
  });
  return null;
}

export function ProjectFrame({ children }: { children?: ReactNode }) {
  const project = useProject();
  const tabs = useTabs("project");
  return (
    <Frame
      crumbs={[
        { label: "Projects", to: "/" },
        { label: project.name, to: projectLink(project.id) },
      ]}
      tabs={tabs.map(({ label, path }) => (
        <Tab key={path} to={projectLink(project.id, path)} end={!path}>
          {label}
        </Tab>
      ))}
      status={<Activity />}
    >
      {children}
    </Frame>
  );
}
