import type { Screen } from "@/app/screens";

export default [
  { scope: "project", path: "", load: () => import("./Footage"), tab: { label: "Footage", order: 10 } },
] satisfies Screen[];
