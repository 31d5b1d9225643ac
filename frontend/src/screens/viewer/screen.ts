import type { Screen } from "@/app/screens";

export default [{ scope: "video", path: "", load: () => import("./Viewer") }] satisfies Screen[];
