import { Alert, Anchor, Button, Stack, Text } from "@mantine/core";
import { useMemo } from "react";
import { useUser } from "@/app/context";
import { zoomTo } from "@/labels/actions";
import type { Editor } from "@/labels/editor";
import { settle } from "@/labels/edits";
import { RIVAL } from "@/labels/layers/paint";
import type { Shape } from "@/labels/shape";
import { useNameOf } from "@/screens/work/queue";
import { useObserved } from "@/ui/useObserved";

/** Asks about one clash at a time, until each shape has one version. */
export function Clashes({ editor }: { editor: Editor }) {
  const shapes = useObserved(editor, ({ sheet }) => sheet.shapes);
  const rivals = useMemo(() => shapes.filter(({ rival_of }) => rival_of), [shapes]);
  const user = useUser();
  const nameOf = useNameOf();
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
  const choose = (keep: string) =>
    editor.commit("Settled a clash", settle(rival, original, keep as keyof typeof choices));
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
        {Object.entries(choices).map(([keep, label]) => (
          <Button key={keep} size="xs" variant="default" onClick={() => choose(keep)}>
            {label}
          </Button>
        ))}
      </Stack>
    </Alert>
  );
}
