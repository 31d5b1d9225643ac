import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { TRAIL_FRAMES, TrackStore } from "./trackStore";
import { grainAt, TrackWindow } from "./trackWindow";

/** One 20 by 4 bar, standing upright at x = frame, y = 50. */
function windowOf(start: number, stop: number, id = 1): TrackWindow {
  const frames = Array.from({ length: stop - start }, (_, index) => start + index);
  const each = (value: number) => frames.map(() => value);
  const columns = {
    frame_offsets: [...frames, stop].map((frame) => frame - start),
    ...{ track_id: each(id), x_px: frames, y_px: each(50), angle_deg: each(90) },
    ...{ score: each(1), doubt: each(0), has_rotation: each(1) },
    ...{ grain_id: [id], outline_px: [-10, -2, 10, -2, 10, 2, -10, 2] },
  };
  const values: number[] = [];
  const arrays = Object.fromEntries(
    Object.entries(columns).map(([name, column]) => {
      const offset = 4 * (values.push(...column) - column.length);
      return [name, { type: "float32", offset, length: column.length }];
    }),
  );
  const header = Buffer.from(JSON.stringify({ start, stop, outline_points: 4, labels: ["bar"], arrays }));
  const parts = [Uint32Array.of(header.length), Float32Array.from(values)].map(({ buffer }) =>
    Buffer.from(buffer),
  );
  return new TrackWindow(new Uint8Array(Buffer.concat([parts[0], header, parts[1]])).buffer);
}

const settled = () => new Promise(setImmediate);

test("a click finds a grain by its turned outline", () => {
  const grains = windowOf(90, 110).grains(100);
  expect(grainAt(grains, { x: 100, y: 58 })?.id).toBe(1);
  expect(grainAt(grains, { x: 108, y: 50 })).toBeUndefined();
});

test("wherever one looks while frames arrive, that frame and its trail get loaded", async () => {
  const moves = fc.array(fc.tuple(fc.integer({ min: 1, max: 200 }), fc.nat(3000)), { minLength: 1 });
  const property = fc.asyncProperty(moves, async (steps) => {
    const store = new TrackStore(async (start, stop) => windowOf(start, stop));
    for (const [arrived, wish] of steps) {
      store.setFramesReady(store.framesReady + arrived);
      const frame = wish % store.framesReady;
      store.watch(frame);
      await settled();
      for (const at of [frame, Math.max(0, frame - TRAIL_FRAMES)]) expect(store.grain(at, 1)?.x).toBe(at);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});

test("an answer from before an edit never replaces the edited tracks", async () => {
  const answers: ((window: TrackWindow) => void)[] = [];
  const store = new TrackStore(() => new Promise((resolve) => answers.push(resolve)));
  store.setFramesReady(10);
  store.watch(3);
  store.reload();
  answers[1](windowOf(0, 10, 2));
  await settled();
  answers[0](windowOf(0, 10, 1));
  await settled();
  expect(store.grains(3).map(({ id }) => id)).toEqual([2]);
});

test("a failed load is reported, and tried again", async () => {
  vi.useFakeTimers();
  const load = vi.fn().mockRejectedValueOnce(new Error("No answer.")).mockResolvedValue(windowOf(0, 10));
  const store = new TrackStore(load);
  store.setFramesReady(10);
  store.watch(0);
  await vi.advanceTimersByTimeAsync(1);
  expect(store.error).toBe("No answer.");
  await vi.runAllTimersAsync();
  vi.useRealTimers();
  expect([store.error, store.grains(0).length]).toEqual([null, 1]);
});
