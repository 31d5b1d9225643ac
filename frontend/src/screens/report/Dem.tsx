import { Button, FileButton, Group, Select, SimpleGrid, Text, TextInput } from "@mantine/core";
import { IconCube } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, client, dataOf, ofRun, refresh, type Schemas } from "@/api/client";
import type { Run } from "@/api/types";
import { uploadFiles } from "@/api/upload";
import { useHasRole } from "@/app/context";
import { useProjectEvent } from "@/app/events";
import { MoveToBin } from "@/app/MoveToBin";
import { useUrlNumber } from "@/app/url";
import { EmptyState } from "@/ui/EmptyState";
import { FormDialog } from "@/ui/FormDialog";
import { Loaded } from "@/ui/Loaded";
import { RowMenu } from "@/ui/RowMenu";
import { Computed } from "./Computed";
import { Charts, TextTable, Warnings } from "./parts";
import type { Chains } from "./queries";

type Simulation = Schemas["Simulation"];

const LIST = "/api/runs/{run_id}/simulations/";
const ONE = "/api/simulations/{simulation_id}/";
const COLUMNS = [
  { key: "time", label: "Time", likely: /^(t|time)(\b|_)/i, required: true },
  { key: "particle", label: "Particle id", likely: /(^|\W|_)(id|particle)$/i, required: true },
  { key: "x", label: "x", likely: /^(pos\w*?\W?)?x(\b|_(?!px))/i, required: true },
  { key: "y", label: "y, pointing up", likely: /^(pos\w*?\W?)?y(\b|_(?!px))/i, required: true },
  { key: "angle", label: "Angle, counter-clockwise", likely: /^(angle|theta|phi|rot)/i, required: false },
  { key: "size", label: "Size", likely: /^(r$|radius)/i, required: false },
];
// Units are never guessed from a name: a wrong one would give plausible curves.
const UNITS = [
  { key: "length_unit", label: "Unit of length", data: ["m", "cm", "mm", { value: "um", label: "µm" }] },
  { key: "time_unit", label: "Unit of time", data: ["s", "ms", { value: "us", label: "µs" }] },
  { key: "angle_unit", label: "Unit of angle", data: ["rad", "deg"] },
  { key: "size_is", label: "The size is the", data: ["radius", "diameter"] },
];

const ofSimulation = ({ id }: Simulation) => ({ params: { path: { simulation_id: id } } });

export function Dem({ run, chains }: { run: Run; chains: Chains }) {
  const query = api.useQuery("get", LIST, ofRun(run.id));
  const [chosenId, choose] = useUrlNumber("simulation");
  const [mapping, setMapping] = useState<Simulation | null>(null);
  const mayEdit = useHasRole("reviewer");
  useProjectEvent("simulation.", () => void refresh(LIST));
  const add = useMutation({
    async mutationFn(file: File) {
      const body = { upload: await uploadFiles(run.project, [file]) };
      const added = await dataOf(client.POST(LIST, { ...ofRun(run.id), body }));
      await refresh(LIST);
      choose(added.id);
      setMapping(added);
    },
  });
  const upload = mayEdit && (
    <FileButton
      key={add.submittedAt}
      inputProps={{ "aria-label": "DEM trajectories" }}
      onChange={(file) => file && add.mutate(file)}
    >
      {(props) => (
        <Button {...props} loading={add.isPending}>
          Upload trajectories
        </Button>
      )}
    </FileButton>
  );
  return (
    <Loaded query={query}>
      {(simulations) => {
        const chosen = simulations.find(({ id }) => id === chosenId) ?? simulations.at(0);
        if (!chosen)
          return (
            <EmptyState icon={IconCube} title="Compare a simulation" actions={upload}>
              Upload a CSV with one row for each particle at each time. It is sampled at the camera's rate and
              measured under the same filter. For the model's initial state, make a report with the DEM files.
            </EmptyState>
          );
        return (
          <>
            <Group gap="xs">
              <Select
                aria-label="Simulation"
                w={280}
                mr="auto"
                data={simulations.map(({ id, name }) => ({ value: `${id}`, label: name }))}
                value={`${chosen.id}`}
                onChange={(id) => choose(Number(id))}
              />
              {mayEdit && (
                <>
                  <RowMenu name={chosen.name}>
                    <MoveToBin kind="simulation" id={chosen.id} name={chosen.name} />
                  </RowMenu>
                  <Button variant="default" onClick={() => setMapping(chosen)}>
                    Columns and units
                  </Button>
                </>
              )}
              {upload}
            </Group>
            {mapping && <MappingDialog simulation={mapping} onClose={() => setMapping(null)} />}
            {chosen.mapping ? (
              <Computed<Schemas["DemComparison"]>
                url={`/api/simulations/${chosen.id}/comparison/?chains=${chains}`}
                inputs={chosen.mapping}
              >
                {({ warnings, table, charts, filter_caption }) => (
                  <>
                    <Warnings warnings={warnings} />
                    <TextTable table={table} />
                    <Charts charts={charts} filter={filter_caption} />
                  </>
                )}
              </Computed>
            ) : (
              <Text c="dimmed">Choose the columns and units to compare it.</Text>
            )}
          </>
        );
      }}
    </Loaded>
  );
}

function MappingDialog({ simulation, onClose }: { simulation: Simulation; onClose(): void }) {
  const saved = simulation.mapping as Record<string, string | null> | null;
  const names = [...new Set(simulation.columns)].filter(Boolean);
  const example = (name: string) => simulation.sample[0]?.[simulation.columns.indexOf(name)] ?? "";
  const data = names.map((name) => ({ value: name, label: `${name} (${example(name)})` }));
  async function save(values: Record<string, string>) {
    const body = Object.fromEntries(
      Object.entries(values).filter(([, value]) => value),
    ) as unknown as Schemas["DemMappingRequest"];
    await client.PUT(ONE, { ...ofSimulation(simulation), body });
    await refresh(LIST);
  }
  return (
    <FormDialog title={simulation.name} action="Compare" onSubmit={save} onClose={onClose}>
      <SimpleGrid cols={2} spacing="xs" verticalSpacing="xs">
        {COLUMNS.map(({ key, label, likely, required }) => (
          <Select
            key={key}
            name={key}
            label={label}
            data={data}
            clearable={!required}
            placeholder={required ? "Choose" : "None"}
            defaultValue={saved ? saved[key] : names.find((name) => likely.test(name))}
          />
        ))}
        {UNITS.map(({ key, label, data }) => (
          <Select
            key={key}
            name={key}
            label={label}
            data={data}
            defaultValue={saved?.[key] ?? (data[0] as string)}
          />
        ))}
      </SimpleGrid>
      <TextInput
        name="start_s"
        label="Simulated time at the experiment's start (s)"
        placeholder="The file's first"
        defaultValue={saved?.start_s ?? ""}
      />
    </FormDialog>
  );
}
