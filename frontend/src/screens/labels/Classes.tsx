import { Button, ColorInput, ColorSwatch, Group, Menu, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { api, client, dataOf, ofProject, refresh, type Schemas } from "@/api/client";
import { useHasRole, useProject } from "@/app/context";
import { useProjectEvent } from "@/app/events";
import { distinctColour } from "@/canvas/colours";
import { Card } from "@/ui/Card";
import { FormDialog } from "@/ui/FormDialog";
import { RowMenu } from "@/ui/RowMenu";

export type LabelClass = Schemas["LabelClass"];

const CLASSES = "/api/projects/{project_id}/classes/";
const SWATCHES = Array.from({ length: 8 }, (_, index) => distinctColour(index));

export function useClasses(): LabelClass[] | undefined {
  useProjectEvent("classes.changed", () => void refresh(CLASSES));
  return api.useQuery("get", CLASSES, ofProject(useProject().id)).data;
}

interface DialogProps {
  /** The class to change; without one, a new class is made. */
  edited?: LabelClass;
  onSaved?(saved: LabelClass): void;
  onClose(): void;
}

export function ClassDialog({ edited, onSaved, onClose }: DialogProps) {
  const project = useProject();
  const locked = !useHasRole("supervisor") && edited !== undefined;
  const save = async ({ name, colour }: Record<string, string>) => {
    const body = { name, colour: colour || undefined };
    const saved = await dataOf(
      edited
        ? client.PATCH("/api/classes/{class_id}/", { params: { path: { class_id: edited.id } }, body })
        : client.POST(CLASSES, { ...ofProject(project.id), body }),
    );
    onSaved?.(saved);
  };
  return (
    <FormDialog
      title={edited ? "Change the class" : "New class"}
      action="Save"
      onSubmit={save}
      onClose={onClose}
    >
      <TextInput
        name="name"
        label="Name"
        description={
          edited && (locked ? "Only a supervisor can rename a class." : "A new name goes to every frame.")
        }
        defaultValue={edited?.name}
        readOnly={locked}
        maxLength={200}
        data-autofocus
        required
      />
      <ColorInput
        name="colour"
        label="Colour"
        placeholder="Automatic"
        defaultValue={edited?.colour}
        swatches={SWATCHES}
        swatchesPerRow={SWATCHES.length}
        withEyeDropper={false}
        closeOnColorSwatchClick
      />
    </FormDialog>
  );
}

export function ClassesCard() {
  const classes = useClasses() ?? [];
  const [dialog, setDialog] = useState<{ edited?: LabelClass } | null>(null);
  const remove = api.useMutation("delete", "/api/classes/{class_id}/");
  return (
    <Card title="Classes" lead="The kinds of grain. Drawing or importing a new name makes its class.">
      {classes.map((each) => (
        <Group key={each.id} gap="xs" wrap="nowrap">
          <ColorSwatch color={each.colour ?? ""} size={14} />
          <Text truncate mr="auto">
            {each.name}
          </Text>
          <RowMenu name={each.name}>
            <Menu.Item onClick={() => setDialog({ edited: each })}>Change name or colour</Menu.Item>
            <Menu.Item color="red" onClick={() => remove.mutate({ params: { path: { class_id: each.id } } })}>
              Delete, if unused
            </Menu.Item>
          </RowMenu>
        </Group>
      ))}
      <Button variant="default" ml="auto" onClick={() => setDialog({})}>
        New class
      </Button>
      {dialog && <ClassDialog {...dialog} onClose={() => setDialog(null)} />}
    </Card>
  );
}
