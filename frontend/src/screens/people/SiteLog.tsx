import { Table } from "@mantine/core";
import { useState } from "react";
import { client, dataOf } from "@/api/client";
import { AuditLog, PersonFilter } from "@/app/AuditLog";
import { Page } from "@/ui/Page";

export default function SiteLog() {
  const [actor, setActor] = useState<number>();
  return (
    <Page
      title="Log"
      lead="Sign-ins, and changes to accounts and tokens. Each project has its own log, under its Settings."
      width={960}
      actions={<PersonFilter value={actor} onChange={setActor} />}
    >
      <AuditLog
        filters={["site", actor]}
        older={(before) => dataOf(client.GET("/api/audit/", { params: { query: { before, actor } } }))}
        headings={["What", "From"]}
        cells={({ summary, address }) => (
          <>
            <Table.Td style={{ overflowWrap: "anywhere" }}>{summary}</Table.Td>
            <Table.Td w={150} c="dimmed">
              {address}
            </Table.Td>
          </>
        )}
      />
    </Page>
  );
}
