import { Button } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { IconDatabase } from "@tabler/icons-react";
import { EmptyState } from "@/ui/EmptyState";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { DatasetCard } from "./DatasetCard";
import { FreezeDialog } from "./FreezeDialog";
import { useDatasets } from "./list";

export default function Datasets() {
  const [freezing, { open, close }] = useDisclosure();
  return (
    <Page
      title="Datasets"
      lead="A dataset freezes the labels as they are now and splits them for training, validation and testing. Later edits do not change it."
      actions={<Button onClick={open}>New dataset</Button>}
    >
      <Loaded query={useDatasets()}>
        {(datasets) =>
          datasets.length ? (
            datasets.map((dataset) => <DatasetCard key={dataset.id} dataset={dataset} />)
          ) : (
            <EmptyState icon={IconDatabase} title="No datasets yet">
              Training makes one of all labelled frames by itself. Make your own to hold frames back for
              testing, to crop, or to use accepted frames only.
            </EmptyState>
          )
        }
      </Loaded>
      {freezing && <FreezeDialog onClose={close} />}
    </Page>
  );
}
