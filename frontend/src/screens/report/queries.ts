import { useSearchParams } from "react-router";
import { api, ofProject } from "@/api/client";
import { useProject } from "@/app/context";

export type Chains = "approved" | "all";

export const REPORTS = "/api/projects/{project_id}/reports/";
export const PROGRESS = "/api/projects/{project_id}/progress/";

export const useReports = () => api.useQuery("get", REPORTS, ofProject(useProject().id));

export const useProgress = () => api.useQuery("get", PROGRESS, ofProject(useProject().id));

/** One of some words, kept in the address. */
export function useUrlChoice<Choice extends string>(
  name: string,
  choices: readonly Choice[],
  usual = choices[0],
) {
  const [search, setSearch] = useSearchParams();
  const choose = (choice: string | null) =>
    setSearch({ ...Object.fromEntries(search), [name]: choice ?? usual }, { replace: true });
  return [choices.find((choice) => choice === search.get(name)) ?? usual, choose] as const;
}
