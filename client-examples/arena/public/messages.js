// What the page and the game server say to each other, as JSON. Times are in ticks.

/** @import { Verdict } from "collide-client" */

/**
 * @typedef {{ x: number, y: number }} Point
 *
 * @typedef {object} Input what a player did in one frame, or with one click
 * @property {number} number counts up
 * @property {Point} run a direction
 * @property {number} ms how long it ran
 * @property {Point} aim an offset from the player
 * @property {{ target: number, time?: number }} [shot] with no time, it is not rewound
 * @property {boolean} [grenade]
 *
 * @typedef {Point & { id: number, name: string, facing: number, health: number }} Figure
 *
 * @typedef {object} Snapshot what one player is told of a tick
 * @property {number} time
 * @property {number} you
 * @property {number} answered the number of your last input that has been played
 * @property {Figure} [me] unless you are dead
 * @property {string} [killer] if you are
 * @property {Figure[]} enemies
 * @property {(Point & { id: number })[]} grenades
 * @property {(Point & { tick: number })[]} blasts
 * @property {Point} [pickup]
 * @property {Report[]} reports
 * @property {{ id: number, name: string, score: number }[]} scores
 * @property {string} walls an update for the page's copy of them, in base64
 * @property {number} craters how many there have been, so that the page knows when to repaint
 *
 * @typedef {object} Report how a shot was judged
 * @property {number} shooter
 * @property {number} tick
 * @property {Point} start
 * @property {Point} end
 * @property {Verdict | "TOO_OLD"} verdict
 * @property {number} rewoundMs
 * @property {string} [part]
 * @property {number} [missedBy]
 * @property {Point} [targetWas] in the world in which it was judged
 */
export {};
