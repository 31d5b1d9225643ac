import type { Screen } from "@/app/screens";

export default [
  { scope: "site", path: "", load: () => import("./Projects"), tab: { label: "Projects", order: 10 } },
  { scope: "project", path: "demo", load: () => import("./DemoStart") },
] satisfies Screen[];
