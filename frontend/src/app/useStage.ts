import { useEffect, useRef, useState } from "react";
import type { Video } from "@/api/types";
import { Player } from "@/canvas/player";
import { Stage } from "@/canvas/stage";
import { Viewport } from "@/canvas/viewport";
import { useLayer } from "@/ui/StageView";
import { useVideo } from "./context";
import { useUrlNumber } from "./url";

const URL_DELAY_MS = 200;

export const stillUrl = (video: Video, frame: number) => `/api/videos/${video.id}/frames/${frame}/still.jpg`;

function makeStage(video: Video, frame: number) {
  const proxy = video.proxy_fps ? { url: `/api/videos/${video.id}/proxy.mp4`, fps: video.proxy_fps } : null;
  const footage = {
    frameCount: video.frame_count,
    proxy: video.kind === "photo" ? null : proxy,
    stillUrl: (at: number) => stillUrl(video, at),
  };
  const view = new Viewport({ width: video.width_px, height: video.height_px });
  return { player: new Player(footage, frame), stage: new Stage(view) };
}

/** The video on a stage, for `StageView` and `Transport`. Its frame is kept in the address as `frame`. */
export function useStage(): { stage: Stage; player: Player } {
  const video = useVideo();
  const [urlFrame, setUrlFrame] = useUrlNumber("frame");
  const [{ stage, player }] = useState(() => makeStage(video, urlFrame ?? 0));
  const written = useRef(urlFrame ?? 0);
  useEffect(() => player.open(), [player]);
  useLayer(stage, player, 0);

  useEffect(() => {
    // A slow render can still bring a frame that was written earlier; going back to it would undo a step.
    const outdated = new URLSearchParams(location.search).get("frame") !== String(urlFrame);
    if (urlFrame === null || urlFrame === written.current || outdated) return;
    written.current = urlFrame;
    player.seek(urlFrame);
  }, [player, urlFrame]);

  useEffect(() => {
    let timer = 0;
    const write = () => {
      if (player.playing || player.target === written.current) return;
      written.current = player.target;
      setUrlFrame(player.target);
    };
    const unsubscribe = player.subscribe(() => {
      clearTimeout(timer);
      timer = window.setTimeout(write, URL_DELAY_MS);
    });
    return () => {
      unsubscribe();
      clearTimeout(timer);
    };
  }, [player, setUrlFrame]);
  return { stage, player };
}
