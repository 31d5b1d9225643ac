import { Group, Paper, SegmentedControl, SimpleGrid, Text, Title } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { useUrlChoice } from "@/app/url";
import { Card } from "@/ui/Card";
import { FieldMap, Roses } from "./maps";
import { Charts, FactTable, Warnings } from "./parts";

const GROUPINGS = { all: "All grains", class: "By class", size: "By size", layer: "By starting layer" };

export function Results({ results }: { results: Schemas["RunResults"] }) {
  const { provenance, bed, charts } = results;
  const filter = provenance.filter_caption;
  const offered = Object.entries(GROUPINGS).filter(([value]) =>
    charts.some((chart) => chart.grouping === value),
  );
  const [grouping, setGrouping] = useUrlChoice(
    "by",
    offered.map(([value]) => value),
  );
  return (
    <>
      <Warnings warnings={provenance.warnings} />
      <Paper withBorder p="lg">
        <SimpleGrid component="dl" m={0} cols={4} verticalSpacing="md">
          {Object.entries(results.headline).map(([name, value]) => (
            <div key={name}>
              <Text component="dt" size="xs" c="dimmed">
                {name}
              </Text>
              <Text component="dd" fw={550}>
                {value}
              </Text>
            </div>
          ))}
        </SimpleGrid>
      </Paper>
      {offered.length > 0 && (
        <>
          <Group justify="space-between" mt="xs">
            <Title order={2}>Motion</Title>
            <SegmentedControl
              size="xs"
              aria-label="Group"
              value={grouping}
              onChange={setGrouping}
              data={offered.map(([value, label]) => ({ value, label }))}
            />
          </Group>
          <Charts charts={charts.filter((chart) => chart.grouping === grouping)} filter={filter} />
        </>
      )}
      <Title order={2} mt="xs">
        The bed
      </Title>
      <Charts charts={charts.filter((chart) => !chart.grouping)} filter={filter}>
        <FieldMap bed={bed} filter={filter} />
        <FieldMap bed={bed} filter={filter} turning />
        <Roses bed={bed} />
      </Charts>
      <SimpleGrid cols={2}>
        <Card title="Clock, calibration and filter">
          <FactTable facts={provenance.setup} />
        </Card>
        <Card title="Review and origin">
          <FactTable facts={provenance.origin} />
        </Card>
      </SimpleGrid>
    </>
  );
}
