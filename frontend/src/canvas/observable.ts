/** Something that changes outside React. `subscribe` fits `useSyncExternalStore`. */
export class Observable {
  private readonly listeners = new Set<() => void>();

  readonly subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  protected notify(): void {
    for (const listener of [...this.listeners]) listener();
  }
}
