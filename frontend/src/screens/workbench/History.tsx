import { Button, Stack, Text, UnstyledButton } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { client, dataOf } from "@/api/client";
import type { Editor } from "@/labels/editor";
import type { Answer } from "@/labels/outbox";
import { newId, sameContent } from "@/labels/shape";
import { count, dateTime } from "@/ui/format";
import { useObserved } from "@/ui/useObserved";
import { ofFrame, useOutbox } from "./saving";
import { fetchLabels } from "./useEditor";
import classes from "./Workbench.module.css";

const ROWS_AT_ONCE = 40;
const REFETCH_DELAY_MS = 300;

/** Everyone's steps on this frame. Any of them can be looked at, and restored as a new step. */
export function History({ editor }: { editor: Editor }) {
  const outbox = useOutbox();
  const sheet = useObserved(editor, (each) => each.sheet);
  const past = useObserved(editor, (each) => each.past);
  const [revision] = useDebouncedValue(
    useObserved(editor, (each) => each.sheet.revision),
    REFETCH_DELAY_MS,
  );
  const [shown, setShown] = useState(ROWS_AT_ONCE);
  const { data: steps } = useQuery({
    queryKey: ["history", sheet.video, sheet.frame, revision, shown],
    queryFn: () => fetchSteps(sheet, shown),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const look = useMutation({
    mutationFn: async (at: number) => {
      const { shapes } = await fetchLabels(sheet.video, sheet.frame, at);
      if (editor.sheet !== sheet) return;
      editor.use("select");
      editor.set({ past: at === sheet.revision ? null : { revision: at, shapes } });
    },
  });
  const restore = useMutation({
    mutationFn: async (at: number) => {
      await outbox.flushed(sheet.video, sheet.frame);
      const before = sheet.byId;
      const options = { ...ofFrame(sheet), body: { revision: at, batch: newId() } };
      const answer = (await dataOf(
        client.POST("/api/videos/{video_id}/frames/{frame}/restore/", options),
      )) as Answer;
      const changes = [
        ...answer.shapes.map((after) => ({ before: before.get(after.id) ?? null, after })),
        ...answer.deleted.map((id) => ({ before: before.get(id) ?? null, after: null })),
      ];
      sheet.history.record({
        summary: `Restored revision ${at}`,
        changes: changes.filter((change) => !sameContent(change.before, change.after)),
      });
      sheet.receive(answer);
      editor.set({ past: null });
    },
  });
  if (steps?.length === 0) {
    return (
      <Text size="sm" c="dimmed" p="sm">
        Every step on this frame will be listed here, and any of them can be restored.
      </Text>
    );
  }
  return (
    <Stack gap={1} p={6}>
      {steps?.slice(0, shown).map((step) => (
        <UnstyledButton
          key={step.revision}
          className={classes.row}
          aria-pressed={step.revision === (past?.revision ?? revision)}
          onClick={() => look.mutate(step.revision)}
        >
          <Text size="xs" c="dimmed" miw={20} ta="right" flex="none">
            {step.revision}
          </Text>
          <Stack gap={0} miw={0}>
            <Text inherit truncate title={step.summary}>
              {step.summary}
            </Text>
            <Text size="xs" c="dimmed" truncate>
              {[step.author_name, dateTime(step.created_at)].filter(Boolean).join(" · ")}
            </Text>
          </Stack>
        </UnstyledButton>
      ))}
      {(steps?.[0]?.revision ?? 0) > shown && (
        <Button size="xs" variant="subtle" color="gray" onClick={() => setShown(3 * shown)}>
          Show older steps
        </Button>
      )}
      {past && (
        <Button
          size="xs"
          pos="sticky"
          bottom={6}
          loading={restore.isPending}
          onClick={() => restore.mutate(past.revision)}
        >
          Restore revision {past.revision} ({count(past.shapes.length, "shape")})
        </Button>
      )}
    </Stack>
  );
}

async function fetchSteps(place: { video: number; frame: number }, wanted: number) {
  const page = (before?: number) =>
    dataOf(
      client.GET("/api/videos/{video_id}/frames/{frame}/history/", {
        params: { ...ofFrame(place).params, query: { before } },
      }),
    );
  const steps = await page();
  while (steps.length < Math.min(wanted, steps[0]?.revision ?? 0))
    steps.push(...(await page(steps.at(-1)?.revision)));
  return steps;
}
