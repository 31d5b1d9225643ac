import { count } from "@/ui/format";

export interface Names {
  video(id: number): string;
  model(id: number): string;
  person(id: number): string;
}

// biome-ignore lint/suspicious/noExplicitAny: each kind of event has data of its own.
type Data = Record<string, any>;

const frameOf = ({ frame, video }: Data, names: Names) => `frame ${frame} of ${names.video(video)}`;

const JOB_VERBS: Record<string, string> = { queued: "Started", cancelled: "Cancelled" };

const WORDING: Record<string, (data: Data, names: Names) => string> = {
  "project.created": ({ name }) => `Created the project ${name}`,
  "project.changed": ({ name }) =>
    name ? `Saved the project's details, as ${name}` : "Changed the description",
  "project.binned": () => "Moved the project to the bin",
  "project.restored": () => "Restored the project",
  "project.imported": ({ former_id }) => `Imported the project, which was number ${former_id} before`,
  "member.changed": ({ user, role }, names) =>
    role ? `Gave ${names.person(user)} the ${role} role` : `Removed ${names.person(user)} from the project`,
  "job.updated": ({ job }) => `${JOB_VERBS[job.state] ?? "Ended"}: ${job.title}`,
  "video.added": ({ name }) => `Added ${name}`,
  "video.changed": ({ video, changed }, names) =>
    `${changed.includes("calibration") ? "Calibrated" : "Changed the name or tags of"} ${names.video(video)}`,
  "shapes.changed": (data, names) => `Edited the labels on ${frameOf(data, names)}`,
  "frame.status": (data, names) =>
    data.status
      ? `Marked ${frameOf(data, names)} as ${data.status.replace("_", " ")}`
      : `Assigned ${count(data.frames.length, "frame")} of ${names.video(data.video)} to ` +
        (data.assignee ? names.person(data.assignee) : "no one"),
  "comment.changed": (data, names) => `Wrote or resolved a comment on ${frameOf(data, names)}`,
  "labels.imported": ({ shapes, frames }) =>
    `Imported ${count(shapes, "shape")} on ${count(frames, "frame")}`,
  "classes.changed": () => "Changed the classes",
  "policy.changed": () => "Changed what counts as a grain",
  "dataset.changed": () => "Froze a dataset",
  "model.changed": ({ model }, names) => `Added or changed ${names.model(model)}`,
  "axes.changed": ({ video }, names) => `Worked on the long axes of ${names.video(video)}`,
  "review.changed": ({ video, summary }, names) => `Review of ${names.video(video)}: ${summary}`,
  "review.commented": ({ video }, names) => `Wrote or resolved a review note on ${names.video(video)}`,
  "turntable.changed": ({ video }, names) => `Changed the turntable of ${names.video(video)}`,
  "simulation.changed": ({ name }) => `Added or changed the simulation ${name}`,
  "report.issued": ({ name }) => `Issued the report ${name}`,
};

/** An event as the log shows it. A kind without wording of its own is shown by its name. */
export function sentenceOf(kind: string, data: Data, names: Names): string {
  if (kind in WORDING) return WORDING[kind](data, names);
  const [noun, verb] = kind.split(".");
  const thing = noun === "video" || noun === "run" ? data.name : `the ${noun} “${data.name}”`;
  if (verb === "deleted") return `Moved ${thing} to the bin`;
  if (verb === "restored") return `Restored ${thing}`;
  return verb === "purged" ? `Deleted ${thing} for good` : kind;
}
