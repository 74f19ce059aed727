// Points, boxes and strokes.

/** @import { Box, Point, Stroke } from "./types.d.ts" */

/** @param {Point} a @param {Point} b */
export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** @param {Box} box @returns {Point} */
export const sizeOf = (box) => [box[2] - box[0], box[3] - box[1]];

/** @param {Box} box @returns {Point} */
export const middleOf = (box) => [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2];

/** @param {Box} box */
export const areaOf = (box) => Math.max(0, box[2] - box[0]) * Math.max(0, box[3] - box[1]);

/** @param {Box} box @param {number} by @returns {Box} */
export const padded = (box, by) => [box[0] - by, box[1] - by, box[2] + by, box[3] + by];

/** @param {Box} box @param {Point} point */
export const holds = (box, [x, y]) => box[0] <= x && x <= box[2] && box[1] <= y && y <= box[3];

/** @param {Box} a @param {Box} b @returns {Box} */
export const common = (a, b) => [
  Math.max(a[0], b[0]),
  Math.max(a[1], b[1]),
  Math.min(a[2], b[2]),
  Math.min(a[3], b[3]),
];

/** Intersection over union. @param {Box} a @param {Box} b */
export function overlap(a, b) {
  const shared = areaOf(common(a, b));
  return shared / (areaOf(a) + areaOf(b) - shared || 1);
}

/**
 * The item with the highest score, if that is over `least`.
 * @template T @param {T[]} items @param {(item: T) => number} score @param {number} least
 */
export function best(items, score, least) {
  const scores = items.map(score);
  const top = Math.max(...scores);
  return top > least ? items[scores.indexOf(top)] : undefined;
}

/** @param {Point[]} points @returns {Box} */
export function boxRound(points) {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const [x, y] of points) {
    [left, top] = [Math.min(left, x), Math.min(top, y)];
    [right, bottom] = [Math.max(right, x), Math.max(bottom, y)];
  }
  return [left, top, right, bottom];
}

/** @param {DOMMatrix} matrix @param {Point} point @returns {Point} */
export const mapped = ({ a, b, c, d, e, f }, [x, y]) => [a * x + c * y + e, b * x + d * y + f];

/** `matrix` may turn by quarters only. @param {DOMMatrix} matrix @param {Box} box */
export const mappedBox = (matrix, [left, top, right, bottom]) =>
  boxRound([mapped(matrix, [left, top]), mapped(matrix, [right, bottom])]);

/** @param {Box} box @param {number} degrees */
export const turnedBox = (box, degrees) => mappedBox(new DOMMatrix().rotate(degrees), box);

/** The map from the unit square to `box`. @param {Box} box */
export const spanning = (box) =>
  new DOMMatrix([box[2] - box[0], 0, 0, box[3] - box[1], box[0], box[1]]);

/** @param {Point} point @param {Point} a @param {Point} b */
function distanceToSegment([x, y], [ax, ay], [bx, by]) {
  const [dx, dy] = [bx - ax, by - ay];
  const along = ((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy || 1);
  const within = Math.max(0, Math.min(1, along));
  return distance([x, y], [ax + within * dx, ay + within * dy]);
}

/** Its sign is the side of the line through `a` and `b`. @type {(...points: Point[]) => number} */
const side = (p, a, b) => (b[0] - a[0]) * (p[1] - a[1]) - (b[1] - a[1]) * (p[0] - a[0]);

/**
 * Whether a move from `from` to `to` comes within `reach` of the stroke.
 * @param {Stroke} stroke @param {Point} from @param {Point} to @param {number} reach
 */
export function passes(stroke, from, to, reach) {
  return stroke.some((b, n) => {
    const a = stroke[n - 1] ?? b;
    const crosses =
      side(from, a, b) * side(to, a, b) < 0 && side(a, from, to) * side(b, from, to) < 0;
    const ends = Math.min(distanceToSegment(from, a, b), distanceToSegment(to, a, b));
    return crosses || Math.min(ends, distanceToSegment(b, from, to)) < reach;
  });
}
