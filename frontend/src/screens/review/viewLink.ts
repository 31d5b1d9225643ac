import { useEffect } from "react";
import type { Video } from "@/api/types";
import { videoLink } from "@/app/links";
import type { Viewport } from "@/canvas/viewport";
import type { Desk } from "./context";

/** A link to this run, frame, selection and part of the picture. */
export function viewLink(video: Video, { run, player, selection, stage }: Desk): string {
  const { left, top, right, bottom } = stage.view.visible;
  const box = stage.view.fitted ? null : [left, top, right, bottom].map(Math.round).join("_");
  const [track, second] = selection.ids;
  return (
    location.origin +
    videoLink(video, "review", { run: run.id, frame: player.frame, track, with: second, box })
  );
}

/** Shows the part of the picture that the address names, once the stage has its size. */
export function useLinkedView(view: Viewport): void {
  useEffect(() => {
    const [left, top, right, bottom] = (new URLSearchParams(location.search).get("box") ?? "")
      .split("_")
      .map(Number);
    if (!(right > left && bottom > top)) return;
    const show = () => {
      if (view.screen.width <= 1) return;
      unsubscribe();
      view.show({ left, top, right, bottom });
    };
    const unsubscribe = view.subscribe(show);
    show();
    return unsubscribe;
  }, [view]);
}
