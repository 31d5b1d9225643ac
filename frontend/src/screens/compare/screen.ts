import type { Screen } from "@/app/screens";

export default [
  {
    scope: "project",
    path: "compare",
    load: () => import("./Compare"),
    tab: { label: "Compare", order: 45 },
  },
] satisfies Screen[];
