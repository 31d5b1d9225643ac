import { Divider } from "@mantine/core";
import { useCallbackRef } from "@mantine/hooks";
import {
  type Icon,
  IconAnchor,
  IconArrowBackUp,
  IconArrowBigRightLines,
  IconArrowForwardUp,
  IconArrowMerge,
  IconArrowsCross,
  IconArrowsSplit,
  IconCirclePlus,
  IconLasso,
  IconLineDotted,
  IconRotate,
  IconScissors,
  IconTrash,
} from "@tabler/icons-react";
import { memo } from "react";
import { client, showError } from "@/api/client";
import { FollowButton } from "@/screens/viewer/FollowButton";
import { OverlayTools } from "@/screens/viewer/OverlayTools";
import { useShortcuts } from "@/ui/shortcuts";
import { ToolButton } from "@/ui/ToolButton";
import { useDesk } from "./context";
import { fits, type Kind, RULES } from "./draft";
import { useLog } from "./Log";
import classes from "./Review.module.css";
import type { Drafting } from "./useDraft";

const ICONS: [Kind, Icon][] = [
  ["swap", IconArrowsCross],
  ["merge", IconArrowMerge],
  ["split", IconArrowsSplit],
  ["reassign", IconArrowBigRightLines],
  ["trim", IconScissors],
  ["delete", IconTrash],
  ["bridge", IconLineDotted],
  ["turn", IconRotate],
  ["reanchor", IconAnchor],
  ["outline", IconLasso],
  ["add", IconCirclePlus],
];

const NEEDS = {
  1: "Select one track first: click its grain.",
  2: "Select two tracks first: click one grain, then Shift+click the other, in any frame.",
  some: "Select a track first: click its grain.",
};

/** Tooltips are slow to render, and the desk renders at every key. */
const EditButtons = memo((props: { active?: Kind; disabled: boolean; begin(kind: Kind): void }) =>
  ICONS.map(([kind, icon]) => (
    <ToolButton
      key={kind}
      label={RULES[kind].label}
      keys={RULES[kind].keys}
      icon={icon}
      side="right"
      active={props.active === kind}
      disabled={props.disabled}
      onClick={() => props.begin(kind)}
    />
  )),
);
const Overlays = memo(OverlayTools);

export function Tools({ drafting }: { drafting: Drafting }) {
  const { stage, player, store, layer, selection, editable, send, ofRun } = useDesk();
  const log = useLog();
  const begin = useCallbackRef((kind: Kind) => {
    const rule = RULES[kind];
    if (rule.needs && !fits(rule, selection.ids.length)) showError(new Error(NEEDS[rule.needs]));
    else drafting.begin(kind);
  });
  const revert = (way: "undo" | "redo") => () => {
    drafting.cancel();
    const path = `/api/runs/{run_id}/review/${way}/` as const;
    send(({ revision }) => client.POST(path, { ...ofRun, body: { revision } })).catch(showError);
  };
  useShortcuts("Edit", [
    ...ICONS.map(([kind]) => ({
      ...RULES[kind],
      keys: [RULES[kind].keys],
      run: () => begin(kind),
      disabled: !editable,
    })),
    { keys: ["Ctrl+z"], label: "Undo your last step", run: revert("undo"), disabled: !editable },
    { keys: ["Ctrl+Shift+z", "Ctrl+y"], label: "Redo", run: revert("redo"), disabled: !editable },
  ]);
  const history = [
    { way: "undo", label: "Undo", keys: "Ctrl+z", icon: IconArrowBackUp },
    { way: "redo", label: "Redo", keys: "Ctrl+Shift+z", icon: IconArrowForwardUp },
  ] as const;
  return (
    <div className={classes.tools}>
      <EditButtons active={drafting.draft?.kind} disabled={!editable} begin={begin} />
      <Divider my={4} color="dark.5" />
      {history.map(({ way, label, ...button }) => (
        <ToolButton
          key={way}
          {...button}
          label={log?.[way] ? `${label}: ${log[way]}` : label}
          side="right"
          disabled={!editable || !log?.[way]}
          onClick={revert(way)}
        />
      ))}
      <Divider my={4} color="dark.5" />
      <Overlays layer={layer} />
      <FollowButton view={stage.view} player={player} store={store} trackId={selection.ids[0] ?? null} />
    </div>
  );
}
