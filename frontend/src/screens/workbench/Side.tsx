import { Badge, Group, Tabs, Text } from "@mantine/core";
import { useMemo, useState } from "react";
import { useNameOf } from "@/app/lists";
import type { Player } from "@/canvas/player";
import type { Stage } from "@/canvas/stage";
import type { Editor } from "@/labels/editor";
import { STATUSES } from "@/screens/work/queue";
import { useObserved } from "@/ui/useObserved";
import { Assist } from "./Assist";
import { Clashes } from "./Clashes";
import { ClassList } from "./ClassList";
import { Comments, usePinnedComments } from "./Comments";
import { HandIn } from "./HandIn";
import { History } from "./History";
import { HowToLabel } from "./HowToLabel";
import { Proposals } from "./Proposals";
import { SaveStatus } from "./SaveStatus";
import { Selection } from "./Selection";
import { useLabelledFrames } from "./useEditor";
import classes from "./Workbench.module.css";

export function Side({ editor, stage, player }: { editor: Editor; stage: Stage; player: Player }) {
  const [tab, setTab] = useState<string | null>("label");
  const frame = useObserved(editor, ({ sheet }) => sheet.frame);
  const pinning = useObserved(editor, ({ pinAt }) => pinAt !== null);
  const row = useLabelledFrames()?.find((each) => each.frame === frame);
  const status = row?.status ?? "open";
  const comments = usePinnedComments(editor, stage, tab === "comments" || Boolean(row?.open_comments));
  const open = comments.filter(({ resolved }) => !resolved).length;
  const nameOf = useNameOf();
  // During the render, so that the comment's box is visible when it takes the focus.
  if (pinning && tab !== "comments") setTab("comments");
  const choose = (value: string | null) => {
    editor.set({ pinAt: null, past: null });
    setTab(value);
  };
  // They stay mounted, for their keys and jobs, but need not render again with every frame.
  const panels = useMemo(
    () => (
      <>
        <Tabs.Panel value="label">
          <Proposals editor={editor} />
          <ClassList editor={editor} />
          <Selection editor={editor} />
          <HowToLabel editor={editor} />
        </Tabs.Panel>
        <Tabs.Panel value="assist">
          <Assist editor={editor} player={player} onCarried={() => setTab("label")} />
        </Tabs.Panel>
      </>
    ),
    [editor, player],
  );
  const mayReturn = () => {
    if (open) return true;
    setTab("comments");
    editor.use("comment");
    editor.say("First click the picture to pin a comment, so that the annotator knows what to change.");
    return false;
  };
  const tabs = {
    label: "Label",
    assist: "Assist",
    comments: open ? `Comments (${open})` : "Comments",
    history: "History",
  };
  return (
    <Tabs
      className={classes.side}
      classNames={{ panel: classes.panel, tab: classes.tab }}
      value={tab}
      onChange={choose}
    >
      <Group px="sm" h={38} gap={6} wrap="nowrap" flex="none">
        <Badge color={STATUSES[status].colour} flex="none" data-testid="frame-status">
          {STATUSES[status].label}
        </Badge>
        <Text size="xs" c="dimmed" truncate mr="auto">
          {nameOf(row?.assignee ?? null)}
        </Text>
        <Saving editor={editor} />
      </Group>
      <Tabs.List grow style={{ flexWrap: "nowrap" }}>
        {Object.entries(tabs).map(([value, label]) => (
          <Tabs.Tab key={value} value={value}>
            {label}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      <Clashes editor={editor} />
      {panels}
      <Tabs.Panel value="comments">
        {tab === "comments" && <Comments editor={editor} comments={comments} />}
      </Tabs.Panel>
      <Tabs.Panel value="history">{tab === "history" && <History editor={editor} />}</Tabs.Panel>
      <HandIn editor={editor} status={status} onReturn={mayReturn} />
    </Tabs>
  );
}

function Saving({ editor }: { editor: Editor }) {
  const outlining = useObserved(editor.outliner, ({ waiting }) => waiting.length > 0);
  const naming = useObserved(editor, ({ idsAwaited }) => idsAwaited > 0);
  return <SaveStatus busy={outlining || naming} />;
}
