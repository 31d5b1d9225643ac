/** A request often leads straight to the next, and the person waits for them as one. */
const LINGER_MS = 40;

let waiting = 0;

// Unit tests have no document.
const show = () => globalThis.document?.getElementById("busy")?.toggleAttribute("data-busy", waiting > 0);

/** If `work` takes long enough to be noticed, the bar at the top of index.html runs until it has ended. */
export async function whileBusy<Result>(work: Promise<Result>): Promise<Result> {
  waiting += 1;
  show();
  try {
    return await work;
  } finally {
    setTimeout(() => {
      waiting -= 1;
      show();
    }, LINGER_MS);
  }
}
