import { Alert, Paper, SegmentedControl, SimpleGrid, Table, Text } from "@mantine/core";
import { type ReactNode, useMemo } from "react";
import uPlot from "uplot";
import type { Schemas } from "@/api/client";
import { distinctColour } from "@/canvas/colours";
import { ListTable } from "@/ui/ListTable";
import { Plot } from "@/ui/Plot";
import type { Chains } from "./queries";

export type Chart = Schemas["Chart"];

export function Panel({ note, children }: { note: string; children: ReactNode }) {
  return (
    <Paper withBorder p="xs" miw={0}>
      {children}
      <Text size="xs" c="dimmed" px="sm" pt={6} pb={4}>
        {note}
      </Text>
    </Paper>
  );
}

/** Lines that each have their own x values, on one shared list of them. */
function aligned({ lines }: Chart) {
  const tables = lines.map(({ x, y, spread }) => {
    const known = x.flatMap((value, at) => (value === null ? [] : [at]));
    return [x, y, spread ?? y].map((values) => known.map((at) => values[at])) as uPlot.AlignedData;
  });
  const [x, ...columns] = uPlot.join(tables);
  const curves = lines.map(({ label, look, colour, spread }, at) => ({
    label,
    look,
    colour: distinctColour(colour),
    values: columns[2 * at],
    spread: spread ? columns[2 * at + 1] : undefined,
  }));
  return { x, curves };
}

function ChartPanel({ chart, filter }: { chart: Chart; filter: string }) {
  const { x, curves } = useMemo(() => aligned(chart), [chart]);
  return (
    <Panel note={`${chart.note} ${chart.raw ? "Unfiltered" : filter}.`}>
      <Plot
        title={chart.title}
        xLabel={chart.x_label}
        x={x}
        curves={curves}
        height={200}
        logX={chart.log}
        logY={chart.log}
        withZero={!chart.log}
      />
    </Panel>
  );
}

export function Charts({
  charts,
  filter,
  children,
}: {
  charts: Chart[];
  filter: string;
  children?: ReactNode;
}) {
  return (
    <SimpleGrid cols={2}>
      {children}
      {charts.map((chart) => (
        <ChartPanel key={chart.name} chart={chart} filter={filter} />
      ))}
    </SimpleGrid>
  );
}

export function TextTable({ table }: { table: Schemas["TextTable"] }) {
  return (
    <ListTable headings={table.headings}>
      {table.rows.map(([name, ...cells]) => (
        <Table.Tr key={name}>
          <Table.Td c="dimmed">{name}</Table.Td>
          {cells.map((cell, at) => (
            <Table.Td key={table.headings[at + 1]}>{cell}</Table.Td>
          ))}
        </Table.Tr>
      ))}
    </ListTable>
  );
}

export const Warnings = ({ warnings }: { warnings: string[] }) =>
  warnings.map((warning) => (
    <Alert key={warning} color="yellow">
      {warning}
    </Alert>
  ));

export function ChainsChoice({ value, onChange }: { value: Chains; onChange(value: Chains): void }) {
  const data = [
    { value: "approved", label: "Approved chains" },
    { value: "all", label: "All chains (draft)" },
  ];
  return (
    <SegmentedControl
      aria-label="Chains"
      data={data}
      value={value}
      onChange={(chosen) => onChange(chosen as Chains)}
    />
  );
}

export function FactTable({ facts }: { facts: Record<string, string> }) {
  return (
    <Table withRowBorders={false} verticalSpacing={3} horizontalSpacing={0} fz="sm">
      <Table.Tbody>
        {Object.entries(facts).map(([name, value]) => (
          <Table.Tr key={name} style={{ verticalAlign: "top" }}>
            <Table.Td c="dimmed" w={130}>
              {name}
            </Table.Td>
            <Table.Td style={{ overflowWrap: "anywhere" }}>{value}</Table.Td>
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  );
}
