import { Button, Tooltip } from "@mantine/core";
import { IconAlertTriangle } from "@tabler/icons-react";
import { notifyManager } from "@tanstack/react-query";
import { useSyncExternalStore } from "react";
import { FAILED, queries } from "@/api/client";

const cache = queries.getQueryCache();
const subscribe = (changed: () => void) => cache.subscribe(notifyManager.batchCalls(changed));

/** A list that failed to load looks empty, and one that failed to refresh looks current. This says so. */
export function NotLoaded() {
  const failure = useSyncExternalStore(subscribe, () => cache.findAll(FAILED).at(0)?.state.error?.message);
  if (!failure) return null;
  return (
    <Tooltip label={`Part of this page is missing or out of date. ${failure}`}>
      <Button
        size="compact-sm"
        fz="xs"
        variant="light"
        color="yellow"
        leftSection={<IconAlertTriangle size={14} />}
        onClick={() => queries.refetchQueries(FAILED)}
      >
        Incomplete: load again
      </Button>
    </Tooltip>
  );
}
