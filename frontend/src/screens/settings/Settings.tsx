import { Button, Textarea, TextInput } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { useNavigate } from "react-router";
import { api, INLINE_ERROR, ofProject } from "@/api/client";
import { useProject } from "@/app/context";
import { Card } from "@/ui/Card";
import { Form } from "@/ui/Form";
import { Page } from "@/ui/Page";
import { Members } from "./Members";

export default function Settings() {
  const project = useProject();
  const navigate = useNavigate();
  const save = api.useMutation("patch", "/api/projects/{project_id}/", {
    ...INLINE_ERROR,
    onSuccess: () => notifications.show({ message: "Saved." }),
  });
  const bin = api.useMutation("delete", "/api/projects/{project_id}/", { onSuccess: () => navigate("/") });
  return (
    <Page title="Settings" width={780}>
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
        title="Bin"
        lead="A project in the bin is closed to everyone. You can restore it from the list of projects."
      >
        <Button variant="light" color="red" w="fit-content" onClick={() => bin.mutate(ofProject(project.id))}>
          Move to the bin
        </Button>
      </Card>
    </Page>
  );
}
