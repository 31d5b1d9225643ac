import { Alert, Anchor, Button, Checkbox, Stack, Text } from "@mantine/core";
import { useMemo, useState } from "react";
import { useUser } from "@/app/context";
import { useNameOf } from "@/app/lists";
import { zoomTo } from "@/labels/actions";
import type { Editor } from "@/labels/editor";
import { settle } from "@/labels/edits";
import { RIVAL } from "@/labels/layers/paint";
import { idOf, type Shape } from "@/labels/shape";
import { useObserved } from "@/ui/useObserved";

/** Asks about one clash at a time, until each shape has one version. */
export function Clashes({ editor }: { editor: Editor }) {
  const shapes = useObserved(editor, ({ sheet }) => sheet.shapes);
  const rivals = useMemo(() => shapes.filter(({ rival_of }) => rival_of), [shapes]);
  const user = useUser();
  const nameOf = useNameOf();
  const [forAll, setForAll] = useState(false);
  if (!rivals.length) return null;
  const { byId } = editor.sheet;
  const rival = byId.get(rivals[0].id) ?? rivals[0];
  const original = byId.get(rival.rival_of as string);
  const whose = ({ author }: Shape) =>
    author === user.id || author === null ? "yours" : `${nameOf(author)}'s`;
  const [first, second] = [original && whose(original), whose(rival)];
  const choices = original
    ? {
        rival: `Keep ${second} (pink${rival.label === original.label ? "" : `, ${rival.label}`})`,
        original: `Keep ${first === second ? "the other" : first}${rival.label === original.label ? "" : ` (${original.label})`}`,
        both: "Keep both",
      }
    : { rival: `Keep ${second} (pink)`, original: "Delete it" };
  const originalOf = ({ rival_of }: Shape) => byId.get(rival_of as string);
  const alike = rivals.filter(
    (each) => byId.get(each.id)?.author === rival.author && originalOf(each)?.author === original?.author,
  );
  const choose = (keep: string) => {
    const changes = (forAll ? alike : [rival]).flatMap((each) =>
      settle(each, originalOf(each), keep as keyof typeof choices),
    );
    // Two rivals of one shape would both delete it.
    editor.commit("Settled a clash", [...new Map(changes.map((change) => [idOf(change), change])).values()]);
    setForAll(false);
  };
  return (
    <Alert
      color={RIVAL}
      m="xs"
      mb={0}
      flex="none"
      title={`Two versions of one shape${rivals.length > 1 ? ` (1 of ${rivals.length})` : ""}`}
      aria-label="Clash"
    >
      <Stack gap={6}>
        <Text size="xs">
          {original
            ? "It was changed in two places at once."
            : "It was deleted while someone was changing it."}{" "}
          Nothing was lost.{" "}
          <Anchor
            component="button"
            inherit
            onClick={() => zoomTo(editor, original ? [rival, original] : [rival])}
          >
            Show it
          </Anchor>
        </Text>
        {alike.length > 1 && (
          <Checkbox
            size="xs"
            label={`The same for all ${alike.length}`}
            checked={forAll}
            onChange={() => setForAll(!forAll)}
          />
        )}
        {Object.entries(choices).map(([keep, label]) => (
          <Button key={keep} size="xs" variant="default" onClick={() => choose(keep)}>
            {label}
          </Button>
        ))}
      </Stack>
    </Alert>
  );
}
