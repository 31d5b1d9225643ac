import { Badge, Chip, ColorSwatch, Group, Loader, Stack, Table, Text, Title } from "@mantine/core";
import { useMemo } from "react";
import { api, type Schemas } from "@/api/client";
import { useProject } from "@/app/context";
import { useUrlChoice } from "@/app/url";
import { distinctColour } from "@/canvas/colours";
import { ChainsChoice, type Chart, Charts, TextTable, Warnings } from "@/screens/report/parts";
import { count, quantity, significant } from "@/ui/format";
import { ListTable } from "@/ui/ListTable";
import { Loaded } from "@/ui/Loaded";
import { Paged } from "@/ui/Paged";

type Run = Schemas["ComparedRun"];

const POLL_MS = 1500;
/** More curves than this cannot be told apart, and take long to draw. */
const PAGE_RUNS = 24;
const REASONS_LISTED = 5;
const byTags = new Intl.Collator("en", { numeric: true });

/** One chart for each quantity. The title holds the unit, so pixels never share an axis with millimetres. */
function overlaid(runs: Run[]): Chart[] {
  const charts = new Map<string, Chart>();
  for (const [colour, run] of runs.entries())
    for (const chart of run.charts) {
      const name = chart.title + chart.x_label;
      const lines = charts.get(name)?.lines ?? [];
      const label = `${colour + 1}. ${run.tags.join(", ") || run.name}`;
      charts.set(name, {
        ...chart,
        name,
        note: "",
        lines: [...lines, { ...chart.lines[0], spread: null, label, colour }],
      });
    }
  return [...charts.values()];
}

export function Comparison({ anyApproved }: { anyApproved: boolean }) {
  const [chains, setChains] = useUrlChoice(
    "chains",
    ["approved", "all"] as const,
    anyApproved ? "approved" : "all",
  );
  // A POST, since it also starts the jobs for whatever has not been measured.
  const query = api.useQuery(
    "post",
    "/api/projects/{project_id}/comparison/",
    { params: { path: { project_id: useProject().id }, query: { chains } } },
    { gcTime: 0, refetchInterval: ({ state }) => Boolean(state.data?.waiting) && POLL_MS },
  );
  return (
    <>
      <Group justify="space-between" mt="md">
        <Title order={2}>Runs side by side</Title>
        <ChainsChoice value={chains} onChange={setChains} />
      </Group>
      <Loaded query={query}>{(comparison) => <Compared comparison={comparison} />}</Loaded>
    </>
  );
}

function Compared({ comparison }: { comparison: Schemas["RunComparison"] }) {
  const tags = [...new Set(comparison.runs.flatMap((run) => run.tags))].sort(byTags.compare);
  const [tag, setTag] = useUrlChoice("tag", ["", ...tags]);
  const runs = useMemo(
    () =>
      comparison.runs
        .filter((run) => !tag || run.tags.includes(tag))
        .sort((a, b) => byTags.compare(a.tags.join(), b.tags.join())),
    [comparison, tag],
  );
  const filters = [...new Set(runs.map((run) => run.filter_caption))];
  const unlisted = comparison.left_out.length - REASONS_LISTED;
  return (
    <>
      {tags.length > 0 && (
        <Chip.Group value={tag} onChange={(value) => setTag(value as string)}>
          <Group gap={6} role="radiogroup" aria-label="Tag">
            {["", ...tags].map((each) => (
              <Chip key={each} value={each} size="xs" variant="light">
                {each || "All tags"}
              </Chip>
            ))}
          </Group>
        </Chip.Group>
      )}
      {comparison.waiting > 0 && (
        <Group gap="xs" c="dimmed" fz="sm" role="status">
          <Loader size={14} /> Measuring: {count(comparison.waiting, "result")} to go
        </Group>
      )}
      {comparison.left_out.length > 0 && (
        <Text size="sm" c="dimmed">
          Left out: {comparison.left_out.slice(0, REASONS_LISTED).join(" ")}
          {unlisted > 0 && ` And ${quantity(unlisted)} more.`}
        </Text>
      )}
      <Warnings
        warnings={
          filters.length > 1
            ? [
                "These runs were filtered differently, which changes speeds and temperatures. Give them one preset and window under Calibrate.",
              ]
            : []
        }
      />
      {runs.length > 0 && (
        <Paged list={runs} size={PAGE_RUNS}>
          {(page) => (
            <SideBySide runs={page} filter={filters.length === 1 ? filters[0] : "Filtered as in the table"} />
          )}
        </Paged>
      )}
      {comparison.errors
        .filter((pooled) => (pooled.tag ?? "") === tag)
        .map((pooled) => (
          <Stack key={JSON.stringify(pooled)} gap="sm" mt="xs">
            <Title order={2}>
              {pooled.truth}: errors of {tag ? `the videos tagged ${tag}` : "all videos"}
            </Title>
            <TextTable table={pooled.table} />
          </Stack>
        ))}
    </>
  );
}

function SideBySide({ runs, filter }: { runs: Run[]; filter: string }) {
  const charts = useMemo(() => overlaid(runs), [runs]);
  const shown = (value: number | null, unit: string) => (value === null ? "–" : significant(value, unit, 3));
  return (
    <>
      <ListTable headings={["Video", "Tags", "Chains", "D50", "Mean speed", "Temperature", "Peak", "Filter"]}>
        {runs.map((run, at) => (
          <Table.Tr key={run.run}>
            <Table.Td>
              <Group gap={8} wrap="nowrap">
                <ColorSwatch size={10} color={distinctColour(at)} withShadow={false} />
                {at + 1}. {run.name}
                {run.draft && <Badge color="gray">Draft</Badge>}
              </Group>
            </Table.Td>
            <Table.Td>{run.tags.join(", ")}</Table.Td>
            <Table.Td>{quantity(run.chains)}</Table.Td>
            <Table.Td>{shown(run.d50, run.unit)}</Table.Td>
            <Table.Td>{shown(run.means.speed, `${run.unit}/s`)}</Table.Td>
            <Table.Td>{shown(run.means.granular_temperature, `${run.unit}²/s²`)}</Table.Td>
            <Table.Td>{shown(run.peak_hz, "Hz")}</Table.Td>
            <Table.Td c="dimmed">{run.filter_caption.replace(" filter, window", "").split(",")[0]}</Table.Td>
          </Table.Tr>
        ))}
      </ListTable>
      <Charts charts={charts} filter={filter} />
    </>
  );
}
