import { Checkbox, Input, ScrollArea, SimpleGrid, Stack } from "@mantine/core";
import { useState } from "react";
import { client, ofProject, refresh, type Schemas } from "@/api/client";
import { useProject } from "@/app/context";
import { FormDialog } from "@/ui/FormDialog";
import { quantity } from "@/ui/format";
import { Paged } from "@/ui/Paged";
import { ChainsChoice } from "./parts";
import { type Chains, REPORTS } from "./queries";

const PAGE_ROWS = 50;

type Format = Schemas["Report"]["formats"][number];

export const FORMATS: Record<Format, [name: string, purpose: string]> = {
  pdf: ["PDF", "Plots, method and approvals"],
  xlsx: ["Excel", "Every row, for a spreadsheet"],
  csv: ["CSV", "For pandas and trackpy"],
  parquet: ["Parquet", "The same, faster to load"],
  figures: ["Figures", "Each plot as SVG and PNG"],
  dem: ["DEM files", "Initial state, outlines, VTK"],
  overlay: ["Overlay video", "Outlines and ids on the footage"],
  montage: ["Montage", "Six frames in one picture"],
};

interface Props {
  /** With more than one, the person picks among them. */
  runs: { id: number; label: string; ready: boolean }[];
  chains: Chains;
  onClose(): void;
  onMade?(): void;
}

export function ReportDialog({ runs, onClose, onMade, ...given }: Props) {
  const project = useProject();
  const [chains, setChains] = useState(given.chains);
  const [formats, setFormats] = useState(["pdf"]);
  const [unticked, setUnticked] = useState<number[]>([]);
  const usable = runs
    .filter(({ ready }) => ready || chains === "all" || runs.length === 1)
    .map(({ id }) => id);
  const picked = usable.filter((id) => !unticked.includes(id));
  async function make() {
    if (!formats.length || !picked.length) throw new Error("Choose at least one video and one kind of file.");
    await client.POST(REPORTS, {
      ...ofProject(project.id),
      body: { runs: picked, chains, formats: formats as Format[] },
    });
    await refresh(REPORTS);
    onMade?.();
  }
  const consequence =
    chains === "approved"
      ? "It is issued: kept unchanged, with the revisions that it came from."
      : "Unless all are approved, it says “draft” on every page and in its name.";
  return (
    <FormDialog
      title="New report"
      action={chains === "approved" ? "Issue the report" : "Make the draft"}
      onSubmit={make}
      onClose={onClose}
    >
      <Input.Wrapper description={consequence}>
        <Stack mb={6}>
          <ChainsChoice value={chains} onChange={setChains} />
        </Stack>
      </Input.Wrapper>
      {runs.length > 1 && (
        <Checkbox
          label={`Videos: ${quantity(picked.length)} of ${quantity(runs.length)}`}
          fw={500}
          mb={-8}
          checked={picked.length > 0}
          indeterminate={picked.length > 0 && picked.length < usable.length}
          onChange={() => setUnticked(picked.length < usable.length ? [] : usable)}
        />
      )}
      {runs.length > 1 && (
        <Checkbox.Group
          aria-label="Videos"
          pl="lg"
          value={picked.map(String)}
          onChange={(ticked) => setUnticked(usable.filter((id) => !ticked.includes(`${id}`)))}
        >
          <ScrollArea.Autosize mah={150} type="auto">
            <Stack gap={6} py={4}>
              <Paged list={runs} size={PAGE_ROWS}>
                {(page) =>
                  page.map(({ id, label }) => (
                    <Checkbox key={id} value={`${id}`} label={label} disabled={!usable.includes(id)} />
                  ))
                }
              </Paged>
            </Stack>
          </ScrollArea.Autosize>
        </Checkbox.Group>
      )}
      <Checkbox.Group label="Files" value={formats} onChange={setFormats}>
        <SimpleGrid cols={2} spacing="xs" verticalSpacing="xs" mt={4}>
          {Object.entries(FORMATS).map(([value, [name, purpose]]) => (
            <Checkbox
              key={value}
              value={value}
              label={name}
              description={purpose}
              styles={{ description: { marginTop: 0 } }}
            />
          ))}
        </SimpleGrid>
      </Checkbox.Group>
    </FormDialog>
  );
}
