import { Button, Select, Table, Text } from "@mantine/core";
import { IconHistory } from "@tabler/icons-react";
import { useInfiniteQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { EmptyState } from "@/ui/EmptyState";
import { dateTime } from "@/ui/format";
import { ListTable } from "@/ui/ListTable";
import { Loaded } from "@/ui/Loaded";
import { usePeople } from "./lists";

const PAGE = 100;

interface Entry {
  number: number;
  actor: number | null;
  created_at: string;
}

export function PersonFilter({ value, onChange }: { value?: number; onChange(id?: number): void }) {
  return (
    <Select
      aria-label="Person"
      placeholder="Everyone"
      w={190}
      searchable
      clearable
      clearButtonProps={{ "aria-label": "Show everyone" }}
      data={[...usePeople()].map(([id, label]) => ({ value: String(id), label }))}
      value={value ? String(value) : null}
      onChange={(id) => onChange(Number(id) || undefined)}
    />
  );
}

interface Props<Shown> {
  /** Everything that `older` depends on. */
  filters: unknown[];
  older(before?: number): Promise<Shown[]>;
  /** The columns after When and Who. */
  headings: string[];
  cells(entry: Shown): ReactNode;
}

/** An audit log, newest first. */
export function AuditLog<Shown extends Entry>({ filters, older, headings, cells }: Props<Shown>) {
  const people = usePeople();
  const log = useInfiniteQuery({
    queryKey: ["log", ...filters],
    queryFn: ({ pageParam }) => older(pageParam),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: (last) => (last.length < PAGE ? undefined : last.at(-1)?.number),
    gcTime: 0,
  });
  return (
    <Loaded query={log}>
      {({ pages }) =>
        pages[0].length === 0 ? (
          <EmptyState icon={IconHistory} title="Nothing recorded">
            The log has nothing by this person.
          </EmptyState>
        ) : (
          <>
            <ListTable headings={["When", "Who", ...headings]}>
              {pages.flat().map((entry) => (
                <Table.Tr key={entry.number}>
                  <Table.Td w={170} c="dimmed" title={entry.created_at}>
                    {dateTime(entry.created_at)}
                  </Table.Td>
                  <Table.Td w={160}>
                    <Text size="sm" truncate maw={150}>
                      {people.get(entry.actor ?? 0) ?? "–"}
                    </Text>
                  </Table.Td>
                  {cells(entry)}
                </Table.Tr>
              ))}
            </ListTable>
            {log.hasNextPage && (
              <Button
                variant="default"
                mx="auto"
                loading={log.isFetching}
                onClick={() => log.fetchNextPage()}
              >
                Show older
              </Button>
            )}
          </>
        )
      }
    </Loaded>
  );
}
