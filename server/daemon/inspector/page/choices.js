// All that the user has chosen. The picture, the panels and the question to the server follow from it.

/** @import {Filter, Vec2} from "./schema.js" */

/**
 * A ray or a shot. It stays what it is, whichever tool is picked up afterwards to look at it.
 *
 * @typedef {object} Path
 * @property {"ray" | "shot"} kind
 * @property {Vec2} start
 * @property {Vec2} end
 * @property {number} shooter the body that it was started in, or 0
 * @property {number} group the shooter's
 * @property {{target: number, filter: Filter | null} | null} recorded what the game asked for
 */

export class Choices {
  /** What a drag does. @type {"pan" | "ray" | "shot"} */
  tool = "pan";
  /** The panel that a small screen shows. */
  tab = "layers";
  /** Layers, by name. @type {ReadonlySet<string>} */
  hidden = new Set();
  contacts = true;
  labels = true;
  /** A body's id, or 0. */
  selected = 0;

  /** @type {Path | null} */
  path = null;
  /** Whether the path's end follows the crosshair. */
  aiming = false;
  sensors = false;
  oneWay = false;
  radius = 0;
  forgiveness = 0;

  #changed;

  /** @param {() => void} changed */
  constructor(changed) {
    this.#changed = changed;
  }

  /** The only way to change any. @param {Partial<Choices>} changes */
  update(changes) {
    Object.assign(this, changes);
    this.#changed();
  }
}
