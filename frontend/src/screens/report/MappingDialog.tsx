import { Select, SimpleGrid, TextInput } from "@mantine/core";
import { client, refresh, type Schemas } from "@/api/client";
import { FormDialog } from "@/ui/FormDialog";
import { SIMULATIONS } from "./queries";

export type Simulation = Schemas["Simulation"];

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

export function MappingDialog({ simulation, onClose }: { simulation: Simulation; onClose(): void }) {
  const saved = simulation.mapping as Record<string, string | null> | null;
  const names = [...new Set(simulation.columns)].filter(Boolean);
  const example = (name: string) => simulation.sample[0]?.[simulation.columns.indexOf(name)] ?? "";
  const data = names.map((name) => ({ value: name, label: `${name} (${example(name)})` }));
  async function save(values: Record<string, string>) {
    const body = Object.fromEntries(
      Object.entries(values).filter(([, value]) => value),
    ) as unknown as Schemas["DemMappingRequest"];
    await client.PUT(ONE, { ...ofSimulation(simulation), body });
    await refresh(SIMULATIONS);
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
