import { Button, Center, Loader } from "@mantine/core";
import { IconAlertTriangle } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { ApiError } from "@/api/client";
import { EmptyState } from "./EmptyState";

export function Waiting() {
  return (
    <Center h="100%" mih={160}>
      <Loader size="sm" color="dark.3" role="progressbar" aria-label="Loading" />
    </Center>
  );
}

interface Props<Data> {
  query: { data: Data | undefined; error: unknown; refetch(): unknown };
  children(data: Data): ReactNode;
}

/** Shows a query's data, or that it is loading, or why it is not there. */
export function Loaded<Data>({ query: { data, error, refetch }, children }: Props<Data>) {
  const gone = error instanceof ApiError && [403, 404].includes(error.status);
  if (data !== undefined && !gone) return children(data);
  if (!error) return <Waiting />;
  const action = gone ? (
    <Button component={Link} to="/">
      All projects
    </Button>
  ) : (
    <Button onClick={() => refetch()}>Try again</Button>
  );
  return (
    <EmptyState icon={IconAlertTriangle} title="This cannot be shown" actions={action}>
      {(error as Error).message}
    </EmptyState>
  );
}
