import { useLocalStorage } from "@mantine/hooks";
import { useEffect, useState } from "react";
import { client, dataOf } from "@/api/client";
import type { Editor } from "@/labels/editor";
import { middleOf } from "@/labels/figure";
import { useObserved } from "@/ui/useObserved";
import { ofFrame } from "./saving";

/** Encoding takes the server seconds, so frames that are only stepped past are left alone. */
const REST_MS = { inHand: 150, likely: 1200 };
const POLL_MS = 400;
const READY = { preparing: false, problem: null as string | null };

/** Has the frame encoded ahead of the first click: at once with the tool in hand, soon for someone who uses it. */
export function useSam(editor: Editor): typeof READY {
  const sheet = useObserved(editor, (each) => each.sheet);
  const levels = useObserved(editor, (each) => each.levels);
  const inHand = useObserved(editor, ({ tool }) => tool === "outline");
  const [usesIt, setUsesIt] = useLocalStorage({ key: "uses-click-to-outline", defaultValue: false });
  // What SAM has not proposed will be clicked next, so the time spent checking its proposals is used.
  const likely = useObserved(editor, ({ sheet }) => usesIt || sheet.shapes.at(-1)?.origin === "sam");
  const [state, setState] = useState(READY);
  useEffect(() => {
    if (inHand) setUsesIt(true);
  }, [inHand, setUsesIt]);
  useEffect(() => {
    if (!inHand && !likely) return;
    let [wanted, timer] = [true, 0];
    const prepare = async () => {
      const { x, y } = middleOf(editor.view.visible);
      const options = { ...ofFrame(sheet), body: { near: [x, y], levels } };
      // Without an answer, the click itself will say what is wrong.
      const answer = await dataOf(
        client.POST("/api/videos/{video_id}/frames/{frame}/assist/prepare/", options),
      ).catch(() => null);
      if (!wanted) return;
      const problem = answer?.state === "unavailable" ? `${answer.detail} Meanwhile, P draws by hand.` : null;
      const preparing = answer?.encoded === false && !problem;
      setState({ preparing, problem });
      if (inHand && answer?.encoded === false) rest(problem ? 10 * POLL_MS : POLL_MS);
    };
    const rest = (ms = inHand ? REST_MS.inHand : REST_MS.likely) => {
      clearTimeout(timer);
      timer = window.setTimeout(prepare, ms);
    };
    rest();
    // A large picture is encoded in tiles, nearest first.
    const unsubscribe = editor.view.subscribe(() => rest());
    return () => {
      wanted = false;
      clearTimeout(timer);
      unsubscribe();
    };
  }, [editor, sheet, levels, inHand, likely]);
  return inHand ? state : READY;
}
