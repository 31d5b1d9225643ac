import { Button, Group, Select, Stack, Text, Title } from "@mantine/core";
import { IconRulerMeasure } from "@tabler/icons-react";
import { type MouseEvent, useState } from "react";
import { Link } from "react-router";
import { api, client, ofVideo, refresh, type Schemas } from "@/api/client";
import type { Run } from "@/api/types";
import { useHasRole, useVideo } from "@/app/context";
import { videoLink } from "@/app/links";
import { stillUrl } from "@/app/useStage";
import { NumberField } from "@/screens/calibrate/fields";
import { EmptyState } from "@/ui/EmptyState";
import { FormDialog } from "@/ui/FormDialog";
import { Loaded } from "@/ui/Loaded";
import { Computed } from "./Computed";
import { Charts, TextTable } from "./parts";
import { useUrlChoice } from "./queries";

type Turntable = Schemas["Turntable"];

const TURNTABLE = "/api/videos/{video_id}/turntable/";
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

function TurntableDialog({ turntable, onClose }: { turntable: Turntable | null; onClose(): void }) {
  const video = useVideo();
  const [speed, setSpeed] = useState(turntable?.speed);
  const [[x, y], setCentre] = useState<(number | undefined)[]>(
    turntable?.centre_px ?? [video.width_px / 2, video.height_px / 2],
  );
  function pick({ currentTarget, clientX, clientY }: MouseEvent) {
    const { left, top, width } = currentTarget.getBoundingClientRect();
    setCentre([clientX - left, clientY - top].map((offset) => Math.round((offset * video.width_px) / width)));
  }
  async function save({ unit }: Record<string, string>) {
    const body = { speed, unit, centre_px: [x, y] } as Turntable;
    await client.PUT(TURNTABLE, { ...ofVideo(video.id), body });
    await refresh(TURNTABLE);
  }
  const reach = video.width_px / 25;
  return (
    <FormDialog title="Turntable" action="Compare" onSubmit={save} onClose={onClose}>
      <Group gap="xs" align="flex-start">
        <NumberField
          size="sm"
          required
          data-autofocus
          label="Speed"
          description="Negative if clockwise on screen."
          value={speed}
          onChange={setSpeed}
        />
        <Select
          name="unit"
          label="Unit"
          flex={1}
          defaultValue={turntable?.unit ?? "deg/s"}
          data={[{ value: "deg/s", label: "°/s" }, "rpm", "rad/min"]}
        />
      </Group>
      <Group gap="xs">
        <NumberField
          size="sm"
          required
          label="Centre x (px)"
          value={x}
          onChange={(value) => setCentre([value, y])}
        />
        <NumberField
          size="sm"
          required
          label="Centre y (px)"
          value={y}
          onChange={(value) => setCentre([x, value])}
        />
      </Group>
      <svg
        role="img"
        aria-label="Click the centre"
        viewBox={`0 0 ${video.width_px} ${video.height_px}`}
        cursor="crosshair"
        onPointerDown={pick}
      >
        <image href={stillUrl(video, 0)} width={video.width_px} height={video.height_px} />
        <path
          d={`M${x ?? 0} ${y ?? 0}m${-reach} 0h${2 * reach}m${-reach} ${-reach}v${2 * reach}`}
          stroke="#f0e442"
          strokeWidth={2}
          vectorEffect="non-scaling-stroke"
        />
      </svg>
    </FormDialog>
  );
}
