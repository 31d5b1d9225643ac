import { Autocomplete, Modal, Radio, Stack, Text, Textarea } from "@mantine/core";
import { useQueries } from "@tanstack/react-query";
import { useState } from "react";
import { api, client } from "@/api/client";
import { useVideo } from "@/app/context";
import { CopyField } from "@/ui/CopyField";
import { FormDialog } from "@/ui/FormDialog";
import { count, quantity } from "@/ui/format";
import { type Dialog, useDesk } from "./context";
import { useTally } from "./Summary";
import { KINDS } from "./state";
import type { Sampling } from "./useSampling";
import { useVerdicts } from "./useVerdicts";
import { viewLink } from "./viewLink";

const SAMPLE_SIZES = [0, 20, 50, 150];
const USUAL_REASONS = ["Changes grain", "Not a grain", "Outline is wrong", "Rotation is wrong", "Too short"];

type Props = { onClose(): void };

export function Dialogs({ dialog, sampling }: { dialog: Dialog; sampling: Sampling }) {
  const { openDialog } = useDesk();
  if (!dialog) return null;
  const onClose = () => openDialog(null);
  if (dialog === "bulk") return <BulkApproval sampling={sampling} onClose={onClose} />;
  const Shown = { reject: Reject, approve: ApproveAnyway, "sign-off": SignOff, link: Link, comment: Comment }[
    dialog
  ];
  return <Shown onClose={onClose} />;
}

const named = (tracks: number[]) =>
  tracks.length === 1 ? `track ${tracks[0]}` : count(tracks.length, "track");

function Reject({ onClose }: Props) {
  const { tracks, judge } = useVerdicts();
  const { overview, queue } = useDesk();
  const given = overview.tracks.flatMap(({ verdict }) => verdict?.reason || []);
  return (
    <FormDialog
      title={`Reject ${named(tracks)}`}
      action="Reject"
      danger
      onClose={onClose}
      onSubmit={({ reason }) => judge({ state: "rejected", reason })}
    >
      <Autocomplete
        name="reason"
        label="Reason"
        description="Reports leave rejected chains out, and count them by reason."
        data={[...new Set([...given, ...USUAL_REASONS])]}
        defaultValue={queue.current && KINDS[queue.current.kind]}
        openOnFocus={false}
        onFocus={(event) => event.currentTarget.select()}
        maxLength={300}
        required
        data-autofocus
      />
    </FormDialog>
  );
}

function ApproveAnyway({ onClose }: Props) {
  const { tracks, suspected, judge } = useVerdicts();
  return (
    <FormDialog
      title={`Approve ${named(tracks)}?`}
      action="Approve anyway"
      onClose={onClose}
      onSubmit={() => judge({ state: "approved", despite_suspects: true })}
    >
      <Text size="sm">
        There are open suspects in {named(suspected)}. Approving closes them, and the log says so.
      </Text>
    </FormDialog>
  );
}

function BulkApproval({ sampling, onClose }: Props & { sampling: Sampling }) {
  const { params } = useDesk().ofRun;
  const [chosen, choose] = useState(1);
  const samples = useQueries({
    queries: SAMPLE_SIZES.map((size) =>
      api.queryOptions(
        "get",
        "/api/runs/{run_id}/review/sample/",
        { params: { ...params, query: { size } } },
        { gcTime: 0 },
      ),
    ),
  }).map(({ data }) => data);
  const population = samples[0]?.population.length;
  const drawn = samples[chosen];
  const submit = async () => {
    if (!drawn || population === 0) return;
    if (drawn.sample.length) sampling.begin(drawn);
    else await sampling.approve({ drawn, wrong: [] });
  };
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
                  description={size ? bound : "No bound is given"}
                />
              )
            );
          })}
        </Stack>
      </Radio.Group>
    </FormDialog>
  );
}

function SignOff({ onClose }: Props) {
  const { overview, ofRun, send } = useDesk();
  const [body] = useState({
    revision: overview.revision,
    calibration_revision: overview.calibration_revision,
  });
  const { approved, rejected, attention, unreviewed } = useTally();
  const submit = () => send(() => client.POST("/api/runs/{run_id}/review/sign-off/", { ...ofRun, body }));
  return (
    <FormDialog title="Sign this run off?" action="Sign off" onClose={onClose} onSubmit={submit}>
      <Text size="sm">
        {quantity(approved)} approved and {quantity(rejected)} rejected. Nobody can change it until a
        supervisor reopens it.
      </Text>
      {attention + unreviewed > 0 && (
        <Text size="sm" c="yellow">
          {count(attention + unreviewed, "chain")} without a verdict will stay out of reports.
        </Text>
      )}
    </FormDialog>
  );
}

function Link({ onClose }: Props) {
  const [video, desk] = [useVideo(), useDesk()];
  const [link] = useState(() => viewLink(video, desk));
  return (
    <Modal opened onClose={onClose} title="Link to this view">
      <CopyField label="The run, frame, selection and zoom" value={link} />
    </Modal>
  );
}

function Comment({ onClose }: Props) {
  const { player, selection, ofRun } = useDesk();
  const [[track, frame]] = useState([selection.ids[0], player.frame]);
  const submit = ({ text }: Record<string, string>) =>
    client.POST("/api/runs/{run_id}/review/notes/", { ...ofRun, body: { track, frame, text } });
  return (
    <FormDialog
      title={`Comment on track ${track} in frame ${frame}`}
      action="Comment"
      onClose={onClose}
      onSubmit={submit}
    >
      <Textarea
        name="text"
        aria-label="Comment"
        maxLength={2000}
        rows={3}
        required
        data-autofocus
        onKeyDown={(event) => {
          if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
          event.preventDefault();
          event.currentTarget.form?.requestSubmit();
        }}
      />
    </FormDialog>
  );
}
