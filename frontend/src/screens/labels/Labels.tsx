import { SimpleGrid, Stack } from "@mantine/core";
import { Card } from "@/ui/Card";
import { Page } from "@/ui/Page";
import { ClassesCard } from "./Classes";
import { ExportForm } from "./ExportForm";
import { ImportCard } from "./ImportCard";
import { PolicyCard } from "./PolicyCard";

export default function Labels() {
  return (
    <Page
      title="Labels"
      lead="Bring labels in from other tools, take them out again, and say what counts as a grain."
    >
      <ImportCard />
      <SimpleGrid cols={2} style={{ alignItems: "start" }}>
        <Card title="Export" lead="Accepted shapes only: proposals stay behind.">
          <ExportForm />
        </Card>
        <Stack>
          <ClassesCard />
          <PolicyCard />
        </Stack>
      </SimpleGrid>
    </Page>
  );
}
