import { IconFocus2 } from "@tabler/icons-react";
import { useEffect, useState } from "react";
import { boxAround } from "@/canvas/geometry";
import type { Player } from "@/canvas/player";
import type { TrackStore } from "@/canvas/trackStore";
import type { Viewport } from "@/canvas/viewport";
import { useShortcuts } from "@/ui/shortcuts";
import { ToolButton } from "@/ui/ToolButton";

const RADII_IN_VIEW = 4;

interface Props {
  view: Viewport;
  player: Player;
  store: TrackStore;
  trackId: number | null;
}

/** Keeps the selected grain in the middle of the screen. */
export function FollowButton({ view, player, store, trackId }: Props) {
  const [following, setFollowing] = useState(false);
  useEffect(() => {
    if (!following || trackId === null) return;
    const centre = () => {
      const grain = store.grain(player.frame, trackId);
      if (grain && view.fitted) view.show(boxAround(grain, RADII_IN_VIEW * grain.shape.radiusPx));
      else if (grain) view.centreOn(grain);
    };
    centre();
    return player.subscribe(centre);
  }, [following, trackId, view, player, store]);
  const props = { label: "Follow the selected grain", disabled: trackId === null };
  const toggle = () => setFollowing(!following);
  useShortcuts("Grains", [{ ...props, keys: ["f"], run: toggle }]);
  return (
    <ToolButton {...props} keys="f" side="right" icon={IconFocus2} active={following} onClick={toggle} />
  );
}
