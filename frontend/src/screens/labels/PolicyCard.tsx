import { NumberInput, Select, Text } from "@mantine/core";
import { api, INLINE_ERROR, ofProject, refresh, type Schemas } from "@/api/client";
import { useHasRole, useProject } from "@/app/context";
import { useProjectEvent } from "@/app/events";
import { Card } from "@/ui/Card";
import { Form } from "@/ui/Form";

type Covered = Schemas["LabelPolicy"]["covered"];

const POLICY = "/api/projects/{project_id}/label-policy/";

export const COVERED: Record<Covered, string> = {
  object: "A grain like any other",
  background: "Background",
  ignore: "Neither: it is disregarded",
};

export function PolicyCard() {
  const project = ofProject(useProject().id);
  const supervises = useHasRole("supervisor");
  const policy = api.useQuery("get", POLICY, project).data;
  const save = api.useMutation("put", POLICY, INLINE_ERROR);
  useProjectEvent("policy.changed", () => void refresh(POLICY));
  return (
    <Card
      title="What counts as a grain"
      lead="The rules for training. Each dataset keeps those that it was made with."
    >
      {policy && (
        <Form
          key={JSON.stringify(policy)}
          mutation={save}
          action="Save"
          disabled={!supervises}
          onSubmit={({ covered, least }) =>
            save.mutate({ ...project, body: { covered: covered as Covered, min_diameter_px: Number(least) } })
          }
        >
          <Select
            name="covered"
            label="A grain marked as occluded is"
            defaultValue={policy.covered}
            data={Object.entries(COVERED).map(([value, label]) => ({ value, label }))}
            disabled={!supervises}
          />
          <NumberInput
            name="least"
            label="Smallest diameter (px)"
            description="Smaller grains are background. Only a supervisor can change these."
            defaultValue={policy.min_diameter_px}
            min={0}
            hideControls
            disabled={!supervises}
          />
          {save.isSuccess && (
            <Text size="sm" c="dimmed" role="status">
              Saved
            </Text>
          )}
        </Form>
      )}
    </Card>
  );
}
