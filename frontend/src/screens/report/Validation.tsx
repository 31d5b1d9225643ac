import { Button, Group, Select, Stack, Text, Title } from "@mantine/core";
import { IconRulerMeasure } from "@tabler/icons-react";
import { useState } from "react";
import { Link } from "react-router";
import { api, ofVideo, refresh, type Schemas } from "@/api/client";
import type { Run } from "@/api/types";
import { useHasRole, useVideo } from "@/app/context";
import { videoLink } from "@/app/links";
import { useUrlChoice } from "@/app/url";
import { EmptyState } from "@/ui/EmptyState";
import { Loaded } from "@/ui/Loaded";
import { Computed } from "./Computed";
import { Charts, TextTable } from "./parts";
import { TURNTABLE, type Turntable, TurntableDialog } from "./TurntableDialog";

const ESTIMATORS = [
  { value: "registration", label: "Registration (GranReview's own)" },
  { value: "ellipse", label: "Ellipse centre and major axis" },
  { value: "bisecting", label: "Bisecting centroid and major axis" },
];

export function Validation({ run }: { run: Run }) {
  const video = useVideo();
  const [estimator, setEstimator] = useUrlChoice(
    "estimator",
    ESTIMATORS.map(({ value }) => value),
  );
  const [editing, setEditing] = useState(false);
  const mayEdit = useHasRole("reviewer");
  const query = api.useQuery("get", TURNTABLE, ofVideo(video.id));
  const remove = api.useMutation("delete", TURNTABLE, { onSuccess: () => refresh(TURNTABLE) });
  return (
    <Loaded query={query}>
      {({ turntable }) => (
        <>
          <Group gap="xs">
            <Select
              aria-label="Estimator"
              w={280}
              mr="auto"
              data={ESTIMATORS}
              value={estimator}
              onChange={setEstimator}
            />
            <Button variant="default" component={Link} to={videoLink(video, "axes")}>
              Mark long axes
            </Button>
            <Button variant="default" disabled={!mayEdit} onClick={() => setEditing(true)}>
              {turntable ? "Change the turntable" : "Enter a turntable's speed"}
            </Button>
            {turntable && mayEdit && (
              <Button variant="subtle" color="gray" onClick={() => remove.mutate(ofVideo(video.id))}>
                Remove it
              </Button>
            )}
          </Group>
          {editing && (
            <TurntableDialog turntable={turntable as Turntable | null} onClose={() => setEditing(false)} />
          )}
          <Computed<Schemas["Checks"]>
            url={`/api/runs/${run.id}/validation/?estimator=${estimator}`}
            inputs={turntable}
          >
            {({ checks }) =>
              checks.length ? (
                checks.map((check) => (
                  <Stack key={check.truth} gap="sm" mt="xs">
                    <Title order={2}>{check.truth}</Title>
                    <Text c="dimmed">{check.notes.join(" ")}</Text>
                    <TextTable table={check.table} />
                    <Charts charts={check.charts} filter="" />
                  </Stack>
                ))
              ) : (
                <EmptyState icon={IconRulerMeasure} title="Nothing to check against yet">
                  Mark the long axes of a few grains on a few frames, or film a turntable and enter its speed.
                  The errors of translation and rotation then appear here and in the PDF.
                </EmptyState>
              )
            }
          </Computed>
        </>
      )}
    </Loaded>
  );
}
