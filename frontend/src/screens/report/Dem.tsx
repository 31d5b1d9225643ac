import { Button, Group, Select, Text } from "@mantine/core";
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
import { Loaded } from "@/ui/Loaded";
import { RowMenu } from "@/ui/RowMenu";
import { UploadButton } from "@/ui/UploadButton";
import { Computed } from "./Computed";
import { MappingDialog, type Simulation } from "./MappingDialog";
import { Charts, TextTable, Warnings } from "./parts";
import type { Chains } from "./queries";
import { SIMULATIONS } from "./queries";

export function Dem({ run, chains }: { run: Run; chains: Chains }) {
  const query = api.useQuery("get", SIMULATIONS, ofRun(run.id));
  const [chosenId, choose] = useUrlNumber("simulation");
  const [mapping, setMapping] = useState<Simulation | null>(null);
  const mayEdit = useHasRole("reviewer");
  useProjectEvent("simulation.", () => void refresh(SIMULATIONS));
  const add = useMutation({
    async mutationFn(files: File[]) {
      const body = { upload: await uploadFiles(run.project, files) };
      const added = await dataOf(client.POST(SIMULATIONS, { ...ofRun(run.id), body }));
      await refresh(SIMULATIONS);
      choose(added.id);
      setMapping(added);
    },
  });
  const upload = mayEdit && (
    <UploadButton upload={add} label="DEM trajectories">
      Upload trajectories
    </UploadButton>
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
