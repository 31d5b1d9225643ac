import type { Screen } from "@/app/screens";

export default [{ scope: "video", path: "axes", load: () => import("./Axes") }] satisfies Screen[];
