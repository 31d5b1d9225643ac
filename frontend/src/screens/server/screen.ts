import type { Screen } from "@/app/screens";

export default [
  {
    scope: "site",
    path: "server",
    load: () => import("./Server"),
    tab: { label: "Server", order: 30, role: "administrator" },
  },
] satisfies Screen[];
