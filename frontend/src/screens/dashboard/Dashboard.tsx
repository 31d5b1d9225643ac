import { Anchor, Group, Progress, Table, Text } from "@mantine/core";
import { useThrottledCallback } from "@mantine/hooks";
import { IconLayoutDashboard } from "@tabler/icons-react";
import { Link } from "react-router";
import { refresh, type Schemas } from "@/api/client";
import { useProject } from "@/app/context";
import { useProjectEvent } from "@/app/events";
import { videoLink } from "@/app/links";
import { PROGRESS, useProgress } from "@/screens/report/queries";
import { EmptyState } from "@/ui/EmptyState";
import { quantity } from "@/ui/format";
import { ListTable } from "@/ui/ListTable";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { Paged } from "@/ui/Paged";
import { Comparison } from "./Comparison";

const PAGE_ROWS = 25;

export default function Dashboard() {
  const update = useThrottledCallback(() => void refresh(PROGRESS), 3000);
  useProjectEvent("", ({ kind }) => kind === "job.updated" || update());
  return (
    <Page title="Dashboard" lead="How far the work has come, and the experiments side by side." width={1240}>
      <Loaded query={useProgress()}>
        {({ videos, people }) =>
          videos.length ? (
            <>
              <Paged list={videos} size={PAGE_ROWS}>
                {(page) => (
                  <ListTable
                    headings={["Video", "Frames labelled", "Accepted", "Chains reviewed", "Signed off by"]}
                  >
                    {page.map((video) => (
                      <VideoRow key={video.video} progress={video} />
                    ))}
                  </ListTable>
                )}
              </Paged>
              <ListTable headings={["Person", "Frames edited", "Assigned", "Still to do", "Chains approved"]}>
                {people.map((person) => (
                  <Table.Tr key={person.name}>
                    <Table.Td>{person.name}</Table.Td>
                    {(["frames_edited", "frames_assigned", "frames_waiting", "chains_approved"] as const).map(
                      (key) => (
                        <Table.Td key={key}>{quantity(person[key])}</Table.Td>
                      ),
                    )}
                  </Table.Tr>
                ))}
              </ListTable>
              {videos.some(({ run }) => run) ? (
                <Comparison anyApproved={videos.some(({ approved }) => approved > 0)} />
              ) : (
                <Text c="dimmed">Analysed videos are compared here, by their tags.</Text>
              )}
            </>
          ) : (
            <EmptyState icon={IconLayoutDashboard} title="No footage yet">
              Add videos under Footage, and tag them with what differs between the experiments, such as “25
              Hz”.
            </EmptyState>
          )
        }
      </Loaded>
    </Page>
  );
}

function VideoRow({ progress }: { progress: Schemas["VideoProgress"] }) {
  const { video, run, chains, approved, rejected } = progress;
  const link = videoLink({ id: video, project: useProject().id }, run ? "report" : "");
  return (
    <Table.Tr>
      <Table.Td>
        <Anchor component={Link} to={link} inherit>
          {progress.name}
        </Anchor>
      </Table.Td>
      <Table.Td>{quantity(progress.labelled_frames)}</Table.Td>
      <Table.Td>{quantity(progress.accepted_frames)}</Table.Td>
      <Table.Td>
        <Group gap="sm" wrap="nowrap">
          {run && (
            <Progress.Root w={120} size="sm">
              <Progress.Section aria-label="Approved" value={(100 * approved) / (chains || 1)} />
              <Progress.Section
                aria-label="Rejected"
                value={(100 * rejected) / (chains || 1)}
                color="dark.2"
              />
            </Progress.Root>
          )}
          <Text size="sm" c="dimmed">
            {run
              ? `${quantity(approved)} approved and ${quantity(rejected)} rejected of ${quantity(chains)}`
              : "Not analysed"}
          </Text>
        </Group>
      </Table.Td>
      <Table.Td>{progress.signed_off_by ?? "–"}</Table.Td>
    </Table.Tr>
  );
}
