import { Button } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect } from "react";
import { send } from "@/api/client";
import { useJob } from "@/app/events";
import { JobCard } from "@/app/JobCard";
import { Loaded } from "@/ui/Loaded";

interface State<Data> {
  data: Data | null;
  job: number | null;
}

interface Props<Data> {
  url: string;
  /** Whatever else the answer depends on. */
  inputs?: unknown;
  children(data: Data): ReactNode;
}

/** Shows what a job computes, starting that job if nobody has. */
export function Computed<Data>({ url, inputs, children }: Props<Data>) {
  const ask = async (method: string): Promise<State<Data>> => (await send(url, { method })).json();
  const query = useQuery({
    queryKey: ["computed", url, inputs],
    queryFn: () => ask("GET").then((state) => (state.data || state.job ? state : ask("POST"))),
    gcTime: 0,
  });
  const { refetch } = query;
  const again = useMutation({ mutationFn: () => ask("POST"), onSuccess: () => refetch() });
  const job = useJob(query.data?.job);
  const doneJob = job?.state === "done" && job.id;
  useEffect(() => {
    if (doneJob) void refetch();
  }, [doneJob, refetch]);
  return (
    <Loaded query={query}>
      {({ data }) =>
        data ? (
          children(data)
        ) : (
          <JobCard
            job={job}
            stopped="This was not computed"
            actions={<Button onClick={() => again.mutate()}>Try again</Button>}
          />
        )
      }
    </Loaded>
  );
}
