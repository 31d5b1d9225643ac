import * as fc from "fast-check";
import { expect, test } from "vitest";
import { contains, distance, longAxis, turn } from "./geometry";
import { Viewport } from "./viewport";

fc.configureGlobal({ seed: 1 });
const between = (min: number, max: number) => fc.double({ min, max, noNaN: true });
const point = fc.record({ x: between(0, 4000), y: between(0, 3000) });

test("a positive angle turns counter-clockwise on screen, where y is down", () => {
  expect(turn({ x: 1, y: 0 }, 90).y).toBeCloseTo(-1);
});

test("the long axis of a turned rectangle runs through it from end to end", () => {
  fc.assert(
    fc.property(point, between(-360, 360), (centre, angleDeg) => {
      const place = (x: number, y: number) => {
        const turned = turn({ x, y }, angleDeg);
        return { x: turned.x + centre.x, y: turned.y + centre.y };
      };
      const corners = [place(-30, -10), place(30, -10), place(30, 10), place(-30, 10)];
      const polygon = corners.flatMap(({ x, y }) => [x, y]);
      const ends = longAxis(polygon);
      for (const end of [place(-30, 0), place(30, 0)]) {
        expect(Math.min(...ends.map((found) => distance(found, end)))).toBeLessThan(1e-6);
      }
      expect([contains(polygon, place(29, 9)), contains(polygon, place(9, 29))]).toEqual([true, false]);
    }),
  );
});

test("zooming keeps the point under the pointer still, even at the limits", () => {
  fc.assert(
    fc.property(point, fc.array(between(0.01, 100)), (pointer, factors) => {
      const view = new Viewport({ width: 1920, height: 1080 });
      view.resize(900, 600);
      const under = view.toPicture(pointer);
      for (const factor of factors) view.zoomBy(factor, pointer);
      expect(distance(view.toPicture(pointer), under)).toBeLessThan(1e-6);
    }),
  );
});
