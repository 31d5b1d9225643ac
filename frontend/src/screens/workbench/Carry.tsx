import { Button, Group, NumberInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { client } from "@/api/client";
import type { Player } from "@/canvas/player";
import type { Editor } from "@/labels/editor";
import { count } from "@/ui/format";
import { Section } from "@/ui/Section";
import { useObserved } from "@/ui/useObserved";
import { ofFrame, useOutbox } from "./saving";
import { useLabelledFrames } from "./useEditor";

const USUAL_STEP = 10;

export function Carry({ editor, player, onCarried }: { editor: Editor; player: Player; onCarried(): void }) {
  const outbox = useOutbox();
  const sheet = useObserved(editor, (each) => each.sheet);
  // A drawing tool leaves its last shape selected, which is no wish to carry only that one.
  const chosen = useObserved(editor, (each) => (each.tool === "select" ? each.selectedOutlines.length : 0));
  const [typed, setTyped] = useState<number | string>("");
  const waiting = useLabelledFrames()?.find(({ frame, shape_count }) => frame > sheet.frame && !shape_count);
  const usual =
    waiting?.frame ??
    (sheet.frame === player.lastFrame
      ? Math.max(sheet.frame - USUAL_STEP, 0)
      : Math.min(sheet.frame + USUAL_STEP, player.lastFrame));
  const carry = useMutation({
    mutationFn: async () => {
      const body = {
        to_frame: typed === "" ? usual : Number(typed),
        shapes: chosen ? editor.selectedOutlines.map(({ id }) => id) : null,
      };
      await outbox.flushed(sheet.video, sheet.frame);
      await client.POST("/api/videos/{video_id}/frames/{frame}/assist/carry/", { ...ofFrame(sheet), body });
      player.seek(body.to_frame);
      setTyped("");
      onCarried();
    },
  });
  return (
    <Section title="Carry labels">
      <Group gap={6} wrap="nowrap">
        <Button
          size="xs"
          variant="default"
          flex={1}
          px={6}
          loading={carry.isPending}
          onClick={() => carry.mutate()}
        >
          Carry {chosen ? count(chosen, "grain") : "all"} to frame
        </Button>
        <NumberInput
          aria-label="Frame to carry to"
          size="xs"
          w={72}
          min={0}
          max={player.lastFrame}
          allowDecimal={false}
          hideControls
          placeholder={String(usual)}
          value={typed}
          onChange={setTyped}
          onKeyDown={({ key }) => key === "Enter" && carry.mutate()}
        />
      </Group>
    </Section>
  );
}
