import type { Screen } from "@/app/screens";

export default [{ scope: "site", path: "account", load: () => import("./Account") }] satisfies Screen[];
