import type { Point } from "@/canvas/geometry";
import { Observable } from "@/canvas/observable";
import type { Viewport } from "@/canvas/viewport";
import { perform } from "./commands";
import { isOutline } from "./figure";
import { Outliner, type Prompt } from "./outliner";
import type { Change, Shape } from "./shape";
import type { Sheet } from "./sheet";
import { MACHINES, type ToolName } from "./tools";
import { Driver } from "./tools/driver";
import type { Scene } from "./tools/machine";

export interface Services {
  outline(frame: number, prompt: Prompt, levels: number[] | null): Promise<number[][]>;
  /** Ids that no frame of the video has, and that nobody else will be given. */
  takeGroupIds(count: number): Promise<number[]>;
}

/** What one person has in hand: a frame, a tool, a class and a selection. */
export class Editor extends Observable {
  tool: ToolName = "select";
  /** The class of new shapes. */
  label = "grain";
  /** What is drawn and can be touched: the sheet's shapes, less those that are hidden. */
  shapes: Shape[] = [];
  selected: Shape[] = [];
  /** Whether the selection came from stepping through the shapes. */
  walking = false;
  outlinesHidden = false;
  hiddenLabels: ReadonlySet<string> = new Set();
  /** An earlier revision that is being looked at. Nothing can be edited meanwhile. */
  past: { revision: number; shapes: Shape[] } | null = null;
  /** Where a comment is about to be pinned. */
  pinAt: Point | null = null;
  /** A sentence about what has just happened, or could not. */
  notice: { text: string } | null = null;

  /** The black and white levels of a source of more than 8 bits, so that SAM sees what the person sees. */
  levels: number[] | null = null;

  /** Steps that wait for group ids before they can be committed. */
  idsAwaited = 0;

  readonly driver: Driver;
  readonly outliner: Outliner;
  private selectedIds: string[] = [];
  private sheetShapes: Shape[] = [];
  private lastIds: Promise<unknown> = Promise.resolve();
  private stopFollowing: () => void;

  constructor(
    public sheet: Sheet,
    readonly view: Viewport,
    private readonly services: Services,
  ) {
    super();
    this.driver = new Driver(
      MACHINES.select,
      () => this.scene,
      (command) => perform(this, command),
    );
    this.outliner = new Outliner((frame, prompt) => services.outline(frame, prompt, this.levels));
    this.stopFollowing = sheet.subscribe(() => this.follow());
    this.refresh();
  }

  get scene(): Scene {
    const [shapes, selected] = this.past ? [[], []] : [this.shapes, this.selected];
    return { shapes, selected, pixel: 1 / this.view.scale, size: this.view.picture };
  }

  /** Whether closing the page would lose something that is not in the outbox yet. */
  get unfinished(): boolean {
    return this.driver.busy || this.outliner.waiting.length > 0 || this.idsAwaited > 0;
  }

  get selectedOutlines(): Shape[] {
    return this.selected.filter(isOutline);
  }

  show(sheet: Sheet): void {
    if (sheet === this.sheet) return;
    this.driver.feed({ kind: "finish" });
    this.stopFollowing();
    this.sheet = sheet;
    this.stopFollowing = sheet.subscribe(() => this.follow());
    this.selectedIds = [];
    this.past = this.pinAt = null;
    this.refresh();
  }

  use(tool: ToolName): void {
    this.driver.use(MACHINES[tool]);
    this.set({ tool, pinAt: null, ...(tool !== "select" && { past: null }) });
  }

  select(shapes: Shape[], { walking = false } = {}): void {
    this.walking = walking;
    this.selectedIds = shapes.map(({ id }) => id);
    this.refreshSelection();
  }

  say(text: string): void {
    this.set({ notice: { text } });
  }

  set(
    values: Partial<
      Pick<
        Editor,
        "tool" | "label" | "pinAt" | "notice" | "past" | "outlinesHidden" | "hiddenLabels" | "levels"
      >
    >,
  ) {
    Object.assign(this, values);
    if (["past", "outlinesHidden", "hiddenLabels"].some((key) => key in values)) this.refresh();
    else this.notify();
  }

  /** Commits one step on this frame. What was just made is never left hidden. */
  commit(summary: string, changes: Change[], select?: Shape[]): void {
    if (select) this.reveal(select);
    this.sheet.commit(summary, changes);
    if (select) this.select(select);
  }

  /** Calls `commit` with that many new group ids, at once if it needs none. Waiting steps keep their order. */
  async withGroupIds(count: number, commit: (ids: number[]) => void): Promise<void> {
    if (!count) return commit([]);
    this.idsAwaited++;
    this.notify();
    const ids = Promise.all([this.services.takeGroupIds(count), this.lastIds]);
    this.lastIds = ids;
    commit((await ids)[0]);
    this.idsAwaited--;
    this.notify();
  }

  reveal(shapes: Shape[]): void {
    const hiddenLabels = new Set(this.hiddenLabels);
    for (const { label } of shapes) hiddenLabels.delete(label);
    if (this.outlinesHidden || hiddenLabels.size < this.hiddenLabels.size)
      this.set({ outlinesHidden: false, hiddenLabels });
  }

  private follow(): void {
    if (this.sheet.shapes !== this.sheetShapes) this.refresh();
    else this.notify();
  }

  private refresh(): void {
    this.sheetShapes = this.sheet.shapes;
    const all = this.past?.shapes ?? this.sheet.shapes;
    this.shapes = this.outlinesHidden ? [] : all.filter(({ label }) => !this.hiddenLabels.has(label));
    this.refreshSelection();
  }

  private refreshSelection(): void {
    const ids = new Set(this.past ? [] : this.selectedIds);
    const selected = this.shapes.filter(({ id }) => ids.has(id));
    const same =
      selected.length === this.selected.length && selected.every((shape, at) => shape === this.selected[at]);
    if (!same) this.selected = selected;
    this.notify();
  }
}
