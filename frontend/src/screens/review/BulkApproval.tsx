import { Modal, Radio, Stack, Text } from "@mantine/core";
import { useQueries } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "@/api/client";
import { ErrorNote } from "@/ui/Form";
import { FormDialog } from "@/ui/FormDialog";
import { count, quantity } from "@/ui/format";
import { useDesk } from "./context";
import type { Sampling } from "./useSampling";

const SAMPLE_SIZES = [0, 20, 50, 150];

export function BulkApproval({ sampling, onClose }: { sampling: Sampling; onClose(): void }) {
  const { params } = useDesk().ofRun;
  const [chosen, choose] = useState(1);
  const asked = useQueries({
    queries: SAMPLE_SIZES.map((size) =>
      api.queryOptions(
        "get",
        "/api/runs/{run_id}/review/sample/",
        { params: { ...params, query: { size } } },
        { gcTime: 0 },
      ),
    ),
  });
  const samples = asked.map(({ data }) => data);
  const failure = asked.find(({ error }) => error)?.error;
  const population = samples[0]?.population.length;
  const drawn = samples[chosen];
  const submit = async () => {
    if (!drawn || population === 0) return;
    if (drawn.sample.length) sampling.begin(drawn);
    else await sampling.approve({ drawn, wrong: [] });
  };
  if (failure) {
    return (
      <Modal opened onClose={onClose} title="No sample could be drawn">
        <ErrorNote error={failure} />
      </Modal>
    );
  }
  // Nobody would read what the dialog says before it has loaded, but Enter may already be on its way.
  if (samples.includes(undefined)) return null;
  if (population === 0) {
    return (
      <FormDialog title="Nothing to approve" action="Close" onClose={onClose} onSubmit={submit}>
        <Text size="sm">Every chain has either a verdict or an open suspect.</Text>
      </FormDialog>
    );
  }
  return (
    <FormDialog
      title={`Approve ${count(population ?? 0, "chain")} without open suspects`}
      action={chosen ? "Check the sample" : "Approve"}
      onClose={onClose}
      onSubmit={submit}
    >
      <Text size="sm" c="dimmed">
        The queue can miss an error. A random sample bounds how many it missed, and the report quotes that
        bound.
      </Text>
      <Radio.Group value={String(chosen)} onChange={(value) => choose(Number(value))} aria-label="Sample">
        <Stack gap="xs">
          {samples.map((each, index) => {
            const size = each?.sample.length ?? 0;
            const bound = `If all are right, at most ${quantity(100 * (each?.upper_error_rates[0] ?? 0), "%", 1)} are wrong (95% confidence)`;
            return (
              size !== samples[index - 1]?.sample.length && (
                <Radio
                  key={size}
                  value={String(index)}
                  data-autofocus={index === chosen || undefined}
                  label={size ? `Check ${size === population ? "all " : ""}${size}` : "No sample"}
                  description={
                    size === 0
                      ? "No bound is given"
                      : size === population
                        ? "No chain is approved unseen"
                        : bound
                  }
                />
              )
            );
          })}
        </Stack>
      </Radio.Group>
    </FormDialog>
  );
}
