import { api, ofProject, refresh, type Schemas } from "@/api/client";
import { useProject } from "@/app/context";
import { useProjectEvent } from "@/app/events";

export type Dataset = Schemas["Dataset"];

const DATASETS = "/api/projects/{project_id}/datasets/";

/** Newest first. */
export function useDatasets() {
  useProjectEvent("dataset.", () => void refresh(DATASETS));
  return api.useQuery("get", DATASETS, ofProject(useProject().id));
}

export const datasetName = ({ version, name }: Dataset): string =>
  `Version ${version}${name && ` · ${name}`}`;
