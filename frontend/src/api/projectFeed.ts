import { Observable } from "@/canvas/observable";
import { openResumingSocket } from "./resumingSocket";
import type { Job } from "./types";

export interface ProjectEvent<Data = Record<string, unknown>> {
  number: number;
  kind: string;
  actor: number | null;
  data: Data;
  created_at: string;
}

/** A project's events in order, each once, however often the connection drops. */
export class ProjectFeed extends Observable {
  state: "open" | "retrying" | "refused" = "open";
  /** Jobs as their latest events describe them. These overtake any fetched copy. */
  jobs: ReadonlyMap<number, Job> = new Map();
  private readonly handlers = new Set<(event: ProjectEvent) => void>();

  constructor(
    private readonly projectId: number,
    private lastEvent: number,
  ) {
    super();
  }

  /** Returns the function that closes the feed. */
  open(): () => void {
    return openResumingSocket({
      path: () => `/ws/projects/${this.projectId}/?after=${this.lastEvent}`,
      onMessage: (data) => this.receive(JSON.parse(data as string)),
      onState: (state) => {
        this.state = state;
        this.notify();
      },
    });
  }

  onEvent(handler: (event: ProjectEvent) => void): () => void {
    this.handlers.add(handler);
    return () => this.handlers.delete(handler);
  }

  private receive(event: ProjectEvent): void {
    this.lastEvent = event.number;
    if (event.kind === "job.updated") {
      const job = event.data.job as Job;
      this.jobs = new Map(this.jobs).set(job.id, job);
      this.notify();
    }
    for (const handler of [...this.handlers]) handler(event);
  }
}
