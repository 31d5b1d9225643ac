import { Badge, Button, Loader, Popover, ScrollArea, Stack, Tooltip } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { Paged } from "@/ui/Paged";
import { useObserved } from "@/ui/useObserved";
import { useFeed } from "./context";
import { isActive, useJobs } from "./events";
import { JobProgress } from "./JobProgress";
import { NotLoaded } from "./NotLoaded";

const PAGE_JOBS = 20;

/** The project's running jobs, and whether the page is still live. */
export function Activity() {
  const [offline] = useDebouncedValue(
    useObserved(useFeed(), ({ state }) => state === "retrying"),
    1500,
  );
  if (offline) {
    return (
      <Tooltip label="The server does not answer. This page catches up by itself when it is back.">
        <Badge color="yellow" size="lg" fz="xs" role="status">
          Reconnecting
        </Badge>
      </Tooltip>
    );
  }
  return (
    <>
      <NotLoaded />
      <Running />
    </>
  );
}

function Running() {
  const active = useJobs().filter(isActive).reverse();
  if (active.length === 0) return null;
  return (
    <Popover width={380} position="bottom-end" shadow="md">
      <Popover.Target>
        <Button size="compact-sm" fz="xs" variant="subtle" leftSection={<Loader size={12} />}>
          {active.length} {active.some(({ state }) => state === "running") ? "running" : "waiting"}
        </Button>
      </Popover.Target>
      <Popover.Dropdown p={0}>
        <ScrollArea.Autosize mah="70vh">
          <Stack p="md" w={378}>
            <Paged list={active} size={PAGE_JOBS}>
              {(page) => page.map((job) => <JobProgress key={job.id} job={job} />)}
            </Paged>
          </Stack>
        </ScrollArea.Autosize>
      </Popover.Dropdown>
    </Popover>
  );
}
