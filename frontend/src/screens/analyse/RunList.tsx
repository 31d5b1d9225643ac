import { Badge, Button, Group, Menu, Table } from "@mantine/core";
import { Link } from "react-router";
import type { Run } from "@/api/types";
import { useHasRole, useMayChange, useVideo } from "@/app/context";
import { JobProgress } from "@/app/JobProgress";
import { measurementsLink, videoLink } from "@/app/links";
import { useRunsOf } from "@/app/lists";
import { MoveToBin } from "@/app/MoveToBin";
import { count, dateTime } from "@/ui/format";
import { ListTable } from "@/ui/ListTable";
import { RowMenu } from "@/ui/RowMenu";

export function RunList() {
  const runs = useRunsOf(useVideo());
  if (runs.length === 0) return null;
  return (
    <ListTable headings={["Analysis", "Started", "Model", "Method", "Result", ""]}>
      {runs.map((run) => (
        <RunRow key={run.id} run={run} />
      ))}
    </ListTable>
  );
}

function RunRow({ run }: { run: Run }) {
  const video = useVideo();
  const [supervises, mayChange] = [useHasRole("supervisor"), useMayChange()];
  const mayBin = run.finished ? supervises : mayChange(run);
  return (
    <Table.Tr>
      <Table.Td>{run.id}</Table.Td>
      <Table.Td>{dateTime(run.created_at)}</Table.Td>
      <Table.Td>
        {run.model_name || "Automatic"}{" "}
        {run.model_made_labels && <Badge color="yellow">Model-made labels</Badge>}
      </Table.Td>
      <Table.Td>{run.method}</Table.Td>
      <Table.Td w="30%">
        {run.finished
          ? count(run.track_count ?? 0, "track")
          : run.job && <JobProgress job={run.job} title="Analysing" />}
      </Table.Td>
      <Table.Td>
        <Group gap={6} wrap="nowrap">
          <Button component={Link} to={videoLink(video, "", { run: run.id })} size="xs" variant="default">
            View
          </Button>
          <RowMenu name={`the analysis of ${dateTime(run.created_at)}`}>
            {run.finished && (
              <Menu.Item component="a" href={measurementsLink(run)} download>
                Download CSV
              </Menu.Item>
            )}
            <MoveToBin kind="run" id={run.id} name={`Analysis ${run.id}`} disabled={!mayBin} />
          </RowMenu>
        </Group>
      </Table.Td>
    </Table.Tr>
  );
}
