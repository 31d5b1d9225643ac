import * as fc from "fast-check";
import { expect, test } from "vitest";
import { cut, unite } from "./clipping";
import { areaOf, figureOf } from "./figure";
import { shapeAt, shapesIn } from "./hits";
import { autoLevels, FULL_RANGE, filterOf } from "./levels";
import { newShape, REGION } from "./shape";
import { square } from "./testing";

const star = fc
  .tuple(fc.array(fc.integer({ min: 15, max: 40 }), { minLength: 6, maxLength: 30 }), fc.boolean())
  .map(([radii, reversed]) => {
    const ring = radii.map((radius, at) => {
      const angle = (2 * Math.PI * at) / radii.length;
      return { x: 100 + radius * Math.cos(angle), y: 60 + radius * Math.sin(angle) };
    });
    return reversed ? ring.toReversed() : ring;
  });
const total = (rings: { x: number; y: number }[][]) => rings.reduce((sum, ring) => sum + areaOf(ring), 0);

test("a cut keeps the area, and joining the pieces gives one outline again", () => {
  const property = fc.property(star, fc.integer({ min: 0, max: 179 }), (ring, degrees) => {
    const [dx, dy] = [50 * Math.cos((degrees * Math.PI) / 180), 50 * Math.sin((degrees * Math.PI) / 180)];
    const pieces = cut(ring, [
      { x: 100 - dx, y: 60 - dy },
      { x: 100 + dx, y: 60 + dy },
    ]);
    expect(pieces).toHaveLength(2);
    expect(Math.abs(total(pieces) - areaOf(ring))).toBeLessThan(1.5);
    const joined = unite(pieces, 3);
    expect(joined).toHaveLength(1);
    expect(total(joined) / areaOf(ring)).toBeCloseTo(1, 1);
  });
  fc.assert(property, { seed: 1 });
});

test("a stroke that ends inside cuts nothing", () => {
  expect(
    cut(figureOf(square(0, 0, 20)).path, [
      { x: -5, y: 10 },
      { x: 12, y: 10 },
    ]),
  ).toHaveLength(1);
});

test.each([
  [
    "rectangle",
    [
      [30, 20],
      [10, 10],
    ],
    200,
  ],
  [
    "circle",
    [
      [50, 50],
      [50, 60],
    ],
    313.3,
  ],
  [
    "mask",
    [
      [2.5, 3],
      [11, 7],
    ],
    50,
  ],
  [
    "cuboid",
    [
      [0, 0],
      [5, 0],
      [5, 5],
    ],
    0,
  ],
])("a %s has its area", (shape_type, points, area) => {
  expect(figureOf({ shape_type, points }).areaPx2).toBeCloseTo(area, 1);
});

test("the smallest shape is hit, a line before it, and a region only by its edge", () => {
  const [region, large, small] = [
    square(0, 0, 200, { label: REGION }),
    square(10, 10, 80),
    square(20, 20, 20),
  ];
  const line = newShape({
    label: "grain",
    shape_type: "line",
    points: [
      [20, 30],
      [40, 30],
    ],
  });
  const hit = (x: number, y: number) => shapeAt([small, line, large, region], { x, y }, 1);
  expect([hit(25, 23), hit(30, 31), hit(70, 70), hit(150, 150), hit(199, 150)]).toEqual([
    small,
    line,
    large,
    undefined,
    region,
  ]);
  expect(shapesIn([region, large, small], { left: 40, top: 40, right: 120, bottom: 120 })).toEqual([large]);
});

test("automatic levels span a dim picture, and the filter maps them to black and white", () => {
  const rgba = Uint8ClampedArray.from({ length: 4 * 41 }, (_, at) => 10 + (at >> 2));
  const { black, white } = autoLevels(rgba, FULL_RANGE);
  expect([255 * black, 255 * white]).toEqual([expect.closeTo(10), expect.closeTo(50)]);
  const [gain, contrast] = (filterOf({ black, white }).match(/[\d.]+/g) ?? []).map(Number);
  const shown = (level: number) => contrast * (gain * level - 0.5) + 0.5;
  expect([shown(black), shown(white)]).toEqual([expect.closeTo(0), expect.closeTo(1)]);
});
