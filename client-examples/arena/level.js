// What the arena is made of. The browser draws these same parts, so what is seen is what collides.
import { capsule, circle, mask, polygon, rect } from "collide-client";

export const WIDTH = 1120;
export const HEIGHT = 640;

export const PLAYER = [
  circle(9, { y: -15, name: "head" }),
  capsule([0, 3], [0, 10], 11, { name: "body" }),
];
export const BALL = [circle(5)];
export const PICKUP = [circle(16)];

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
const ROCK = [
  mask(
    [
      ".......######...........",
      ".....##########.....##..",
      "...#############...####.",
      "..###############..####.",
      "..######...######...##..",
      ".######.....######......",
      ".######.....#######.....",
      "########...#########....",
      "######################..",
      "#######################.",
      ".######################.",
      ".########......########.",
      "..######........#######.",
      "...####..........#####..",
      "..................###...",
    ],
    { cellWidth: 7, cellHeight: 7 },
  ),
];

export const WALLS = [
  { shape: BORDER, x: 0, y: 0 },
  { shape: CUP, x: WIDTH / 2, y: 240 },
  { shape: CORNER, x: 110, y: 150 },
  { shape: CORNER, x: WIDTH - 110, y: 150, flipX: true },
  { shape: WEDGE, x: 400, y: 500 },
  { shape: WEDGE, x: WIDTH - 400, y: 500, flipX: true },
  { shape: ROCK, x: 150, y: 400 },
  { shape: ROCK, x: WIDTH - 150, y: 400, flipX: true },
];

export const SPAWNS = [
  { x: WIDTH / 2, y: 220 },
  { x: 70, y: 570 },
  { x: WIDTH - 70, y: 570 },
  { x: 200, y: 240 },
  { x: WIDTH - 200, y: 240 },
];
export const PICKUP_PLACE = { x: WIDTH / 2, y: 500 };

/** Where the practice target runs to and fro. */
export const LANE = { left: 120, right: WIDTH - 120, y: 80 };
