import { Button, Group, NativeSelect, Pill, Text } from "@mantine/core";
import { useEffect, useRef } from "react";
import { showError } from "@/api/client";
import { quantity } from "@/ui/format";
import { useDesk } from "./context";
import classes from "./Review.module.css";
import { Dot } from "./Summary";
import { urgency } from "./SuspectCard";
import { KINDS, type Suspect } from "./state";

const TRACKS_LISTED = 3;

export function SuspectList() {
  const { queue, editable } = useDesk();
  const { filter, current, data } = queue;
  const list = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (current) list.current?.querySelector("[aria-current=true]")?.scrollIntoView({ block: "center" });
  }, [current]);
  const kinds = (Object.keys(KINDS) as Suspect["kind"][])
    .filter((kind) => data?.kinds[kind])
    .map((kind) => ({ value: kind, label: `${KINDS[kind]} (${quantity(data?.kinds[kind])})` }));
  const { kind } = filter;
  if (data && queue.total === 0) {
    return (
      <Text size="sm" c="dimmed" m="auto" maw={280} ta="center">
        A suspect is a place where a track may be wrong. None is open.
      </Text>
    );
  }
  return (
    <div className={classes.panel}>
      <Group gap={6} px="sm" py={6} wrap="nowrap">
        <NativeSelect
          size="xs"
          flex={1}
          aria-label="Kind of suspect"
          data={[{ value: "", label: "All kinds" }, ...kinds]}
          value={kind ?? ""}
          onChange={({ currentTarget }) => {
            queue.setFilter(currentTarget.value ? { kind: currentTarget.value as Suspect["kind"] } : {});
            currentTarget.blur();
          }}
        />
        {filter.track !== undefined && (
          <Pill
            withRemoveButton
            onRemove={() => queue.setFilter({})}
            removeButtonProps={{ "aria-label": "All tracks", "aria-hidden": false }}
          >
            Track {filter.track}
          </Pill>
        )}
        {kind && editable && (
          <Button size="xs" variant="default" onClick={() => queue.dismissAll({ kind }).catch(showError)}>
            Dismiss all {quantity(data?.kinds[kind])}
          </Button>
        )}
      </Group>
      <div ref={list} className={classes.list}>
        {queue.suspects.map((suspect) => (
          <button
            key={suspect.key}
            type="button"
            className={classes.item}
            aria-current={suspect === current}
            title={suspect.reasons[0]}
            onClick={() => queue.open(suspect)}
          >
            <Dot colour={`var(--mantine-color-${urgency(suspect)}-6)`} />
            <span style={{ width: 118 }}>{KINDS[suspect.kind]}</span>
            {suspect.tracks.length > TRACKS_LISTED
              ? `${suspect.tracks.length} tracks`
              : suspect.tracks.join(", ")}
            <span className={classes.aside}>frame {suspect.before + 1}</span>
          </button>
        ))}
      </div>
    </div>
  );
}
