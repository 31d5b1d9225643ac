import { notifications } from "@mantine/notifications";
import { MutationCache, QueryClient, type QueryFilters } from "@tanstack/react-query";
import createClient from "openapi-fetch";
import createQueryClient from "openapi-react-query";
import { whileBusy } from "./busy";
import type { components, paths } from "./schema";

export type Schemas = components["schemas"];

/** Every failed request throws this. `status` is 0 when the server did not answer. */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
    readonly fields: Record<string, string[]> = {},
  ) {
    super(message);
  }
}

/** The server did not answer, or failed: the same request may succeed later. */
export const isServerFault = (error: unknown) =>
  error instanceof ApiError && (error.status === 0 || error.status >= 500);

/** What a proxy answers in place of a server that is down. */
export const NOT_REACHED = [0, 502, 503, 504];

const NO_ANSWER = "The server does not answer. Check that GranReview is running, then try again.";
const csrfToken = () => document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? "";

/** `fetch` with the CSRF token, for bodies and answers that are not JSON. */
export async function send(input: Request | string, init?: RequestInit): Promise<Response> {
  const request = new Request(input, init);
  request.headers.set("X-CSRFToken", csrfToken());
  const response = await whileBusy(fetch(request)).catch((error) => {
    throw request.signal.aborted ? error : new ApiError(NO_ANSWER, 0);
  });
  if (response.ok) return response;
  if (response.status === 401) void refresh("/api/session/");
  const unexplained = NOT_REACHED.includes(response.status)
    ? NO_ANSWER
    : `The request was refused with status ${response.status}, perhaps by a proxy.`;
  const { detail = unexplained, fields } = await response.json().catch(() => ({}));
  throw new ApiError(detail, response.status, fields);
}

export const client = createClient<paths>({ fetch: send });

/** `api.useQuery("get", path, { params })` and `api.useMutation("post", path)`. */
export const api = createQueryClient(client);

/** The body of a `client` call, which throws rather than return none. */
export const dataOf = async <Data>(call: Promise<{ data?: Data }>) => (await call).data as Data;

export const showError = (error: unknown) =>
  void notifications.show({ color: "red", message: (error as Error).message, autoClose: 8000 });

/** Mutation options for a form that shows its own error instead of a toast. */
export const INLINE_ERROR = { meta: { inlineError: true } };

export const queries = new QueryClient({
  defaultOptions: {
    queries: {
      // A lab's server is often reachable while the browser believes that it is offline.
      networkMode: "always",
      refetchOnWindowFocus: false,
      retry: (failures, error) => failures < 2 && error instanceof ApiError && error.status === 0,
    },
    mutations: { networkMode: "always" },
  },
  mutationCache: new MutationCache({
    onError: (error, _variables, _result, mutation) => mutation.meta?.inlineError || showError(error),
  }),
});

/** Fetches everything that came from these paths again, whatever its parameters. */
export const refresh = (...changed: (keyof paths)[]): Promise<void> => refreshAbout({}, ...changed);

/** What the page is using, and could not fetch. */
export const FAILED: QueryFilters = { type: "active", predicate: ({ state }) => isServerFault(state.error) };

/** What an event concerns, where it says so. */
export type Topic = { video?: number; run?: number };
type Asked = { params?: { path?: { video_id?: number; run_id?: number }; query?: Topic } } | undefined;

/** The same, but not what was asked about another video or run: thirty pages hear every event. */
export async function refreshAbout(topic: Topic, ...changed: (keyof paths)[]): Promise<void> {
  const differ = (one?: number | null, other?: number | null) => Boolean(one && other && one !== other);
  const predicate = ({ queryKey }: { queryKey: readonly unknown[] }) => {
    const { path, query } = (queryKey[2] as Asked)?.params ?? {};
    return !differ(topic.video, path?.video_id ?? query?.video) && !differ(topic.run, path?.run_id);
  };
  await Promise.all(
    changed.map(async (path) => {
      // A first fetch that is under way may have been answered before the change.
      await queries.cancelQueries({ queryKey: ["get", path], predicate });
      await queries.invalidateQueries({ queryKey: ["get", path], predicate });
    }),
  );
}

export const ofProject = (id: number) => ({ params: { path: { project_id: id } } });
export const ofVideo = (id: number) => ({ params: { path: { video_id: id } } });
export const ofRun = (id: number) => ({ params: { path: { run_id: id } } });
