/** Picture pixels unless said otherwise: origin at the top-left corner, y down. */
export interface Point {
  x: number;
  y: number;
}

export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** x0, y0, x1, y1, ... */
export type FlatPolygon = ArrayLike<number>;

export const clamp = (value: number, low: number, high: number) => Math.min(Math.max(value, low), high);

export const distance = (a: Point, b: Point) => Math.hypot(a.x - b.x, a.y - b.y);

export const boxAround = ({ x, y }: Point, radius: number): Box => ({
  left: x - radius,
  top: y - radius,
  right: x + radius,
  bottom: y + radius,
});

export function contains(polygon: FlatPolygon, { x, y }: Point): boolean {
  let inside = false;
  for (let i = 0, j = polygon.length - 2; i < polygon.length; j = i, i += 2) {
    const [xi, yi, xj, yj] = [polygon[i], polygon[i + 1], polygon[j], polygon[j + 1]];
    if (yi > y !== yj > y && x < ((xj - xi) * (y - yi)) / (yj - yi) + xi) inside = !inside;
  }
  return inside;
}

/** Turns about the origin, counter-clockwise on screen. */
export function turn({ x, y }: Point, angleDeg: number): Point {
  const [cos, sin] = [Math.cos((angleDeg * Math.PI) / 180), Math.sin((angleDeg * Math.PI) / 180)];
  return { x: x * cos + y * sin, y: y * cos - x * sin };
}

/** The axis of least inertia through the centroid, as long as the polygon is in that direction. */
export function longAxis(polygon: FlatPolygon): [Point, Point] {
  const [originX, originY] = [polygon[0], polygon[1]];
  let [area, sx, sy, sxx, syy, sxy] = [0, 0, 0, 0, 0, 0];
  for (let i = 0, j = polygon.length - 2; i < polygon.length; j = i, i += 2) {
    const [x0, y0] = [polygon[j] - originX, polygon[j + 1] - originY];
    const [x1, y1] = [polygon[i] - originX, polygon[i + 1] - originY];
    const cross = x0 * y1 - x1 * y0;
    area += cross / 2;
    sx += ((x0 + x1) * cross) / 6;
    sy += ((y0 + y1) * cross) / 6;
    sxx += ((x0 * x0 + x0 * x1 + x1 * x1) * cross) / 12;
    syy += ((y0 * y0 + y0 * y1 + y1 * y1) * cross) / 12;
    sxy += ((x0 * y1 + 2 * x0 * y0 + 2 * x1 * y1 + x1 * y0) * cross) / 24;
  }
  const [cx, cy] = area ? [sx / area, sy / area] : [0, 0];
  const angle = area && Math.atan2(2 * (sxy / area - cx * cy), (sxx - syy) / area - cx * cx + cy * cy) / 2;
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const centre = { x: originX + cx, y: originY + cy };
  let [low, high] = [0, 0];
  for (let i = 0; i < polygon.length; i += 2) {
    const along = (polygon[i] - centre.x) * cos + (polygon[i + 1] - centre.y) * sin;
    low = Math.min(low, along);
    high = Math.max(high, along);
  }
  const at = (along: number) => ({ x: centre.x + along * cos, y: centre.y + along * sin });
  return [at(low), at(high)];
}
