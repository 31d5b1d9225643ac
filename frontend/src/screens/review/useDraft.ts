import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { client, dataOf, showError } from "@/api/client";
import { useObserved } from "@/ui/useObserved";
import { useDesk } from "./context";
import { type Draft, editOf, type Kind, nextScope, RULES } from "./draft";
import { useRested } from "./useRested";

/** The edit being set up by hand, and the server's account of what it would change. */
export function useDraft() {
  const { player, selection, queue, overview, ofRun, send, settled, run } = useDesk();
  const [draft, setDraft] = useState<Draft | null>(null);
  const [label, setLabel] = useState<string>();
  const shownFrame = useObserved(player, (each) => (draft?.scope === "range" ? each.target : 0));
  const edit = draft && editOf(draft, shownFrame);
  const body = draft && edit && { revision: draft.revision, edit };
  const asked = useRested(JSON.stringify(body)) && body !== null && draft?.kind !== "add";
  const preview = useQuery({
    queryKey: ["edit preview", run.id, body],
    queryFn: () =>
      dataOf(
        client.POST("/api/runs/{run_id}/review/preview/", {
          ...ofRun,
          body: body as NonNullable<typeof body>,
        }),
      ),
    enabled: asked,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const change = (changes: Partial<Draft>) => setDraft((now) => now && { ...now, ...changes });

  /** Its key again goes through its ranges. */
  const begin = (kind: Kind) => {
    if (draft?.kind === kind) return change({ scope: nextScope(draft) });
    // While the moment loops, the frame on screen is chance; the suspect's own is meant.
    const frame =
      player.playing && queue.current ? Math.min(queue.current.after, player.lastFrame) : player.target;
    player.seek(frame);
    const tracks = RULES[kind].needs ? selection.ids : [];
    const scope = RULES[kind].scopes?.[0] ?? "onward";
    setDraft({ kind, tracks, frame, scope, revision: overview.revision, angleDeg: 0, outline: null });
    // A quick reviewer's previous step may still be on its way, and is no clash.
    void settled().then((revision) => change({ revision }));
  };

  const apply = async () => {
    if (!draft || !body) return;
    setDraft(null);
    try {
      if (draft.kind !== "add")
        await send(() => client.POST("/api/runs/{run_id}/review/edits/", { ...ofRun, body }));
      else
        await client.POST("/api/runs/{run_id}/review/follow/", {
          ...ofRun,
          body: { ...body, grain_label: label },
        });
    } catch (error) {
      showError(error);
    }
  };
  const fresh = body !== null && !preview.isError && (!preview.isPlaceholderData || draft?.scope === "range");
  return {
    draft,
    ready: body !== null,
    preview: fresh && draft?.kind !== "add" ? preview.data : undefined,
    refusal: asked ? preview.error?.message : undefined,
    cancel: () => setDraft(null),
    ...{ begin, change, apply, label, setLabel },
  };
}

export type Drafting = ReturnType<typeof useDraft>;
