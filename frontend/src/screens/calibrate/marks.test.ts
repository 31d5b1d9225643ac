import * as fc from "fast-check";
import { expect, test } from "vitest";
import { type Pair, parsePoints, pointsText, rigPart } from "./marks";

test("points read back from their text", () => {
  const coordinate = fc.integer({ min: -99999, max: 99999 }).map((tenths) => tenths / 10);
  fc.assert(
    fc.property(fc.array(fc.tuple(coordinate, coordinate)), (points) => {
      expect(parsePoints(pointsText(points))).toEqual(points);
    }),
    { seed: 1 },
  );
});

test("a decimal comma is refused, not misread", () => {
  expect(parsePoints("12,5")).toBeNull();
  expect(parsePoints("12,5 30,5")).toBeNull();
  expect(parsePoints("12, 5;")).toEqual([[12, 5]]);
});

test("rig parts share the first one's frame, and the reference goes with the last", () => {
  const outline: Pair[] = [
    [0, 0],
    [9, 0],
    [9, 9],
  ];
  const two = rigPart(1, 7).write(rigPart(0, 3).write({}, outline), outline);
  expect(two.reference).toEqual({ frame: 3, outlines_px: [outline, outline] });
  expect(rigPart(0, 3).write(rigPart(0, 3).write(two, []), []).reference).toBeNull();
});
