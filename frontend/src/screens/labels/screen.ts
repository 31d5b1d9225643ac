import type { Screen } from "@/app/screens";

export default [
  { scope: "project", path: "labels", load: () => import("./Labels"), tab: { label: "Labels", order: 25 } },
] satisfies Screen[];
