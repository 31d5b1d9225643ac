import type { Screen } from "@/app/screens";

export default [
  {
    scope: "site",
    path: "people",
    load: () => import("./People"),
    tab: { label: "People", order: 20, role: "administrator" },
  },
] satisfies Screen[];
