import { expect, test } from "vitest";
import { Track } from "./track";

test("no curve is drawn across frames in which the grain was not seen", () => {
  const track = new Track(1, "px", { frame: [2, 3, 7], time_s: [null, null, null], rotation_deg: [0, 1, 5] });
  expect(track.curve("rotation_deg")).toEqual([0, 1, null, 5]);
  expect(track.axis("frame")).toEqual([2, 3, 5, 7]);
  expect(track.spans.flat()).toEqual([2, 3, 7, 7]);
  expect([track.timed, track.at(5, "rotation_deg"), track.at(7, "rotation_deg")]).toEqual([false, null, 5]);
});
