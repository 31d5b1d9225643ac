import { Button, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useEffect } from "react";
import { client, dataOf, ofProject } from "@/api/client";
import { useProject } from "@/app/context";
import { isActive, useJob } from "@/app/events";
import { JobProgress } from "@/app/JobProgress";
import { useModels } from "@/app/lists";
import type { Editor } from "@/labels/editor";
import { Section } from "@/ui/Section";
import { useObserved } from "@/ui/useObserved";
import { outcomeOf, propose, useAssistJobs, useLatestModel } from "./assisting";
import { useOutbox } from "./saving";

const ROUNDS_SHOWN = 3;

/** Trains on the labels as they are now, tries the new model on this frame, and lists how each round did. */
export function Retrain({ editor }: { editor: Editor }) {
  const project = useProject();
  const outbox = useOutbox();
  const models = useModels().data;
  const latest = useLatestModel();
  const frame = useObserved(editor, ({ sheet }) => sheet.frame);
  const rounds = useAssistJobs("propose").filter(({ params }) => params.frame === frame && params.model);
  const train = useMutation({
    mutationFn: async () => {
      await outbox.flushed(editor.sheet.video, editor.sheet.frame);
      return dataOf(
        client.POST("/api/projects/{project_id}/models/", { ...ofProject(project.id), body: {} }),
      );
    },
  });
  const { mutate: tryOut } = useMutation({ mutationFn: () => propose(editor, outbox, { source: "model" }) });
  const training = useJob(train.data?.job ?? models?.find(({ ready, job }) => !ready && isActive(job))?.job);
  const trained = train.data && training?.state === "done";
  useEffect(() => {
    if (trained) tryOut();
  }, [trained, tryOut]);
  return (
    <Section title="Model">
      {!isActive(training) && (
        <Button size="xs" variant="default" loading={train.isPending} onClick={() => train.mutate()}>
          {latest ? "Retrain" : "Train"}, then try it on this frame
        </Button>
      )}
      {training && training.state !== "done" && <JobProgress job={training} title="Training" />}
      {!rounds.length && !training && (
        <Text size="xs" c="dimmed">
          It learns from every labelled frame. Outline all grains there, or mark a labelled region (G).
        </Text>
      )}
      {rounds.slice(0, ROUNDS_SHOWN).map((job) =>
        job.state === "done" ? (
          <Text key={job.id} size="xs" c={job === rounds[0] ? undefined : "dimmed"}>
            <b>{models?.find(({ id }) => id === job.params.model)?.name ?? "A deleted model"}:</b>{" "}
            {outcomeOf(job)}
          </Text>
        ) : (
          <JobProgress key={job.id} job={job} title="Trying the model" />
        ),
      )}
    </Section>
  );
}
