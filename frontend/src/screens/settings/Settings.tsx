import { Button, Textarea, TextInput } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { useNavigate } from "react-router";
import { api, INLINE_ERROR, ofProject } from "@/api/client";
import { useProject } from "@/app/context";
import { Card } from "@/ui/Card";
import { Form } from "@/ui/Form";
import { Members } from "./Members";
import { SettingsPage } from "./SettingsPage";

export default function Settings() {
  const project = useProject();
  const navigate = useNavigate();
  const save = api.useMutation("patch", "/api/projects/{project_id}/", {
    ...INLINE_ERROR,
    onSuccess: () => notifications.show({ message: "Saved." }),
  });
  const bin = api.useMutation("delete", "/api/projects/{project_id}/", { onSuccess: () => navigate("/") });
  return (
    <SettingsPage part="settings">
      <Members />
      <Card title="Project">
        <Form
          mutation={save}
          action="Save"
          onSubmit={({ name, description }) =>
            save.mutate({ ...ofProject(project.id), body: { name, description } })
          }
        >
          <TextInput name="name" label="Name" defaultValue={project.name} required />
          <Textarea name="description" label="Description" defaultValue={project.description} rows={2} />
        </Form>
      </Card>
      <Card
        title="Delete the project"
        lead="A project in the bin is closed to everyone. You can restore it from the list of projects."
      >
        <Button variant="light" color="red" w="fit-content" onClick={() => bin.mutate(ofProject(project.id))}>
          Move to the bin
        </Button>
      </Card>
    </SettingsPage>
  );
}
