import { Anchor, Button, Table } from "@mantine/core";
import { IconArrowsDiagonal } from "@tabler/icons-react";
import { Link } from "react-router";
import { api, ofRun, ofVideo, refresh } from "@/api/client";
import type { Run } from "@/api/types";
import { useVideo } from "@/app/context";
import { useProjectEvent } from "@/app/events";
import { videoLink } from "@/app/links";
import { useRunsOf } from "@/app/lists";
import { MoveToBin } from "@/app/MoveToBin";
import { EmptyState } from "@/ui/EmptyState";
import { count, dateTime, quantity } from "@/ui/format";
import { ListTable } from "@/ui/ListTable";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { RowMenu } from "@/ui/RowMenu";
import { isDone, type Session } from "./session";

const SESSIONS = "/api/videos/{video_id}/axis-sessions/";

export function Sessions() {
  const video = useVideo();
  const runs = useRunsOf(video).filter(({ finished }) => finished);
  useProjectEvent("", ({ kind }) => /^(axes|session)\./.test(kind) && void refresh(SESSIONS));
  const choose = (
    <Button component={Link} to={videoLink(video, "label")}>
      Choose grains
    </Button>
  );
  return (
    <Page
      title="Ground truth for rotation"
      lead="Long axes marked without seeing any outline or track, to check the measured rotation against."
      actions={choose}
    >
      <Loaded query={api.useQuery("get", SESSIONS, ofVideo(video.id))}>
        {(sessions) =>
          sessions.length ? (
            <>
              <ListTable headings={["Started", "Marked by", "Grains", "Marks", "The marker's own error", ""]}>
                {sessions.map((session) => (
                  <SessionRow key={session.id} session={session} />
                ))}
              </ListTable>
              {runs.length > 0 && (
                <ListTable
                  headings={[
                    "Analysis",
                    "Axes on a track",
                    "Turns compared",
                    "Mean difference",
                    "On another track than at first",
                  ]}
                >
                  {runs.map((run) => (
                    <RunRow key={run.id} run={run} />
                  ))}
                </ListTable>
              )}
            </>
          ) : (
            <EmptyState icon={IconArrowsDiagonal} title="No axes have been marked">
              On the Label screen, outline and select a few long grains. Then, under Assist, choose to mark
              their axes.
            </EmptyState>
          )
        }
      </Loaded>
    </Page>
  );
}

function SessionRow({ session }: { session: Session }) {
  const video = useVideo();
  const { steps, marker_error_deg, repeats } = session;
  return (
    <Table.Tr>
      <Table.Td>
        <Anchor component={Link} to={videoLink(video, "axes", { session: session.id })} inherit>
          {dateTime(session.created_at)}
        </Anchor>
      </Table.Td>
      <Table.Td>{session.marker_name}</Table.Td>
      <Table.Td>{new Set(steps.map(({ grain }) => grain)).size}</Table.Td>
      <Table.Td>
        {steps.filter(isDone).length} of {steps.length}
      </Table.Td>
      <Table.Td>
        {marker_error_deg === null
          ? "–"
          : `${quantity(marker_error_deg, "°", 1)}, from ${count(repeats, "repeat")}`}
      </Table.Td>
      <Table.Td>
        <RowMenu name={dateTime(session.created_at)}>
          <MoveToBin kind="session" id={session.id} name="The session" />
        </RowMenu>
      </Table.Td>
    </Table.Tr>
  );
}

function RunRow({ run }: { run: Run }) {
  const matched = api.useQuery("get", "/api/runs/{run_id}/axes/", ofRun(run.id)).data;
  const guided = matched?.axes.filter((axis) => axis.guided);
  return (
    <Table.Tr>
      <Table.Td>
        {run.model_name} · {dateTime(run.created_at)}
      </Table.Td>
      <Table.Td>
        {guided && `${guided.filter(({ track_id }) => track_id !== null).length} of ${guided.length}`}
      </Table.Td>
      <Table.Td>{quantity(matched?.compared)}</Table.Td>
      <Table.Td>{quantity(matched?.mean_error_deg, "°", 1)}</Table.Td>
      <Table.Td>{quantity(guided?.filter(({ switched }) => switched).length)}</Table.Td>
    </Table.Tr>
  );
}
