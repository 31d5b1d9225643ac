import { Button } from "@mantine/core";
import { useState } from "react";
import { useHasRole } from "@/app/context";
import { Page } from "@/ui/Page";
import { useProgress } from "./queries";
import { ReportDialog } from "./ReportDialog";
import { ReportList } from "./ReportList";

export default function Reports() {
  const [making, setMaking] = useState(false);
  const progress = useProgress().data;
  const runs = (progress?.videos ?? []).flatMap(({ run, name, approved, chains }) =>
    run === null
      ? []
      : [{ id: run, label: `${name} (${approved} of ${chains} approved)`, ready: approved > 0 }],
  );
  const make = useHasRole("supervisor") && (
    <Button disabled={!runs.length} onClick={() => setMaking(true)}>
      New report
    </Button>
  );
  return (
    <Page
      title="Reports"
      lead={`For one video or many, each from its newest analysis. ${progress && !runs.length ? "No video has been analysed yet." : "An issued report is kept unchanged."}`}
      actions={make}
    >
      <ReportList />
      {making && (
        <ReportDialog
          runs={runs}
          chains={runs.some(({ ready }) => ready) ? "approved" : "all"}
          onClose={() => setMaking(false)}
        />
      )}
    </Page>
  );
}
