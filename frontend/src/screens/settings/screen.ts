import type { Screen } from "@/app/screens";

export default [
  {
    scope: "project",
    path: "settings",
    load: () => import("./Settings"),
    tab: { label: "Settings", order: 90, role: "supervisor" },
  },
  { scope: "project", path: "settings/log", load: () => import("./ProjectLog") },
  { scope: "project", path: "settings/bin", load: () => import("./ProjectBin") },
] satisfies Screen[];
