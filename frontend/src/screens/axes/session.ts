import type { Schemas } from "@/api/client";

export type Session = Schemas["AxisSession"];
export type Step = Session["steps"][number];

export const SESSION = "/api/axis-sessions/{session_id}/";
export const ofSession = (id: number) => ({ params: { path: { session_id: id } } });

export const isDone = ({ points, skipped }: Step): boolean => Boolean(points) || Boolean(skipped);
