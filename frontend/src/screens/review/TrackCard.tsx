import { Anchor, Badge, Button, CloseButton, Group, Text } from "@mantine/core";
import { client, showError } from "@/api/client";
import { count, dateTime, quantity } from "@/ui/format";
import { KeyButton } from "@/ui/KeyButton";
import { useDesk } from "./context";
import { LifeStrip } from "./Strips";
import { frameSpan, STATUSES, type TrackRow } from "./state";
import { useVerdicts } from "./useVerdicts";

const STALE = {
  track: "The track has been edited since.",
  calibration: "The calibration or capture rate has changed since.",
};

/** The selected track, or the selected tracks, and the verdict on them. */
export function TrackCard() {
  const { selection, rows, statuses, editable, openDialog, send, ofRun } = useDesk();
  const { tracks, judge, approve } = useVerdicts();
  const { ids } = selection;
  const row = ids.length === 1 ? rows.get(ids[0]) : undefined;
  const status = STATUSES[statuses.get(ids[0]) ?? "unreviewed"];
  const restore = () =>
    send(({ revision }) =>
      client.POST("/api/runs/{run_id}/review/edits/", {
        ...ofRun,
        body: { revision, edit: { kind: "restore", tracks: ids } },
      }),
    ).catch(showError);
  return (
    <>
      <Group gap="xs" wrap="nowrap" h={20}>
        <Text component="h2" fw={600} size="sm">
          {ids.length <= 2 ? `Track${row ? "" : "s"} ${ids.join(" and ")}` : count(ids.length, "track")}
        </Text>
        {row && <Badge color={status.colour}>{row.verdict?.stale ? "Stale" : status.label}</Badge>}
        {row?.edited && <Badge color="gray">Edited</Badge>}
        <CloseButton size="sm" ml="auto" aria-label="Select nothing" onClick={() => selection.set([])} />
      </Group>
      {row ? <Details row={row} /> : <Several count={ids.length} />}
      <Group gap={6} mt="auto" wrap="nowrap" grow preventGrowOverflow={false}>
        {tracks.length === 0 ? (
          <Button size="xs" variant="default" disabled={!editable} onClick={restore}>
            Restore
          </Button>
        ) : (
          <>
            <KeyButton keys="v" variant="filled" disabled={!editable} onClick={approve}>
              Approve
            </KeyButton>
            <KeyButton keys="j" disabled={!editable} onClick={() => openDialog("reject")}>
              Reject
            </KeyButton>
            {tracks.some((id) => rows.get(id)?.verdict) && (
              <Button
                size="xs"
                px={8}
                variant="default"
                disabled={!editable}
                onClick={() => judge({ state: "unreviewed" }).catch(showError)}
              >
                Withdraw
              </Button>
            )}
          </>
        )}
      </Group>
    </>
  );
}

function Several({ count }: { count: number }) {
  return (
    <Text size="sm" c="dimmed">
      {count === 2
        ? "Step to the first wrong frame. X swaps the two from there, G gives the first one's rows to the second, and M merges them into one."
        : "They can be approved, rejected, bridged or deleted together."}
    </Text>
  );
}

function Details({ row }: { row: TrackRow }) {
  const { queue } = useDesk();
  const { id, verdict } = row;
  const suspects = queue.data?.by_track[id] ?? 0;
  const facts = [
    row.label,
    frameSpan(row.first, row.last),
    row.missing > 0 && `${quantity(row.missing)} missing`,
    `${quantity(row.diameter_px, "px")} across`,
  ];
  const showSuspects = () => {
    queue.setFilter({ track: id });
    const first = queue.suspects.find((each) => each.tracks.includes(id));
    if (first) queue.open(first);
  };
  return (
    <>
      <Text size="xs" c="dimmed" truncate>
        {facts.filter(Boolean).join(" · ")}
      </Text>
      <LifeStrip id={id} />
      {verdict && (
        <Text size="xs" lineClamp={3}>
          {STATUSES[verdict.state].label} by {verdict.by} at revision {verdict.revision},{" "}
          {dateTime(verdict.at)}. {verdict.reason}{" "}
          <Text span inherit c="yellow">
            {verdict.stale && STALE[verdict.stale]}
          </Text>
        </Text>
      )}
      {suspects > 0 && (
        <Anchor component="button" size="xs" c="yellow" ta="left" onClick={showSuspects}>
          {count(suspects, "open suspect")}
        </Anchor>
      )}
    </>
  );
}
