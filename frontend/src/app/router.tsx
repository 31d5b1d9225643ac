import { Button } from "@mantine/core";
import { IconAlertTriangle, IconBug, IconMapQuestion } from "@tabler/icons-react";
import { lazy } from "react";
import { createBrowserRouter, type RouteObject, useRouteError } from "react-router";
import { whileBusy } from "@/api/busy";
import { EmptyState } from "@/ui/EmptyState";
import { BackButton } from "@/ui/Loaded";
import { OnlyFor } from "./access";
import { InProject, ProjectFrame } from "./ProjectFrame";
import { SignedIn, SiteFrame } from "./SiteFrame";
import { type Screen, screensIn } from "./screens";
import { VideoFrame } from "./VideoFrame";

const reload = <Button onClick={() => location.reload()}>Reload</Button>;

function Crashed() {
  const error = useRouteError() as Error;
  return (
    <EmptyState icon={IconBug} title="This page failed" actions={reload}>
      Reloading usually helps. The cause: {error.message}
    </EmptyState>
  );
}

function NotFetched() {
  return (
    <EmptyState icon={IconAlertTriangle} title="This screen could not be loaded" actions={reload}>
      The server does not answer, or GranReview was upgraded since this page was opened.
    </EmptyState>
  );
}

function NotFound() {
  return (
    <EmptyState icon={IconMapQuestion} title="There is no such page" actions={<BackButton />}>
      The link may be mistyped or cut short.
    </EmptyState>
  );
}

function routeOf({ path, load, tab }: Screen): RouteObject {
  const Shown = lazy(() => whileBusy(load()).catch(() => ({ default: NotFetched })));
  return {
    ...(path ? { path } : { index: true }),
    element: tab?.role ? (
      <OnlyFor role={tab.role}>
        <Shown />
      </OnlyFor>
    ) : (
      <Shown />
    ),
    ErrorBoundary: Crashed,
  };
}

const routesIn = (scope: Screen["scope"]) => screensIn(scope).map(routeOf);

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
