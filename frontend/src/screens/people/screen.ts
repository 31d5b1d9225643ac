import type { Screen } from "@/app/screens";

export default [
  {
    scope: "site",
    path: "people",
    load: () => import("./People"),
    tab: { label: "People", order: 20, role: "administrator" },
  },
  {
    scope: "site",
    path: "log",
    load: () => import("./SiteLog"),
    tab: { label: "Log", order: 40, role: "administrator" },
  },
] satisfies Screen[];
