import { Accordion, Alert, Button, Group, Stack, Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData } from "@tanstack/react-query";
import { type ComponentType, useEffect, useMemo, useRef, useState } from "react";
import { api, INLINE_ERROR, ofVideo, refresh, type Schemas } from "@/api/client";
import { useHasRole, useVideo } from "@/app/context";
import { useJob } from "@/app/events";
import { JobProgress } from "@/app/JobProgress";
import { NextStepButton } from "@/app/steps";
import { useStage } from "@/app/useStage";
import { ErrorNote } from "@/ui/Form";
import { significant } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import { StageView, useLayer } from "@/ui/StageView";
import { Transport } from "@/ui/Transport";
import { Hint, Workspace } from "@/ui/Workspace";
import { ClockFields } from "./Clock";
import { FilterFields } from "./Filter";
import type { Editing } from "./fields";
import { AxesFields, RigFields, ScaleFields } from "./Geometry";
import { LeaveGuard } from "./LeaveGuard";
import { LensFields } from "./Lens";
import { gridLayer } from "./markLayer";
import { type Draft, PREVIEW, unfinished } from "./marks";
import { RangeFields } from "./Range";
import { Transfer } from "./Transfer";
import { useMarking } from "./useMarking";

const SAVED = "/api/videos/{video_id}/calibration/";
/** `fact` is the line of the preview that sums the section up. */
const SECTIONS: { title: string; fact: string; Fields: ComponentType<Editing>; forPhotos?: boolean }[] = [
  { title: "Clock", fact: "Capture rate", Fields: ClockFields },
  { title: "Scale", fact: "Scale", Fields: ScaleFields, forPhotos: true },
  { title: "Lens", fact: "Lens", Fields: LensFields, forPhotos: true },
  { title: "Origin and axes", fact: "Origin", Fields: AxesFields, forPhotos: true },
  { title: "Range and region", fact: "Frames", Fields: RangeFields, forPhotos: true },
  { title: "Reference frame", fact: "Reference frame", Fields: RigFields },
  { title: "Filter", fact: "Filter", Fields: FilterFields },
];

export default function Calibrate() {
  const saved = api.useQuery("get", SAVED, ofVideo(useVideo().id), { gcTime: 0 });
  return <Loaded query={saved}>{(data) => <Editor saved={data as Schemas["SavedCalibration"]} />}</Loaded>;
}

function Editor({ saved }: { saved: Schemas["SavedCalibration"] }) {
  const video = useVideo();
  const { stage, player } = useStage();
  const [edited, setEdited] = useState<Draft | null>(null);
  const draft = edited ?? (saved.calibration as Draft);
  const { tool, prompt, place } = useMarking(stage, draft, setEdited);
  const [settled] = useDebouncedValue(draft, 250);
  const toDo = unfinished(draft);
  const checked = api.useQuery(
    "post",
    PREVIEW,
    { ...ofVideo(video.id), body: settled },
    { enabled: !unfinished(settled), placeholderData: keepPreviousData },
  );
  const lastGood = useRef(checked.data);
  lastGood.current = checked.data ?? lastGood.current;
  const preview = lastGood.current;
  const grid = toDo || checked.error ? undefined : preview?.grid_px;
  useLayer(
    stage,
    useMemo(() => (grid ? gridLayer(grid) : null), [grid]),
  );
  const save = api.useMutation("put", SAVED, {
    ...INLINE_ERROR,
    onSuccess: () => refresh(SAVED).then(() => setEdited(null)),
  });
  const followed = useJob(saved.rig_job)?.state === "done";
  useEffect(() => void (followed && refresh(SAVED)), [followed]);
  const mayEdit = useHasRole("reviewer");
  const editing: Editing = {
    draft,
    change: (changes) => setEdited({ ...draft, ...changes }),
    place,
    preview,
    player,
  };

  const side = (
    <>
      <Accordion multiple defaultValue={["Clock", "Scale"]} flex={1} style={{ overflowY: "auto" }}>
        {SECTIONS.filter(({ forPhotos }) => forPhotos || video.kind !== "photo").map(
          ({ title, fact, Fields }) => (
            <Accordion.Item key={title} value={title} style={{ borderBottom: "var(--line)" }}>
              <Accordion.Control px="sm" styles={{ label: { paddingBlock: 8 } }}>
                <Group gap="sm" wrap="nowrap" justify="space-between" pr={6}>
                  <Text size="sm" fw={600} flex="none">
                    {title}
                  </Text>
                  <Text size="xs" c="dimmed" truncate title={preview?.facts[fact]}>
                    {preview && (preview.facts[fact]?.split(/[:;]/)[0] ?? "None")}
                  </Text>
                </Group>
              </Accordion.Control>
              <Accordion.Panel styles={{ content: { padding: "2px 12px 12px" } }}>
                <Stack gap={8}>
                  <Fields {...editing} />
                </Stack>
              </Accordion.Panel>
            </Accordion.Item>
          ),
        )}
      </Accordion>
      <Stack gap={8} p="sm" style={{ borderTop: "var(--line)" }}>
        {preview?.warnings.map((warning) => (
          <Alert key={warning} color="yellow">
            {warning}
          </Alert>
        ))}
        <ErrorNote error={edited && !toDo && (checked.error ?? save.error)} />
        {saved.rig_job && <JobProgress job={saved.rig_job} title="Following the reference frame" />}
        <Text size="xs" c="dimmed" role="status">
          {!mayEdit && "Only a reviewer or supervisor can save a calibration."}
          {mayEdit &&
            edited &&
            (toDo ?? "Saving measures again without tracking; approvals must then be renewed.")}
          {mayEdit &&
            !edited &&
            (saved.revision ? `Saved as revision ${saved.revision}.` : "Nothing is saved yet.")}
          {!edited && Boolean(grid?.length) && ` The grid is ${significant(preview?.grid_step ?? 0, "mm")}.`}
        </Text>
        <Group gap={6} wrap="nowrap">
          <Transfer onLoad={setEdited} />
          {edited || saved.rig_job ? (
            <>
              <Button
                size="xs"
                variant="default"
                ml="auto"
                disabled={!edited}
                onClick={() => setEdited(null)}
              >
                Discard
              </Button>
              <Button
                size="xs"
                disabled={!mayEdit || Boolean(toDo)}
                loading={save.isPending}
                onClick={() =>
                  save.mutate({
                    ...ofVideo(video.id),
                    body: { calibration: draft, revision: saved.revision },
                  })
                }
              >
                Save
              </Button>
            </>
          ) : (
            saved.revision > 0 && <NextStepButton video={video} ml="auto" />
          )}
        </Group>
      </Stack>
    </>
  );
  return (
    <Workspace side={side} sideWidth={350} below={video.frame_count > 1 && <Transport player={player} />}>
      <StageView stage={stage} player={player} tool={tool} />
      {prompt && <Hint>{prompt}</Hint>}
      {edited && mayEdit && !save.isPending && <LeaveGuard />}
    </Workspace>
  );
}
