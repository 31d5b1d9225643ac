import { Anchor, Button, Group, Text } from "@mantine/core";
import { keepPreviousData } from "@tanstack/react-query";
import { useState } from "react";
import { api, client, showError } from "@/api/client";
import { dateTime } from "@/ui/format";
import { useDesk } from "./context";
import classes from "./Review.module.css";
import { LOG } from "./useReview";

const PAGE = 50;

export function useLog(limit = 0) {
  const { params } = useDesk().ofRun;
  const options = { placeholderData: keepPreviousData, gcTime: 0 };
  return api.useQuery("get", LOG, { params: { ...params, query: { limit } } }, options).data;
}

/** Who did what, and when. Any step can be undone as long as nothing later rests on it. */
export function Log() {
  const { selection, queue, rows, editable, send, ofRun } = useDesk();
  const [limit, setLimit] = useState(PAGE);
  const entries = useLog(limit)?.entries;
  const revert = (way: "undo" | "redo", target: number) =>
    send(({ revision }) =>
      client.POST(`/api/runs/{run_id}/review/${way}/`, { ...ofRun, body: { revision, target } }),
    ).catch(showError);
  const go = (track: number, frame: number | null) => {
    queue.leave();
    selection.show(track, frame);
  };
  if (entries?.length === 0) {
    return (
      <Text size="sm" c="dimmed" m="auto">
        Nothing has been changed yet.
      </Text>
    );
  }
  return (
    <div className={classes.list}>
      {entries?.map(({ revision, summary, actor, created_at, track, frame, undoable, undone }) => (
        <div key={revision} className={classes.entry}>
          <Text size="xs" td={undone ? "line-through" : undefined} c={undone ? "dimmed" : undefined}>
            {summary}
          </Text>
          <Group gap="xs" fz={11} c="dimmed" wrap="nowrap">
            <Text inherit truncate mr="auto">
              {revision} · {actor} · {dateTime(created_at)}
            </Text>
            {track !== null && rows.has(track) && (
              <Anchor component="button" inherit onClick={() => go(track, frame)}>
                Show
              </Anchor>
            )}
            {undoable && editable && (
              <Anchor component="button" inherit onClick={() => revert(undone ? "redo" : "undo", revision)}>
                {undone ? "Redo" : "Undo"}
              </Anchor>
            )}
          </Group>
        </div>
      ))}
      {entries?.length === limit && (
        <Button size="xs" variant="subtle" fullWidth onClick={() => setLimit(4 * limit)}>
          Earlier
        </Button>
      )}
    </div>
  );
}
