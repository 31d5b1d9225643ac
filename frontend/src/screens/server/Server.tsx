import { Paper, Table, Text } from "@mantine/core";
import { api, type Schemas } from "@/api/client";
import { capitalise, fileSize } from "@/ui/format";
import { ListTable } from "@/ui/ListTable";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { Facts } from "@/ui/Section";

export default function Server() {
  const status = api.useQuery("get", "/api/status/", {}, { refetchInterval: 5000 });
  const version = api.useQuery("get", "/api/session/").data?.version;
  return (
    <Page title="Server" lead="Where the data lies, and what the workers are doing." width={860}>
      <Loaded query={status}>
        {(data) => (
          <>
            <Paper withBorder p="md">
              <Facts
                facts={{
                  Version: version,
                  "Data folder": data.data_folder,
                  Disk: `${fileSize(data.disk_free_bytes)} free of ${fileSize(data.disk_total_bytes)}`,
                  Database: data.database,
                  "Job broker": data.broker,
                }}
              />
            </Paper>
            <ListTable headings={["Queue", "Running", "Waiting", "Workers"]}>
              {data.queues.map(({ name, running, queued }) => (
                <Table.Tr key={name}>
                  <Table.Td>{capitalise(name)}</Table.Td>
                  <Table.Td>{running}</Table.Td>
                  <Table.Td>{queued}</Table.Td>
                  <Table.Td>
                    <Workers
                      workers={data.workers.filter(({ queues }) => queues.includes(name))}
                      withDevices={name === "compute"}
                    />
                  </Table.Td>
                </Table.Tr>
              ))}
            </ListTable>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Workers({ workers, withDevices }: { workers: Schemas["Worker"][]; withDevices: boolean }) {
  if (workers.length === 0) {
    return (
      <Text inherit c="yellow">
        None, so its jobs wait. Start one with granreview worker.
      </Text>
    );
  }
  return workers.map(({ name, gpus }) => (
    <div key={name}>{[name, ...(withDevices ? gpus : [])].join(" · ")}</div>
  ));
}
