import { Alert, Button, Group, Stack, Tabs } from "@mantine/core";
import { IconChartLine, IconChecks } from "@tabler/icons-react";
import { useState } from "react";
import { Link } from "react-router";
import { api, ofRun, queries, type Schemas } from "@/api/client";
import type { Run } from "@/api/types";
import { FinishedRun, RunSelect } from "@/app/chosenRun";
import { useHasRole, useVideo } from "@/app/context";
import { useProjectEvent } from "@/app/events";
import { videoLink } from "@/app/links";
import { useRunsOf } from "@/app/lists";
import { useUrlChoice } from "@/app/url";
import { EmptyState } from "@/ui/EmptyState";
import { count, quantity } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { Computed } from "./Computed";
import { Dem } from "./Dem";
import { ChainsChoice } from "./parts";
import { ReportDialog } from "./ReportDialog";
import { ReportList } from "./ReportList";
import { Results } from "./Results";
import { Validation } from "./Validation";

const TABS = { results: "Results", validation: "Validation", dem: "DEM comparison", downloads: "Downloads" };

const EMPTY = {
  icon: IconChartLine,
  title: "No results yet",
  children:
    "Once this video is analysed, its curves, fields and spectrum appear here, with the reports to download.",
};

export default function VideoReport() {
  return <FinishedRun empty={EMPTY}>{(run) => <OfRun key={run.id} run={run} />}</FinishedRun>;
}

function OfRun({ run }: { run: Run }) {
  const standing = api.useQuery("get", "/api/runs/{run_id}/standing/", ofRun(run.id), { gcTime: 0 });
  const [changed, setChanged] = useState(false);
  // Not at once: a reviewer at work would have everything measured again at each click.
  useProjectEvent<{ video?: number }>("", ({ kind, data }) => {
    if (["review.changed", "video.changed"].includes(kind) && data.video === run.video) setChanged(true);
  });
  function update() {
    setChanged(false);
    void standing.refetch();
    void queries.invalidateQueries({ queryKey: ["computed"] });
  }
  return (
    <Loaded query={standing}>
      {(data) => <Sections run={run} standing={data} onUpdate={changed ? update : undefined} />}
    </Loaded>
  );
}

function Sections({
  run,
  standing,
  onUpdate,
}: {
  run: Run;
  standing: Schemas["RunStanding"];
  onUpdate?(): void;
}) {
  const video = useVideo();
  const runs = useRunsOf(video);
  const [tab, setTab] = useUrlChoice("tab", Object.keys(TABS));
  const [chains, setChains] = useUrlChoice(
    "chains",
    ["approved", "all"] as const,
    standing.approved ? "approved" : "all",
  );
  const [making, setMaking] = useState(false);
  const mayReport = useHasRole("supervisor");
  const nothing =
    !(chains === "approved" ? standing.approved : standing.chains) && ["results", "dem"].includes(tab);
  const actions = (
    <>
      <RunSelect shown={run} finishedOnly />
      <ChainsChoice value={chains} onChange={setChains} />
      {mayReport && <Button onClick={() => setMaking(true)}>New report</Button>}
    </>
  );
  return (
    <Page
      title="Report"
      lead={`${quantity(standing.approved)} of ${count(standing.chains, "chain")} approved.`}
      actions={actions}
      width={1240}
    >
      <Tabs value={tab} onChange={setTab} mt={-8}>
        <Tabs.List>
          {Object.entries(TABS).map(([value, label]) => (
            <Tabs.Tab key={value} value={value}>
              {label}
            </Tabs.Tab>
          ))}
        </Tabs.List>
        <Tabs.Panel value={tab} pt="md">
          <Stack className="page-body">
            {onUpdate && (
              <Alert color="yellow">
                <Group justify="space-between">
                  The review or the calibration has changed since this page was measured.
                  <Button size="compact-sm" variant="default" onClick={onUpdate}>
                    Update
                  </Button>
                </Group>
              </Alert>
            )}
            {nothing && <NoChains run={run} found={standing.chains > 0} />}
            {tab === "results" && !nothing && (
              <Computed<Schemas["RunResults"]> url={`/api/runs/${run.id}/results/?chains=${chains}`}>
                {(results) => <Results results={results} />}
              </Computed>
            )}
            {tab === "validation" && <Validation run={run} />}
            {tab === "dem" && !nothing && <Dem run={run} chains={chains} />}
            {tab === "downloads" && <ReportList runs={runs.map(({ id }) => id)} />}
          </Stack>
        </Tabs.Panel>
      </Tabs>
      {making && (
        <ReportDialog
          runs={[{ id: run.id, label: video.name, ready: standing.approved > 0 }]}
          chains={chains}
          onMade={() => setTab("downloads")}
          onClose={() => setMaking(false)}
        />
      )}
    </Page>
  );
}

function NoChains({ run, found }: { run: Run; found: boolean }) {
  const video = useVideo();
  const action = (
    <Button
      component={Link}
      to={found ? videoLink(video, "review", { run: run.id }) : videoLink(video, "analyse")}
    >
      {found ? "Review" : "Analyse again"}
    </Button>
  );
  return (
    <EmptyState
      icon={found ? IconChecks : IconChartLine}
      title={found ? "No chain is approved yet" : "Nothing to measure"}
      actions={action}
    >
      {found
        ? "Review the chains first, or look at all of them as a draft."
        : "This analysis has no tracks. Label a frame of this video and train again, or give the grains' diameter."}
    </EmptyState>
  );
}
