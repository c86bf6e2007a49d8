// What the arena is made of. The page never reads this file: it paints its copy of the world.
import { mask, polygon, rect } from "collide-client";

import { HEIGHT, WIDTH } from "./public/rules.js";

/** @param {string} points as in SVG */
function outline(points) {
  return polygon(
    points.split(" ").map((point) => {
      const [x, y] = point.split(",").map(Number);
      return { x, y };
    }),
  );
}

const BORDER = [
  rect(WIDTH, 12, { x: 0, y: 0 }),
  rect(WIDTH, 12, { x: 0, y: HEIGHT - 12 }),
  rect(12, HEIGHT, { x: 0, y: 0 }),
  rect(12, HEIGHT, { x: WIDTH - 12, y: 0 }),
];
const CUP = [outline("-110,0 -90,0 -70,50 70,50 90,0 110,0 84,70 -84,70")];
const CORNER = [outline("0,0 130,0 130,20 34,20 20,34 20,130 0,130")];
const WEDGE = [outline("0,0 70,-50 70,-26 34,0 70,26 70,50")];

/**
 * A lumpy oval about its position, with a cell for each pixel.
 * @param {number} width
 * @param {number} height
 */
function rock(width, height) {
  const isSolid = (/** @type {number} */ x, /** @type {number} */ y) => {
    const angle = Math.atan2(y, x);
    const lumps = 0.07 * Math.sin(3 * angle + width) + 0.04 * Math.sin(7 * angle + height);
    return Math.hypot(x, y) < 0.88 + lumps;
  };
  const across = (/** @type {number} */ length) =>
    Array.from({ length }, (_, i) => (2 * i) / length - 1);
  const rows = across(height).map((y) => across(width).map((x) => (isSolid(x, y) ? "#" : ".")));
  const cells = rows.map((row) => row.join(""));
  return [mask(cells, { x: -width / 2, y: -height / 2, smooth: true })];
}

export const MASONRY = [
  { shape: BORDER, x: 0, y: 0 },
  { shape: CUP, x: WIDTH / 2, y: 240 },
  { shape: CORNER, x: 110, y: 150 },
  { shape: CORNER, x: WIDTH - 110, y: 150, flipX: true },
  { shape: WEDGE, x: 430, y: 470 },
  { shape: WEDGE, x: WIDTH - 430, y: 470, flipX: true },
];
export const ROCKS = [
  { shape: rock(260, 200), x: 235, y: 440 },
  { shape: rock(250, 210), x: WIDTH - 235, y: 440 },
];

/** More than there are players, and so far apart that none of them can stand on two. */
export const SPAWNS = [
  { x: WIDTH / 2, y: 220 },
  ...[590, 220, 340, 465].flatMap((y) => [60, WIDTH - 60].map((x) => ({ x, y }))),
  ...[200, 320, 440, 680, 800, 920].flatMap((x) => [590, 205].map((y) => ({ x, y }))),
];
export const PICKUP_PLACE = { x: WIDTH / 2, y: 470 };

/** Where the practice target runs to and fro. */
export const LANE = { left: 120, right: WIDTH - 120, y: 80 };
