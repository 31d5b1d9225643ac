import { Table } from "@mantine/core";
import { IconTrash } from "@tabler/icons-react";
import { api, client, ofProject, refresh } from "@/api/client";
import { useProject } from "@/app/context";
import { useProjectEvent } from "@/app/events";
import { BINNED, ofBinned } from "@/app/MoveToBin";
import { BinButtons } from "@/ui/Bin";
import { EmptyState } from "@/ui/EmptyState";
import { dateTime } from "@/ui/format";
import { ListTable } from "@/ui/ListTable";
import { Loaded } from "@/ui/Loaded";
import { SettingsPage } from "./SettingsPage";

const BIN = "/api/projects/{project_id}/bin/";

/** What each kind is called, and what erasing it does. */
const KINDS: Record<string, [string, string]> = {
  video: ["Footage", "Its labels, analyses and reviews are erased too."],
  run: ["Analysis", "Its tracks and their review are erased."],
  model: ["Model", "Analyses made with it stay."],
  dataset: ["Dataset", "The labels themselves stay."],
  comparison: ["Comparison", "The models and analyses stay."],
  report: ["Draft report", "Its file is erased."],
  simulation: ["DEM table", "Its file is erased."],
  session: ["Axis session", "Its marks stay on their frames as lines; the marker's own error is lost."],
};

export default function ProjectBin() {
  const project = useProject();
  const bin = api.useQuery("get", BIN, ofProject(project.id));
  useProjectEvent("", ({ kind }) => /\.(deleted|restored|purged)$/.test(kind) && void refresh(BIN));
  return (
    <SettingsPage part="settings/bin">
      <Loaded query={bin}>
        {(items) =>
          items.length === 0 ? (
            <EmptyState icon={IconTrash} title="The bin is empty">
              Deleted footage, analyses, models, datasets, comparisons, DEM tables, axis sessions and draft
              reports wait here until you restore them or delete them for good.
            </EmptyState>
          ) : (
            <ListTable headings={["Name", "Kind", "Deleted", ""]}>
              {items.map((item) => (
                <Table.Tr key={item.kind + item.id}>
                  <Table.Td fw={550} style={{ overflowWrap: "anywhere" }}>
                    {item.name}
                  </Table.Td>
                  <Table.Td w={120}>{KINDS[item.kind][0]}</Table.Td>
                  <Table.Td w={170} c="dimmed">
                    {dateTime(item.binned_at)}
                  </Table.Td>
                  <Table.Td>
                    <BinButtons
                      name={item.name}
                      consequence={KINDS[item.kind][1]}
                      restore={() => client.POST(BINNED, ofBinned(project.id, item))}
                      erase={() => client.DELETE(BINNED, ofBinned(project.id, item))}
                    />
                  </Table.Td>
                </Table.Tr>
              ))}
            </ListTable>
          )
        }
      </Loaded>
    </SettingsPage>
  );
}
