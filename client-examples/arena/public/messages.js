// What the browser and the game server say to each other, as JSON. Times are in ticks.

/** @import { input, Verdict } from "collide-client" */

/**
 * @typedef {{ x: number, y: number }} Point
 * @typedef {Point & { shape: input.Part[], flipX?: boolean }} Wall
 *
 * @typedef {{ run: Point, aim: Point }} Input
 * @typedef {{ aim: Point, target: number, time?: number }} Shot with no time, it is not rewound
 *
 * @typedef {object} Welcome the server's first message; snapshots follow
 * @property {number} you
 * @property {number} ticksASecond
 * @property {{ width: number, height: number, walls: Wall[] }} level
 * @property {Record<"player" | "ball" | "pickup", input.Part[]>} shapes
 *
 * @typedef {Point & { id: number, name: string, aim: Point } & Standing} Player
 * @typedef {{ health: number, score: number, deaths: number }} Standing
 *
 * @typedef {object} Snapshot
 * @property {number} time
 * @property {Player[]} players
 * @property {(Point & { id: number, owner: number })[]} balls
 * @property {Point} [pickup]
 * @property {Report[]} reports
 *
 * @typedef {object} Report how a shot was judged
 * @property {number} shooter
 * @property {number} tick
 * @property {Point} start
 * @property {Point} end
 * @property {Verdict | "TOO_OLD"} verdict
 * @property {string} [part]
 * @property {number} missedBy
 * @property {Point} [targetWas] in the world in which it was judged
 * @property {number} rewoundMs
 */
export {};
