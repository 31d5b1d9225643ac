import { Anchor, Group, Text } from "@mantine/core";
import { api, type Schemas } from "@/api/client";
import { useHasRole } from "@/app/context";
import { dateTime } from "@/ui/format";
import { KeyButton } from "@/ui/KeyButton";
import { useDesk } from "./context";
import classes from "./Review.module.css";
import { NOTES } from "./useReview";

const NONE: Schemas["Note"][] = [];

export const useNotes = () => api.useQuery("get", NOTES, useDesk().ofRun).data ?? NONE;

export function Notes() {
  const { selection, queue, player, openDialog } = useDesk();
  const notes = useNotes();
  const reviewer = useHasRole("reviewer");
  const resolve = api.useMutation("put", "/api/review-notes/{note_id}/");
  const go = (track: number | null, frame: number) => {
    queue.leave();
    if (track === null) player.seek(frame);
    else selection.show(track, frame);
  };
  return (
    <div className={classes.list}>
      <Group px="sm" py={6} gap="xs" wrap="nowrap" justify="space-between">
        <Text size="xs" c="dimmed">
          A comment is pinned to a grain and a frame.
        </Text>
        <KeyButton
          keys="c"
          flex="none"
          disabled={selection.ids.length === 0}
          onClick={() => openDialog("comment")}
        >
          Comment
        </KeyButton>
      </Group>
      {notes.map(({ id, track, frame, text, author, created_at, resolved }) => (
        <div key={id} className={classes.entry} style={{ opacity: resolved ? 0.55 : 1 }}>
          <Text size="xs" style={{ whiteSpace: "pre-wrap" }}>
            <Anchor component="button" inherit mr={6} onClick={() => go(track, frame)}>
              {track === null ? `Frame ${frame}` : `Track ${track}, frame ${frame}`}
            </Anchor>
            {text}
          </Text>
          <Group gap="xs" fz={11} c="dimmed" justify="space-between" wrap="nowrap">
            {author} · {dateTime(created_at)}
            {reviewer && (
              <Anchor
                component="button"
                inherit
                onClick={() =>
                  resolve.mutate({ params: { path: { note_id: id } }, body: { resolved: !resolved } })
                }
              >
                {resolved ? "Reopen" : "Resolve"}
              </Anchor>
            )}
          </Group>
        </div>
      ))}
    </div>
  );
}
