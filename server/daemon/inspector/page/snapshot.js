// A world at one time, ready to draw and to point at.

import { emptyBox, include, longerSide } from "./box.js";

/** @import {Box} from "./box.js" */
/** @import {Figure} from "./figure.js" */
/** @import {Body, Contact, Vec2} from "./schema.js" */

// Answers isPointInPath, and is never shown.
const tester = /** @type {CanvasRenderingContext2D} */ (
  document.createElement("canvas").getContext("2d")
);

/** A body with its figure at its pose, and the box around that. */
export class Placed {
  /** @param {Body} body @param {Figure} figure */
  constructor(body, figure) {
    const { x, y, angle, scale, flip_x, flip_y } = body.pose;
    const [cosine, sine] = [Math.cos(angle), Math.sin(angle)];
    const [across, down] = [flip_x ? -scale : scale, flip_y ? -scale : scale];
    this.body = body;
    this.figure = figure;
    // As a canvas names the entries of a matrix.
    this.a = cosine * across;
    this.b = sine * across;
    this.c = -sine * down;
    this.d = cosine * down;

    const { left, top, right, bottom } = figure.box;
    const [middle, centre] = [(left + right) / 2, (top + bottom) / 2];
    const [width, height] = [(right - left) / 2, (bottom - top) / 2];
    // A circle's box does not grow as it turns.
    const round = figure.parts.length === 1 && figure.parts[0].circle !== null;
    const reachX = round ? width * scale : Math.abs(this.a) * width + Math.abs(this.c) * height;
    const reachY = round ? reachX : Math.abs(this.b) * width + Math.abs(this.d) * height;
    this.left = x + this.a * middle + this.c * centre - reachX;
    this.top = y + this.b * middle + this.d * centre - reachY;
    this.right = this.left + 2 * reachX;
    this.bottom = this.top + 2 * reachY;
  }

  /** From the world to the figure's space. @param {Vec2} point */
  toLocal(point) {
    const { x, y, scale } = this.body.pose;
    const [dx, dy] = [(point.x - x) / scale ** 2, (point.y - y) / scale ** 2];
    return { x: this.a * dx + this.b * dy, y: this.c * dx + this.d * dy };
  }

  /** @param {Box} box */
  boxToLocal({ left, top, right, bottom }) {
    const local = emptyBox();
    for (const corner of [0, 1, 2, 3]) {
      const { x, y } = this.toLocal({ x: corner & 1 ? right : left, y: corner & 2 ? bottom : top });
      include(local, x, y);
    }
    return local;
  }

  /** Whether `point` is in it, or within `slack` of its outline. @param {Vec2} point */
  contains(point, slack = 0) {
    const outside = Math.max(
      this.left - point.x,
      point.x - this.right,
      this.top - point.y,
      point.y - this.bottom,
    );
    if (outside > slack || longerSide(this) <= 2 * slack) {
      return outside <= slack;
    }
    const { area, lines, mosaics } = this.figure;
    const { x, y } = this.toLocal(point);
    tester.lineWidth = (2 * slack) / this.body.pose.scale;
    return (
      (area !== null && tester.isPointInPath(area, x, y)) ||
      [area, lines].some((path) => path && slack > 0 && tester.isPointInStroke(path, x, y)) ||
      mosaics.some((mosaic) => mosaic.contains(x, y))
    );
  }
}

export class Snapshot {
  /** @type {Map<number, Placed>} */
  bodies = new Map();
  /** Each layer's bodies. @type {Map<string, Placed[]>} */
  layers = new Map();
  /** The ids of the bodies that are. @type {number[]} */
  continuous = [];

  /** @param {number} time @param {string[]} layers @param {Iterable<Placed>} bodies @param {Contact[]} contacts */
  constructor(time, layers, bodies, contacts) {
    this.time = time;
    this.contacts = contacts;
    layers.forEach((name) => this.layers.set(name, []));
    for (const placed of bodies) {
      const { id, layer, continuous } = placed.body;
      this.bodies.set(id, placed);
      this.layers.get(layer)?.push(placed);
      if (continuous) {
        this.continuous.push(id);
      }
    }
  }

  /** @param {ReadonlySet<string>} hidden */
  shownBodies(hidden) {
    return [...this.layers].flatMap(([name, bodies]) => (hidden.has(name) ? [] : bodies));
  }

  /** Smallest first. @param {Vec2} point @param {number} slack @param {ReadonlySet<string>} hidden */
  bodiesAt(point, slack, hidden) {
    return this.shownBodies(hidden)
      .filter((placed) => placed.contains(point, slack))
      .sort((a, b) => longerSide(a) - longerSide(b));
  }

  /** A body's id, with its label if it has one. @param {number} id */
  nameOf(id) {
    const label = this.bodies.get(id)?.body.label;
    return label ? `${label} (${id})` : String(id);
  }
}
