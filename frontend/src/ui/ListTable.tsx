import { Paper, Table } from "@mantine/core";
import type { ReactNode } from "react";

/** A table in a card. `children` are its `Table.Tr`s; a column of buttons has the heading "". */
export function ListTable({ headings, children }: { headings: string[]; children: ReactNode }) {
  return (
    <Paper withBorder>
      <Table borderColor="dark.5">
        <Table.Thead>
          <Table.Tr>
            {headings.map((heading) => (
              <Table.Th key={heading} w={heading ? undefined : 1}>
                {heading}
              </Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>{children}</Table.Tbody>
      </Table>
    </Paper>
  );
}
