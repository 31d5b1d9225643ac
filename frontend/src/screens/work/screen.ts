import type { Screen } from "@/app/screens";

export default [
  { scope: "project", path: "work", load: () => import("./Work"), tab: { label: "Work", order: 20 } },
] satisfies Screen[];
