import { Checkbox, Table } from "@mantine/core";
import { useState } from "react";
import { client, dataOf } from "@/api/client";
import { AuditLog, PersonFilter } from "@/app/AuditLog";
import { useProject } from "@/app/context";
import { useModels, usePeople, useVideos } from "@/app/lists";
import { SettingsPage } from "./SettingsPage";
import { type Names, sentenceOf } from "./wording";

const TOLD_BY_THEIR_JOBS = ["run.changed", "report.changed", "comparison.changed"];
const STROKES = ["shapes.changed", "axes.changed"];

export default function ProjectLog() {
  const project = useProject();
  const [actor, setActor] = useState<number>();
  const [strokes, setStrokes] = useState(false);
  const [videos, models, people] = [useVideos().data, useModels().data, usePeople()];
  const names: Names = {
    video: (id) => videos?.find((video) => video.id === id)?.name ?? `video ${id}`,
    model: (id) => models?.find((model) => model.id === id)?.name ?? `model ${id}`,
    person: (id) => people.get(id) ?? `person ${id}`,
  };
  const without = [...TOLD_BY_THEIR_JOBS, ...(strokes ? [] : STROKES)].join();
  const older = (before?: number) => {
    const params = { path: { project_id: project.id }, query: { before, actor, without, by_people: true } };
    return dataOf(client.GET("/api/projects/{project_id}/events/", { params }));
  };
  const filters = (
    <>
      <Checkbox
        label="Every label edit"
        checked={strokes}
        onChange={(event) => setStrokes(event.currentTarget.checked)}
      />
      <PersonFilter value={actor} onChange={setActor} />
    </>
  );
  return (
    <SettingsPage part="settings/log" actions={filters}>
      <AuditLog
        filters={[project.id, actor, without]}
        older={older}
        headings={["What"]}
        cells={({ kind, data }) => (
          <Table.Td style={{ overflowWrap: "anywhere" }}>{sentenceOf(kind, data, names)}</Table.Td>
        )}
      />
    </SettingsPage>
  );
}
