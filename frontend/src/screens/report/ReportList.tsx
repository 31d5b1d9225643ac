import { Badge, Button, Group, Menu, Modal, Stack, Table, Text } from "@mantine/core";
import { IconDownload, IconFileText } from "@tabler/icons-react";
import { useState } from "react";
import { refresh, type Schemas } from "@/api/client";
import { useHasRole } from "@/app/context";
import { useProjectEvent } from "@/app/events";
import { JobProgress } from "@/app/JobProgress";
import { MoveToBin } from "@/app/MoveToBin";
import { EmptyState } from "@/ui/EmptyState";
import { dateTime, fileSize } from "@/ui/format";
import { ListTable } from "@/ui/ListTable";
import { Loaded } from "@/ui/Loaded";
import { RowMenu } from "@/ui/RowMenu";
import { FactTable } from "./parts";
import { REPORTS, useReports } from "./queries";
import { FORMATS } from "./ReportDialog";

type Report = Schemas["Report"];

/** The project's reports, or those that hold one of these runs. */
export function ReportList({ runs }: { runs?: number[] }) {
  useProjectEvent("report.", () => void refresh(REPORTS));
  const concerns = ({ job, sources }: Report) => {
    const held = sources.length ? sources.map(({ run }) => run) : ((job?.params.runs ?? []) as number[]);
    return !runs || held.some((run) => runs.includes(run));
  };
  return (
    <Loaded query={useReports()}>
      {(reports) =>
        reports.some(concerns) ? (
          <ListTable headings={["Report", "State", "Made", ""]}>
            {reports.filter(concerns).map((report) => (
              <Row key={report.id} report={report} />
            ))}
          </ListTable>
        ) : (
          <EmptyState icon={IconFileText} title="No reports yet">
            A supervisor makes one with “New report”: a PDF to hand on, the tables, the figures, an overlay
            video or files for a DEM model.
          </EmptyState>
        )
      }
    </Loaded>
  );
}

function Row({ report }: { report: Report }) {
  const [showing, setShowing] = useState(false);
  const mayDelete = useHasRole("supervisor") && !report.issued;
  const name = report.file_name || report.title;
  return (
    <Table.Tr>
      <Table.Td>
        <Text fw={550} style={{ overflowWrap: "anywhere" }}>
          {name}
        </Text>
        <Text size="xs" c="dimmed">
          {report.formats.map((format) => FORMATS[format][0]).join(", ")}
          {report.file_name && ` · ${fileSize(report.size_bytes)}`}
        </Text>
      </Table.Td>
      <Table.Td w={320}>
        {report.file_name ? (
          <Group gap={6}>
            <Badge color={report.issued ? "accent" : "gray"}>{report.issued ? "Issued" : "Draft"}</Badge>
            {report.outdated && <Badge color="yellow">Review or calibration changed since</Badge>}
          </Group>
        ) : (
          report.job && <JobProgress job={report.job} title="Writing" />
        )}
      </Table.Td>
      <Table.Td w={170}>
        <Text size="sm">{dateTime(report.created_at)}</Text>
        <Text size="xs" c="dimmed">
          {report.author}
        </Text>
      </Table.Td>
      <Table.Td>
        <Group gap={4} wrap="nowrap" justify="flex-end">
          {report.file_name && (
            <Button
              component="a"
              href={`/api/reports/${report.id}/file/`}
              download
              size="xs"
              variant="light"
              leftSection={<IconDownload size={14} />}
            >
              Download
            </Button>
          )}
          <RowMenu name={name}>
            <Menu.Item disabled={!report.file_name} onClick={() => setShowing(true)}>
              Where it came from
            </Menu.Item>
            <MoveToBin kind="report" id={report.id} name={name} disabled={!mayDelete} />
          </RowMenu>
        </Group>
        <Modal opened={showing} onClose={() => setShowing(false)} title={name} size="lg">
          <Stack>
            {report.sources.map(({ run, origin, setup }) => (
              <FactTable key={run} facts={{ ...origin, ...setup }} />
            ))}
            <FactTable facts={{ "SHA-256": report.sha256 }} />
          </Stack>
        </Modal>
      </Table.Td>
    </Table.Tr>
  );
}
