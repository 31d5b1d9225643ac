import type { Screen } from "@/app/screens";

export default [
  { scope: "public", path: "setup", load: () => import("./Setup") },
  { scope: "public", path: "invitation", load: () => import("./Invitation") },
] satisfies Screen[];
