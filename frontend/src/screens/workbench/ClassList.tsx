import { ActionIcon, Button, ColorSwatch, Group, Stack, Text, UnstyledButton } from "@mantine/core";
import { useDisclosure, useSessionStorage } from "@mantine/hooks";
import { IconEye, IconEyeOff } from "@tabler/icons-react";
import { useEffect, useMemo } from "react";
import { useProject } from "@/app/context";
import { distinctColour } from "@/canvas/colours";
import { chooseLabel } from "@/labels/actions";
import type { Editor } from "@/labels/editor";
import { isOutline } from "@/labels/figure";
import { ClassDialog, useClasses } from "@/screens/labels/Classes";
import { quantity } from "@/ui/format";
import { Keys } from "@/ui/Keys";
import { Section } from "@/ui/Section";
import { useShortcuts } from "@/ui/shortcuts";
import { useObserved } from "@/ui/useObserved";
import classes from "./Workbench.module.css";

const KEYS = [..."123456789"];
const FIRST_CLASS = { name: "grain", colour: distinctColour(0) };

export function ClassList({ editor }: { editor: Editor }) {
  const known = useClasses();
  const list = known?.length ? known : [FIRST_CLASS];
  const [adding, { open, close }] = useDisclosure();
  const [chosen, setChosen] = useSessionStorage({
    key: `class-${useProject().id}`,
    defaultValue: "",
    getInitialValueInEffect: false,
  });
  const label = list.some(({ name }) => name === chosen) ? chosen : list[0].name;
  useEffect(() => editor.set({ label }), [editor, label]);
  const choose = (name: string) => {
    chooseLabel(editor, name);
    setChosen(name);
  };
  useShortcuts(
    "Classes",
    list
      .slice(0, KEYS.length)
      .map(({ name }, at) => ({ keys: [KEYS[at]], label: name, run: () => choose(name) })),
  );

  const shapes = useObserved(editor, ({ sheet, past }) => past?.shapes ?? sheet.shapes);
  const outlines = useMemo(
    () =>
      Map.groupBy(
        shapes.filter((shape) => !shape.proposal && !shape.rival_of && isOutline(shape)),
        (shape) => shape.label,
      ),
    [shapes],
  );
  const hidden = useObserved(editor, (each) => each.hiddenLabels);
  const toggle = (name: string) =>
    editor.set({
      hiddenLabels: new Set(
        hidden.has(name) ? [...hidden].filter((other) => other !== name) : [...hidden, name],
      ),
    });
  const addButton = (
    <Button size="compact-xs" variant="subtle" color="gray" onClick={open}>
      New class
    </Button>
  );
  return (
    <Section title="Classes" action={addButton}>
      <Stack gap={1} mx={-4} mah={188} style={{ overflowY: "auto" }}>
        {list.map(({ name, colour }, at) => (
          <Group key={name} gap={2} wrap="nowrap">
            <UnstyledButton
              className={classes.row}
              aria-pressed={name === label}
              onClick={() => choose(name)}
            >
              <ColorSwatch color={colour ?? ""} size={12} withShadow={false} flex="none" />
              <Text inherit truncate mr="auto">
                {name}
              </Text>
              <Text inherit c="dimmed">
                {quantity(outlines.get(name)?.length ?? 0)}
              </Text>
              {KEYS[at] && (
                <span aria-hidden>
                  <Keys keys={KEYS[at]} />
                </span>
              )}
            </UnstyledButton>
            <ActionIcon
              size="sm"
              aria-label={`Hide ${name}`}
              aria-pressed={hidden.has(name)}
              c={hidden.has(name) ? "yellow" : "dark.3"}
              onClick={() => toggle(name)}
            >
              {hidden.has(name) ? <IconEyeOff size={15} /> : <IconEye size={15} />}
            </ActionIcon>
          </Group>
        ))}
      </Stack>
      {adding && <ClassDialog onSaved={({ name }) => choose(name)} onClose={close} />}
    </Section>
  );
}
