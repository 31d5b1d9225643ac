import { useVideo } from "@/app/context";
import type { Player } from "@/canvas/player";
import type { Editor } from "@/labels/editor";
import { Carry } from "./Carry";
import { GroundTruth } from "./GroundTruth";
import { Retrain } from "./Retrain";
import { Suggest } from "./Suggest";

export function Assist({ editor, player, onCarried }: { editor: Editor; player: Player; onCarried(): void }) {
  const moving = useVideo().frame_count > 1;
  return (
    <>
      <Retrain editor={editor} />
      {moving && (
        <>
          <Carry editor={editor} player={player} onCarried={onCarried} />
          <Suggest player={player} />
          <GroundTruth editor={editor} />
        </>
      )}
    </>
  );
}
