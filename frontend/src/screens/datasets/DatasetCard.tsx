import {
  Anchor,
  Button,
  Group,
  Menu,
  Modal,
  Paper,
  Progress,
  SimpleGrid,
  Stack,
  Table,
  Text,
} from "@mantine/core";
import { useState } from "react";
import { Link } from "react-router";
import { api } from "@/api/client";
import { useHasRole } from "@/app/context";
import { videoLink } from "@/app/links";
import { useModels, useVideos } from "@/app/lists";
import { MoveToBin } from "@/app/MoveToBin";
import { distinctColour } from "@/canvas/colours";
import { ExportForm } from "@/screens/labels/ExportForm";
import { COVERED } from "@/screens/labels/PolicyCard";
import { capitalise, count, dateTime, quantity } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import { Paged } from "@/ui/Paged";
import { RowMenu } from "@/ui/RowMenu";
import { Facts } from "@/ui/Section";
import { type Dataset, datasetName } from "./list";

const PAGE_ROWS = 100;
const DATASET = "/api/datasets/{dataset_id}/";

export function DatasetCard({ dataset }: { dataset: Dataset }) {
  const [dialog, setDialog] = useState<"frames" | "export" | null>(null);
  const supervises = useHasRole("supervisor");
  const models = useModels().data?.filter((model) => model.dataset === dataset.id) ?? [];
  const close = () => setDialog(null);
  const name = datasetName(dataset);
  const total = dataset.splits.reduce((sum, { frames }) => sum + frames, 0);
  const [left, top, right, bottom] = dataset.crop_px ?? [];
  const by =
    dataset.split_by === "time"
      ? `stretches of ${count(dataset.stretch_frames, "frame")}`
      : "video or photograph";
  const facts = {
    Split: `${dataset.ratios.join(":")}, by ${by}`,
    Frames: dataset.accepted_only ? "Accepted only" : "All that were labelled",
    Crop: dataset.crop_px && `x ${left}–${right} px, y ${top}–${bottom} px`,
    "Occluded grains": COVERED[dataset.covered],
    "Smallest diameter": dataset.min_diameter_px > 0 && quantity(dataset.min_diameter_px, "px"),
    Models: models.length > 0 && models.map((model) => model.name).join(", "),
  };
  return (
    <Paper component="article" aria-label={name} withBorder p="md">
      <Group gap="xs" wrap="nowrap" mb="xs">
        <Text fw={600} truncate>
          {name}
        </Text>
        <Text size="xs" c="dimmed" mr="auto" flex="none">
          {dateTime(dataset.created_at)}
        </Text>
        <Button size="xs" variant="default" flex="none" onClick={() => setDialog("export")}>
          Export
        </Button>
        <RowMenu name={name}>
          <Menu.Item onClick={() => setDialog("frames")}>List the frames</Menu.Item>
          <MoveToBin kind="dataset" id={dataset.id} name={name} disabled={!supervises} />
        </RowMenu>
      </Group>
      <SimpleGrid cols={2} spacing={48}>
        <Stack gap="xs">
          <Progress.Root aria-hidden>
            {dataset.splits.map(({ split, frames }, at) => (
              <Progress.Section key={split} value={(100 * frames) / total} color={distinctColour(at)} />
            ))}
          </Progress.Root>
          <SimpleGrid cols={3}>
            {dataset.splits.map(({ split, frames, outlines }, at) => (
              <div key={split}>
                <Text size="xs" fw={600} c={distinctColour(at)}>
                  {capitalise(split)}
                </Text>
                <Text>{count(frames, "frame")}</Text>
                <Text size="xs" c="dimmed">
                  {count(outlines, "outline")}
                </Text>
              </div>
            ))}
          </SimpleGrid>
          {dataset.notes.map((note) => (
            <Text key={note} size="xs" c="yellow">
              {note}
            </Text>
          ))}
        </Stack>
        <Facts facts={facts} />
      </SimpleGrid>
      <Modal opened={dialog === "export"} onClose={close} title={`Export ${name}`}>
        <ExportForm dataset={dataset.id} />
      </Modal>
      <Modal opened={dialog === "frames"} onClose={close} title={name} size="lg">
        <Frames dataset={dataset} />
      </Modal>
    </Paper>
  );
}

function Frames({ dataset }: { dataset: Dataset }) {
  const names = new Map(useVideos().data?.map(({ id, name }) => [id, name]));
  return (
    <Loaded query={api.useQuery("get", DATASET, { params: { path: { dataset_id: dataset.id } } })}>
      {({ frames }) => (
        <Stack>
          <Paged list={frames} size={PAGE_ROWS}>
            {(page) => (
              <Table
                fz="sm"
                verticalSpacing={4}
                data={{
                  head: ["Footage", "Frame", "Revision", "Outlines", "Split"],
                  body: page.map(({ video, frame, revision, outline_count, split }) => [
                    <Anchor
                      key="link"
                      component={Link}
                      inherit
                      to={videoLink({ id: video, project: dataset.project }, "label", { frame })}
                    >
                      {names.get(video) ?? "In the bin"}
                    </Anchor>,
                    quantity(frame),
                    revision,
                    quantity(outline_count),
                    capitalise(split),
                  ]),
                }}
              />
            )}
          </Paged>
        </Stack>
      )}
    </Loaded>
  );
}
