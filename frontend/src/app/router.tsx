import { Button } from "@mantine/core";
import { IconBug, IconMapQuestion } from "@tabler/icons-react";
import { lazy } from "react";
import { createBrowserRouter, Link, type RouteObject, useRouteError } from "react-router";
import { whileBusy } from "@/api/busy";
import { EmptyState } from "@/ui/EmptyState";
import { InProject, ProjectFrame } from "./ProjectFrame";
import { SignedIn, SiteFrame } from "./SiteFrame";
import { type Screen, screensIn } from "./screens";
import { VideoFrame } from "./VideoFrame";

function Crashed() {
  const error = useRouteError() as Error;
  return (
    <EmptyState
      icon={IconBug}
      title="This page failed"
      actions={<Button onClick={() => location.reload()}>Reload</Button>}
    >
      Reloading usually helps, above all after GranReview was upgraded. The cause: {error.message}
    </EmptyState>
  );
}

function NotFound() {
  const home = (
    <Button component={Link} to="/">
      All projects
    </Button>
  );
  return (
    <EmptyState icon={IconMapQuestion} title="There is no such page" actions={home}>
      The link may be mistyped or cut short.
    </EmptyState>
  );
}

const routesIn = (scope: Screen["scope"]): RouteObject[] =>
  screensIn(scope).map(({ path, load }) => ({
    ...(path ? { path } : { index: true }),
    Component: lazy(() => whileBusy(load())),
    ErrorBoundary: Crashed,
  }));

export const router = createBrowserRouter([
  ...routesIn("public"),
  {
    Component: SignedIn,
    ErrorBoundary: Crashed,
    children: [
      { Component: SiteFrame, children: [...routesIn("site"), { path: "*", Component: NotFound }] },
      {
        path: "projects/:projectId",
        Component: InProject,
        children: [
          { Component: ProjectFrame, children: routesIn("project") },
          { path: "videos/:videoId", Component: VideoFrame, children: routesIn("video") },
        ],
      },
    ],
  },
]);
