import type { ComponentType } from "react";
import type { Role, Video } from "@/api/types";

export type Needed = Role | "administrator";

/** Where a video stands in one step. `note` says it in a few words, such as "3 frames labelled". */
export interface Standing {
  state: "todo" | "running" | "done" | "attention";
  note?: string;
}

export interface Step {
  label: string;
  /** Calibrate 10, Label 20, Train 30, Analyse 40, Review 50, Report 60. */
  order: number;
  /** The button that offers this step when it is the next, such as "Label frames". */
  action: string;
  /** A hook, run for each video in a list: read project-wide queries, not one for each video. */
  useStanding(video: Video): Standing;
  /** Whether a single photograph has this step too. */
  forPhotos?: boolean;
  /** It is not offered as the next step to someone below this role. */
  role?: Role;
}

/**
 * Each folder under `screens/` has a `screen.ts` whose default export is a list of these.
 * It is loaded with the first page, so it should import little; `load` brings in the rest.
 */
export interface Screen {
  /**
   * What `path` is relative to, and which hooks work inside:
   * public `/`; site `/` with `useUser`; project `/projects/1/` with `useProject` too;
   * video `/projects/1/videos/2/` with `useVideo` too.
   */
  scope: "public" | "site" | "project" | "video";
  path: string;
  load(): Promise<{ default: ComponentType }>;
  /** A tab in the top bar of the site or project. With a `role`, the screen is closed to others. */
  tab?: { label: string; order: number; role?: Needed };
  /** A place in each video's step bar. */
  step?: Step;
  /** Shown in the top bar of every screen, in any project or none. */
  barItem?: ComponentType;
}

const declared = import.meta.glob<Screen[]>("../screens/*/screen.ts", { eager: true, import: "default" });

export const screens = Object.values(declared).flat();

export const screensIn = (scope: Screen["scope"]) => screens.filter((screen) => screen.scope === scope);

export const steps = screensIn("video")
  .flatMap(({ step, path }) => (step ? [{ ...step, path }] : []))
  .sort((a, b) => a.order - b.order);

export const tabsIn = (scope: Screen["scope"]) =>
  screensIn(scope)
    .flatMap(({ tab, path }) => (tab ? [{ ...tab, path }] : []))
    .sort((a, b) => a.order - b.order);
