import { api, ofProject } from "@/api/client";
import { useProject } from "@/app/context";

export type Chains = "approved" | "all";

export const REPORTS = "/api/projects/{project_id}/reports/";
export const SIMULATIONS = "/api/runs/{run_id}/simulations/";
export const PROGRESS = "/api/projects/{project_id}/progress/";

export const useReports = () => api.useQuery("get", REPORTS, ofProject(useProject().id));

export const useProgress = () => api.useQuery("get", PROGRESS, ofProject(useProject().id));
