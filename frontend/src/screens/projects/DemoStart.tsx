import { Navigate } from "react-router";
import { useProject } from "@/app/context";
import { useJob } from "@/app/events";
import { JobCard } from "@/app/JobCard";
import { projectLink, videoLink } from "@/app/links";
import { useUrlNumber } from "@/app/url";
import { Page } from "@/ui/Page";
import { DemoButton } from "./DemoOffer";

/** Waits for the demo's clip, then hands over to the viewer, which shows the training and the analysis. */
export default function DemoStart() {
  const project = useProject();
  const [jobId] = useUrlNumber("job");
  const job = useJob(jobId);
  if (jobId === null) return <Navigate to={projectLink(project.id)} replace />;
  if (job?.state === "done") {
    return <Navigate to={videoLink({ id: job.result.video as number, project: project.id })} replace />;
  }
  return (
    <Page
      title="Preparing the demo"
      lead="First comes a simulated clip with labelled frames. Training and analysis follow by themselves."
      width={640}
    >
      <JobCard job={job} stopped="The demo was not prepared" actions={<DemoButton />} />
    </Page>
  );
}
