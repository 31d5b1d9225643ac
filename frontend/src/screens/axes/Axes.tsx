import { api, refresh } from "@/api/client";
import type { Job } from "@/api/types";
import { isActive, useProjectEvent } from "@/app/events";
import { JobProgress } from "@/app/JobProgress";
import { useUrlNumber } from "@/app/url";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { Marking } from "./Marking";
import { Sessions } from "./Sessions";
import { ofSession, SESSION } from "./session";

export default function Axes() {
  const [id] = useUrlNumber("session");
  return id === null ? <Sessions /> : <OneSession key={id} id={id} />;
}

function OneSession({ id }: { id: number }) {
  const query = api.useQuery("get", SESSION, ofSession(id), { gcTime: 0 });
  useProjectEvent<{ job: Job }>("job.updated", ({ data: { job } }) => {
    if (job.kind === "plan_axes" && !isActive(job)) void refresh(SESSION);
  });
  return (
    <Loaded query={query}>
      {(session) =>
        session.steps.length ? (
          <Marking session={session} />
        ) : (
          <Page
            title="Ground truth for rotation"
            lead="The grains are being found in each frame, so that you can be shown them."
            width={640}
          >
            {session.job && <JobProgress job={session.job} />}
          </Page>
        )
      }
    </Loaded>
  );
}
