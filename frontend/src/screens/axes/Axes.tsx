import { Button } from "@mantine/core";
import { Link } from "react-router";
import { api, refresh } from "@/api/client";
import type { Job } from "@/api/types";
import { useVideo } from "@/app/context";
import { isActive, useProjectEvent } from "@/app/events";
import { JobCard } from "@/app/JobCard";
import { videoLink } from "@/app/links";
import { useUrlNumber } from "@/app/url";
import { useOutbox } from "@/screens/workbench/saving";
import { Loaded, Waiting } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { useObserved } from "@/ui/useObserved";
import { Marking } from "./Marking";
import { Sessions } from "./Sessions";
import { ofSession, SESSION, withUnsent } from "./session";

export default function Axes() {
  const [id] = useUrlNumber("session");
  return id === null ? <Sessions /> : <OneSession key={id} id={id} />;
}

function OneSession({ id }: { id: number }) {
  const query = api.useQuery("get", SESSION, ofSession(id), { gcTime: 0 });
  const video = useVideo();
  const outbox = useOutbox();
  // Read beside the query, so that a mark moves from the one to the other in a single render.
  const unsent = useObserved(outbox, ({ ready, batches }) => (ready ? batches : null));
  useProjectEvent<{ job: Job }>("job.updated", ({ data: { job } }) => {
    if (job.kind === "plan_axes" && !isActive(job)) void refresh(SESSION);
  });
  if (!unsent) return <Waiting />;
  return (
    <Loaded query={query} gone="This session is in the bin or was deleted.">
      {(session) =>
        session.steps.length ? (
          <Marking session={withUnsent(session, unsent)} saving={unsent.some(({ mark }) => mark)} />
        ) : (
          <Page
            title="Ground truth for rotation"
            lead="The grains are being found in each frame, so that you can be shown them."
            width={640}
          >
            <JobCard
              job={session.job}
              stopped="This session has nothing to mark"
              actions={
                <Button component={Link} to={videoLink(video, "label")}>
                  Choose grains again
                </Button>
              }
            />
          </Page>
        )
      }
    </Loaded>
  );
}
