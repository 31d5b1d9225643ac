import { useVideo } from "@/app/context";
import { useStage } from "@/app/useStage";
import { useFreshFrames } from "@/screens/work/queue";
import { Workspace } from "@/ui/Workspace";
import { FrameBar, PhotoBar } from "./FrameBar";
import { LevelsButton } from "./LevelsButton";
import { LoadAhead } from "./LoadAhead";
import { Picture } from "./Picture";
import { Side } from "./Side";
import { Toolbar } from "./Toolbar";
import { ToolHint } from "./ToolHint";
import { useEditingKeys } from "./useEditingKeys";
import { useEditor } from "./useEditor";

export default function Workbench() {
  const { frame_count } = useVideo();
  const { stage, player } = useStage();
  const { editor, sheets } = useEditor(stage, player);
  useEditingKeys(editor);
  useFreshFrames();
  const tools = (
    <Toolbar editor={editor}>
      <LevelsButton stage={stage} player={player} editor={editor} />
    </Toolbar>
  );
  const below = (
    <>
      <ToolHint editor={editor}>{frame_count === 1 && <PhotoBar />}</ToolHint>
      {frame_count > 1 && <FrameBar player={player} />}
    </>
  );
  return (
    <Workspace
      tools={tools}
      side={<Side editor={editor} stage={stage} player={player} />}
      sideWidth={290}
      below={below}
    >
      <LoadAhead editor={editor} sheets={sheets} player={player} />
      <Picture editor={editor} stage={stage} player={player} />
    </Workspace>
  );
}
