import { expect, test } from "vitest";
import { parseFrames } from "./frameList";

test("frames, ranges and steps are read in any order", () => {
  expect(parseFrames(" 90, 3–5; 0-99 every 40,4,", 100)).toEqual([0, 3, 4, 5, 40, 80, 90]);
});

test.each([
  ["", "at least one"],
  ["1.5", "not a frame"],
  ["9-3", "no frames"],
  ["0-9 every 0", "no frames"],
  ["1000000", "last frame is 999999"],
  ["0-999999", "over 10,000"],
])("%j is refused", (text, message) => {
  expect(() => parseFrames(text, 1e6)).toThrow(message);
});
