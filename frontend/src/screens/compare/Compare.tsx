import { Button, Group, Select } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { IconPlus, IconScale } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { api, ofProject, refresh, type Schemas } from "@/api/client";
import { useProject } from "@/app/context";
import { useProjectEvent } from "@/app/events";
import { JobCard } from "@/app/JobCard";
import { MoveToBin } from "@/app/MoveToBin";
import { useUrlNumber } from "@/app/url";
import { EmptyState } from "@/ui/EmptyState";
import { dateTime } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { RowMenu } from "@/ui/RowMenu";
import { CompareDialog } from "./CompareDialog";
import { ScoreTable } from "./ScoreTable";
import { WorstFrames } from "./WorstFrames";

const LIST = "/api/projects/{project_id}/comparisons/";
const ONE = "/api/comparisons/{comparison_id}/";

export default function Compare() {
  const comparisons = api.useQuery("get", LIST, ofProject(useProject().id));
  useProjectEvent("comparison.changed", () => void refresh(ONE));
  useProjectEvent("comparison.", () => void refresh(LIST));
  const [id, choose] = useUrlNumber("comparison");
  const [adding, { open, close }] = useDisclosure();
  const add = (
    <Button leftSection={<IconPlus size={16} />} onClick={open}>
      New comparison
    </Button>
  );
  return (
    <Page
      title="Compare"
      lead="Which model or method is best on your own footage, scored against labels that it did not learn from."
      actions={Boolean(comparisons.data?.length) && add}
    >
      <Loaded query={comparisons}>
        {(list) => {
          const chosen = list.find((each) => each.id === id) ?? list.at(0);
          return chosen ? (
            <Shown key={chosen.id} list={list} id={chosen.id} onChoose={choose} add={add} />
          ) : (
            <EmptyState icon={IconScale} title="Nothing compared yet" actions={add}>
              The truth is a dataset's test frames, or the approved chains of an analysis. A model is scored
              on the grains that it finds, and an analysis on its tracks too.
            </EmptyState>
          );
        }}
      </Loaded>
      {adding && <CompareDialog onStarted={choose} onClose={close} />}
    </Page>
  );
}

interface ShownProps {
  list: Schemas["Comparison"][];
  id: number;
  onChoose(id: number): void;
  add: ReactNode;
}

function Shown({ list, id, onChoose, add }: ShownProps) {
  const params = { path: { comparison_id: id } };
  const comparison = api.useQuery("get", ONE, { params });
  return (
    <>
      <Group gap="xs">
        <Select
          aria-label="Comparison"
          flex={1}
          maw={560}
          value={String(id)}
          onChange={(value) => onChoose(Number(value))}
          data={list.map((each) => ({
            value: String(each.id),
            label: `${each.truth} · ${dateTime(each.created_at)}`,
          }))}
        />
        <RowMenu name="this comparison">
          <MoveToBin kind="comparison" id={id} name="The comparison" />
        </RowMenu>
      </Group>
      <Loaded query={comparison}>
        {({ entries, job }) =>
          entries.length > 0 ? (
            <>
              <ScoreTable entries={entries} />
              <WorstFrames entries={entries} />
            </>
          ) : (
            <JobCard job={job} stopped="Nothing was scored" actions={add} />
          )
        }
      </Loaded>
    </>
  );
}
