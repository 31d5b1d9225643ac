import type { Screen } from "@/app/screens";

export default [
  {
    scope: "project",
    path: "settings",
    load: () => import("./Settings"),
    tab: { label: "Settings", order: 90, role: "supervisor" },
  },
] satisfies Screen[];
