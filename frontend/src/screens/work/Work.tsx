import { Anchor, Badge, Button, Group, Menu, SegmentedControl, Table, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { IconArrowRight, IconChecklist } from "@tabler/icons-react";
import { Link } from "react-router";
import { showError } from "@/api/client";
import { useHasRole, useProject, useUser } from "@/app/context";
import { useNameOf } from "@/app/lists";
import { useUrlChoice } from "@/app/url";
import { EmptyState } from "@/ui/EmptyState";
import { dateTime, quantity } from "@/ui/format";
import { ListTable } from "@/ui/ListTable";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { Paged } from "@/ui/Paged";
import { RowMenu } from "@/ui/RowMenu";
import { AssignDialog, assign, useAssignees } from "./AssignDialog";
import { type FrameRow, frameLink, STATUSES, toDo, toReview, useFreshFrames, useQueue } from "./queue";

const PAGE_ROWS = 50;

const LISTS = {
  mine: {
    label: "My queue",
    empty: "Frames that a supervisor assigns to you, or a reviewer returns, wait here.",
  },
  review: {
    label: "To review",
    empty: "Frames wait here from when they are submitted until a reviewer has looked.",
  },
  all: {
    label: "Everything",
    empty: "Assign frames to share the labelling out. Anyone can also label any frame.",
  },
};

export default function Work() {
  const [assigning, { open, close }] = useDisclosure();
  useFreshFrames();
  return (
    <Page
      title="Work"
      lead="Who labels which frame. An annotator submits it; a reviewer accepts it, or returns it with comments."
      actions={useHasRole("supervisor") && <Button onClick={open}>Assign frames</Button>}
    >
      <Loaded query={useQueue()}>{(rows) => <Lists rows={rows} />}</Loaded>
      {assigning && <AssignDialog onClose={close} />}
    </Page>
  );
}

function Lists({ rows }: { rows: FrameRow[] }) {
  const project = useProject();
  const reviews = useHasRole("reviewer");

  const lists = { mine: toDo(rows, useUser().id), review: toReview(rows), all: rows };
  const names = Object.keys(lists) as (keyof typeof lists)[];
  const likeliest = lists.mine.length || !reviews ? "mine" : lists.review.length ? "review" : "all";
  const [name, choose] = useUrlChoice("list", names, likeliest);
  const [first] = lists[name];
  return (
    <>
      <Group justify="space-between">
        <SegmentedControl
          data={names.map((value) => ({
            value,
            label: `${LISTS[value].label} (${quantity(lists[value].length)})`,
          }))}
          value={name}
          onChange={choose}
        />
        {first && name !== "all" && (
          <Button
            component={Link}
            to={frameLink(project.id, first)}
            variant="light"
            rightSection={<IconArrowRight size={16} />}
          >
            Start with the first
          </Button>
        )}
      </Group>
      {first ? (
        <Paged key={name} list={lists[name]} size={PAGE_ROWS}>
          {(page) => <FrameTable rows={page} />}
        </Paged>
      ) : (
        <EmptyState icon={IconChecklist} title="Nothing here">
          {LISTS[name].empty}
        </EmptyState>
      )}
    </>
  );
}

function FrameTable({ rows }: { rows: FrameRow[] }) {
  const project = useProject();
  const supervises = useHasRole("supervisor");
  const nameOf = useNameOf();
  const assignees = [...useAssignees(), { value: "0", label: "Nobody" }];
  return (
    <ListTable headings={["Frame", "Status", "Assigned to", "Outlines", "Open comments", "Changed", ""]}>
      {rows.map((row) => {
        const name = `${row.video_name}, frame ${quantity(row.frame)}`;
        return (
          <Table.Tr key={`${row.video} ${row.frame}`}>
            <Table.Td style={{ overflowWrap: "anywhere" }}>
              <Anchor component={Link} to={frameLink(project.id, row)} c="inherit" fw={500} inherit>
                {name}
              </Anchor>
            </Table.Td>
            <Table.Td>
              <Badge color={STATUSES[row.status].colour}>{STATUSES[row.status].label}</Badge>
            </Table.Td>
            <Table.Td>{nameOf(row.assignee)}</Table.Td>
            <Table.Td>{quantity(row.outline_count)}</Table.Td>
            <Table.Td>{row.open_comments || ""}</Table.Td>
            <Table.Td>
              <Text size="sm" c="dimmed">
                {dateTime(row.updated_at)}
              </Text>
            </Table.Td>
            <Table.Td>
              {supervises && (
                <RowMenu name={name}>
                  <Menu.Label>Assign to</Menu.Label>
                  {assignees.map(({ value, label }) => (
                    <Menu.Item
                      key={value}
                      onClick={() => assign(row.video, [row.frame], Number(value) || null).catch(showError)}
                    >
                      {label}
                    </Menu.Item>
                  ))}
                </RowMenu>
              )}
            </Table.Td>
          </Table.Tr>
        );
      })}
    </ListTable>
  );
}
