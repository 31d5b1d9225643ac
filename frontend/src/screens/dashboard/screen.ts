import type { Screen } from "@/app/screens";

export default [
  {
    scope: "project",
    path: "dashboard",
    load: () => import("./Dashboard"),
    tab: { label: "Dashboard", order: 50 },
  },
] satisfies Screen[];
