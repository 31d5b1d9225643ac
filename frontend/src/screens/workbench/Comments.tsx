import { Badge, Checkbox, Group, Paper, Stack, Text, Textarea, UnstyledButton } from "@mantine/core";
import { useEffect, useMemo, useRef } from "react";
import { api, INLINE_ERROR, refresh, type Schemas } from "@/api/client";
import { useProjectEvent } from "@/app/events";
import type { Point } from "@/canvas/geometry";
import type { Stage } from "@/canvas/stage";
import type { Editor } from "@/labels/editor";
import { pinLayer } from "@/labels/layers/pinLayer";
import { Form, submitOnEnter } from "@/ui/Form";
import { dateTime } from "@/ui/format";
import { KeyButton } from "@/ui/KeyButton";
import { useLayer } from "@/ui/StageView";
import { useObserved } from "@/ui/useObserved";
import { ofFrame } from "./saving";

type Comment = Schemas["FrameComment"];

const COMMENTS = "/api/videos/{video_id}/frames/{frame}/comments/";
const NONE: Comment[] = [];
const LOOK_SCALE = 3;

/** The frame's comments, with a pin on the picture for each open one. `wanted` spares a request a frame. */
export function usePinnedComments(editor: Editor, stage: Stage, wanted: boolean): Comment[] {
  const sheet = useObserved(editor, (each) => each.sheet);
  const pinAt = useObserved(editor, (each) => each.pinAt);
  const comments = api.useQuery("get", COMMENTS, ofFrame(sheet), { enabled: wanted }).data ?? NONE;
  useProjectEvent("comment.changed", () => void refresh(COMMENTS));
  const layer = useMemo(() => {
    const pins = comments.flatMap(({ x_px, y_px, resolved }, at) =>
      resolved || !wanted ? [] : { x: x_px, y: y_px, text: String(at + 1) },
    );
    if (pinAt) pins.push({ ...pinAt, text: "+" });
    return pins.length ? pinLayer(pins) : null;
  }, [comments, pinAt, wanted]);
  useLayer(stage, layer, 3);
  return comments;
}

export function Comments({ editor, comments }: { editor: Editor; comments: Comment[] }) {
  const pinAt = useObserved(editor, (each) => each.pinAt);
  const resolve = api.useMutation("patch", "/api/comments/{comment_id}/");
  const look = ({ x_px, y_px }: Comment) =>
    editor.view.centreOn({ x: x_px, y: y_px }, Math.max(editor.view.scale, LOOK_SCALE));
  return (
    <Stack gap="xs" p="sm">
      {pinAt ? (
        <NewComment editor={editor} at={pinAt} />
      ) : (
        <KeyButton keys="n" onClick={() => editor.use("comment")}>
          Pin a comment
        </KeyButton>
      )}
      {!comments.length && !pinAt && (
        <Text size="sm" c="dimmed">
          A comment is pinned to a place in the picture. A reviewer pins at least one before returning a
          frame.
        </Text>
      )}
      {comments.map((comment, at) => (
        <Paper
          key={comment.id}
          component="article"
          withBorder
          p="xs"
          radius="md"
          opacity={comment.resolved ? 0.55 : 1}
        >
          <UnstyledButton w="100%" title="Show the place" onClick={() => look(comment)}>
            <Group gap={6} wrap="nowrap">
              <Badge
                circle
                variant="filled"
                color={comment.resolved ? "gray" : "yellow.6"}
                radius="xl"
                flex="none"
              >
                {at + 1}
              </Badge>
              <Text size="xs" c="dimmed" truncate>
                {comment.author_name} · {dateTime(comment.created_at)}
              </Text>
            </Group>
            <Text size="sm" my={6} style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
              {comment.text}
            </Text>
          </UnstyledButton>
          <Checkbox
            size="xs"
            label="Resolved"
            checked={comment.resolved}
            onChange={() =>
              resolve.mutate({
                params: { path: { comment_id: comment.id } },
                body: { resolved: !comment.resolved },
              })
            }
          />
        </Paper>
      ))}
    </Stack>
  );
}

function NewComment({ editor, at }: { editor: Editor; at: Point }) {
  const close = () => editor.set({ pinAt: null });
  const box = useRef<HTMLTextAreaElement>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: moving the pin takes the focus away each time.
  useEffect(() => box.current?.focus(), [at]);
  const post = api.useMutation("post", COMMENTS, { ...INLINE_ERROR, onSuccess: close });
  return (
    <Form
      mutation={post}
      action="Pin"
      onCancel={close}
      onSubmit={({ text }) =>
        post.mutate({ ...ofFrame(editor.sheet), body: { x_px: at.x, y_px: at.y, text } })
      }
    >
      <Textarea
        name="text"
        aria-label="Comment"
        placeholder="What should change here?"
        rows={3}
        maxLength={2000}
        ref={box}
        required
        onKeyDown={(event) => (event.key === "Escape" ? close() : submitOnEnter(event))}
      />
    </Form>
  );
}
