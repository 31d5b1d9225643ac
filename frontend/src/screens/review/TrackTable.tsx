import { Group, NativeSelect, Text, TextInput, UnstyledButton, VisuallyHidden } from "@mantine/core";
import { useElementSize, useMergedRef } from "@mantine/hooks";
import { useEffect, useMemo, useRef, useState } from "react";
import { quantity } from "@/ui/format";
import { useShortcuts } from "@/ui/shortcuts";
import { useDesk } from "./context";
import classes from "./Review.module.css";
import { Dot } from "./Summary";
import { STATUSES, type Status, type TrackRow } from "./state";

const ROW_PX = 26;
const ORDER = Object.keys(STATUSES);

const COLUMNS = [
  { name: "id", label: "Id", title: "Track id" },
  { name: "status", label: "Status", title: "Status" },
  { name: "samples", label: "Frames", title: "Frames in which it has a row" },
  { name: "missing", label: "Gaps", title: "Frames missing between its ends" },
  { name: "translation_px", label: "Moved", title: "From its first frame to its last, in pixels" },
  { name: "rotation_deg", label: "Turned", title: "From its first frame to its last" },
] as const;
type Column = (typeof COLUMNS)[number]["name"];

const FILTERS = [
  { value: "", label: "All tracks" },
  ...Object.entries(STATUSES).map(([value, { label }]) => ({ value, label })),
  { value: "stale", label: "Stale" },
  { value: "edited", label: "Edited" },
];

function passes(row: TrackRow, status: Status, filter: string, search: string): boolean {
  const special = { "": true, stale: Boolean(row.verdict?.stale), edited: row.edited }[filter];
  const shown = special === undefined ? status === filter : special && !row.deleted;
  return shown && (String(row.id).startsWith(search) || row.label.toLowerCase().includes(search));
}

/** Every track. Only the rows in view are in the page. */
export function TrackTable() {
  const { overview, statuses, selection, queue } = useDesk();
  const [filter, setFilter] = useState("");
  const [search, setSearch] = useState("");
  const [[column, direction], setSort] = useState<[Column, number]>(["id", 1]);
  const [scrolled, setScrolled] = useState(0);
  const scroller = useRef<HTMLDivElement>(null);
  const { ref: measured, height } = useElementSize<HTMLDivElement>();
  const ref = useMergedRef(scroller, measured);
  const rows = useMemo(() => {
    const statusOf = ({ id }: TrackRow) => statuses.get(id) as Status;
    const key = (row: TrackRow) =>
      column === "status" ? ORDER.indexOf(statusOf(row)) : Math.abs(row[column] ?? 0);
    return overview.tracks
      .filter((row) => passes(row, statusOf(row), filter, search.trim().toLowerCase()))
      .sort((a, b) => direction * (key(a) - key(b)));
  }, [overview.tracks, statuses, filter, search, column, direction]);
  const chosen = useMemo(() => new Set(selection.ids), [selection.ids]);
  const place = chosen.size === 1 ? rows.findIndex(({ id }) => chosen.has(id)) : -1;
  useEffect(() => {
    const list = scroller.current;
    if (list && place >= 0) {
      list.scrollTop = Math.min(
        Math.max(list.scrollTop, (place + 1) * ROW_PX - list.clientHeight),
        place * ROW_PX,
      );
    }
  }, [place]);
  const show = (row?: TrackRow) => {
    queue.leave();
    if (row) selection.show(row.id);
  };
  useShortcuts("Tracks", [
    { keys: ["ArrowDown", "n"], label: "Next track in the table", run: () => show(rows[place + 1]) },
    { keys: ["ArrowUp", "Shift+n"], label: "Previous track in the table", run: () => show(rows[place - 1]) },
  ]);
  const first = Math.max(0, Math.min(Math.floor(scrolled / ROW_PX), rows.length) - 4);
  const all = rows.length > 0 && rows.every(({ id }) => chosen.has(id));
  return (
    <div className={classes.panel}>
      <Group gap={6} px="sm" py={6} wrap="nowrap">
        <NativeSelect
          size="xs"
          flex={1}
          aria-label="Show"
          data={FILTERS}
          value={filter}
          onChange={({ currentTarget }) => {
            setFilter(currentTarget.value);
            currentTarget.blur();
          }}
        />
        <TextInput
          size="xs"
          flex={1}
          aria-label="Id or class"
          placeholder="Id or class"
          value={search}
          onChange={(event) => setSearch(event.currentTarget.value)}
          onKeyDown={({ key, currentTarget }) => {
            if (key === "Enter") show(rows[0]);
            if (key === "Enter" || key === "Escape") currentTarget.blur();
          }}
        />
        <Text size="xs" c="dimmed" miw={36} ta="right" data-testid="tracks listed">
          {quantity(rows.length)}
        </Text>
      </Group>
      <div className={classes.heading}>
        <input
          type="checkbox"
          aria-label="Select all listed"
          checked={all}
          onChange={() => {
            queue.leave();
            selection.set(all ? [] : rows.map(({ id }) => id));
          }}
        />
        {COLUMNS.map(({ name, label, title }) => (
          <UnstyledButton
            key={name}
            fz={11}
            title={title}
            c={name === column ? "dark.0" : undefined}
            ta={name === "status" ? "left" : "right"}
            pl={name === "status" ? 8 : 0}
            onClick={() => setSort([name, name === column ? -direction : 1])}
          >
            {label}
            {name === column && (direction > 0 ? "↑" : "↓")}
          </UnstyledButton>
        ))}
      </div>
      <div
        ref={ref}
        className={classes.list}
        style={{ scrollbarGutter: "stable" }}
        onScroll={(event) => setScrolled(event.currentTarget.scrollTop)}
      >
        <div style={{ height: rows.length * ROW_PX, paddingTop: first * ROW_PX }}>
          {rows.slice(first, first + Math.ceil(height / ROW_PX) + 8).map((row) => {
            const status = STATUSES[statuses.get(row.id) as Status];
            return (
              <div key={row.id} className={classes.row} aria-current={chosen.has(row.id)}>
                <input
                  type="checkbox"
                  aria-label={`Select track ${row.id}`}
                  checked={chosen.has(row.id)}
                  onChange={() => selection.toggle(row.id)}
                />
                <button type="button" className={classes.cells} onClick={() => show(row)}>
                  <span>
                    <VisuallyHidden>Track </VisuallyHidden>
                    {row.id}
                  </span>
                  <span className={classes.status}>
                    <Dot colour={status.colour} />
                    {row.verdict?.stale && !row.deleted ? "Stale" : status.short}
                  </span>
                  <span>{quantity(row.samples)}</span>
                  <span>{row.missing ? quantity(row.missing) : ""}</span>
                  <span>{quantity(row.translation_px, "px")}</span>
                  <span>{quantity(row.rotation_deg, "°")}</span>
                </button>
              </div>
            );
          })}
        </div>
      </div>
    </div>
  );
}
