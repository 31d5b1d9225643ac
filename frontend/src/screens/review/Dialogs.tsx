import { Autocomplete, Modal, Text, Textarea } from "@mantine/core";
import { useState } from "react";
import { client } from "@/api/client";
import { useVideo } from "@/app/context";
import { CopyField } from "@/ui/CopyField";
import { submitOnEnter } from "@/ui/Form";
import { FormDialog } from "@/ui/FormDialog";
import { count, quantity } from "@/ui/format";
import { BulkApproval } from "./BulkApproval";
import { type Dialog, useDesk } from "./context";
import { useTally } from "./Summary";
import { KINDS } from "./state";
import type { Sampling } from "./useSampling";
import { useVerdicts } from "./useVerdicts";
import { viewLink } from "./viewLink";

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
        onKeyDown={submitOnEnter}
      />
    </FormDialog>
  );
}
