import type { Screen } from "@/app/screens";

export default [
  {
    scope: "project",
    path: "datasets",
    load: () => import("./Datasets"),
    tab: { label: "Datasets", order: 30 },
  },
] satisfies Screen[];
