// What the game server and the page must agree on. Both import this file.
import { capsule, circle } from "collide-client";

/** @import { World } from "collide-client" */
/** @import { Input, Point } from "./messages.js" */

export const TICK_MS = 1000 / 30;
/** In pixels a millisecond. */
export const RUN_SPEED = 0.18;
export const LONGEST_INPUT_MS = 100;
export const MOST_UNANSWERED_INPUTS = 250;
export const SIGHT = 600;
export const BLAST_RADIUS = 110;

export const WIDTH = 1120;
export const HEIGHT = 640;
export const PLAYER = [
  circle(9, { y: -15, name: "head" }),
  capsule([0, 3], [0, 10], 11, { name: "body" }),
];
export const GRENADE = [circle(5)];
export const PICKUP = [circle(16)];
export const WALLS = { layers: ["walls"] };

/**
 * A vector's direction, at another length. Math.hypot may differ between machines; sqrt does not.
 * @param {Point} vector
 * @param {number} length
 */
export function resized({ x, y }, length) {
  const scale = length / (Math.sqrt(x * x + y * y) || 1);
  return { x: x * scale, y: y * scale };
}

/**
 * @template {"sync" | "async"} Mode
 * @param {World<Mode>} world
 * @param {Point & { id: number }} player
 */
export function putPlayer(world, { id, x, y }) {
  return world.put(id, { shape: PLAYER, x, y, layer: "players", group: id });
}

/**
 * Plays one input: on the server in the true world, and on the page in its copy.
 * @template {"sync" | "async"} Mode
 * @param {World<Mode>} world
 * @param {number} id
 * @param {Input} input
 */
export function run(world, id, input) {
  const delta = resized(input.run, RUN_SPEED * input.ms);
  return world.move(id, delta, { apply: true, filter: { layers: ["walls", "players"] } });
}

/**
 * A shot's name in the recording. The page lists it, so that a player can quote it.
 * @param {{ shooter: number, tick: number }} shot
 */
export const tagOf = ({ shooter, tick }) => `${shooter}-${tick}`;
