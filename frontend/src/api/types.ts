import type { Schemas } from "./client";

export type User = Schemas["User"];
export type Project = Schemas["Project"];
export type Role = Project["role"];
export type Job = Schemas["Job"];
export type Video = Schemas["Video"];
export type Model = Schemas["TrainedModel"];
export type Run = Schemas["Run"];
