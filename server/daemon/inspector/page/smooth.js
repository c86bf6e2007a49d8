// The outline of a smooth mask, as the server works it out: marching squares between the cells'
// centres, crossing where a blur of the cells is half solid. Lengths are in cells.

/** @import {Vec2} from "./schema.js" */

/** `edge` is set if the way to the next point is part of the outline. @typedef {Vec2 & {edge: boolean}} Point */

const RADIUS = 7; // of the blur
const CLEARANCE = 1 / 32; // between the outline and a cell's centre

/** A cell plays no part in a square that is further off than this. */
export const REACH = RADIUS + 1;

/** @param {number} value @param {number} low @param {number} high */
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export class Smoother {
  #width;
  #height;
  #isSolid;

  /** @param {number} width @param {number} height @param {(i: number, j: number) => boolean} isSolid */
  constructor(width, height, isSolid) {
    this.#width = width;
    this.#height = height;
    this.#isSolid = isSolid;
  }

  /** Past the border, the nearest cell stands in. @param {number} i @param {number} j */
  #cell(i, j) {
    return this.#isSolid(clamp(i, 0, this.#width - 1), clamp(j, 0, this.#height - 1));
  }

  /** How far a cell's blur is on the cell's own side of a half. @param {number} i @param {number} j */
  #lead(i, j) {
    const solid = this.#cell(i, j);
    let sum = 0;
    for (let y = -RADIUS; y <= RADIUS; y++) {
      for (let x = -RADIUS; x <= RADIUS; x++) {
        const weight = (RADIUS + 1 - Math.abs(x)) * (RADIUS + 1 - Math.abs(y));
        sum += this.#cell(i + x, j + y) === solid ? weight : -weight;
      }
    }
    return Math.max(sum, 0);
  }

  /** Of square (i, j), which lies between cells i - 1 and i. @param {number} i @param {number} j */
  solidCorners(i, j) {
    return (
      +this.#cell(i - 1, j - 1) + +this.#cell(i, j - 1) + +this.#cell(i, j) + +this.#cell(i - 1, j)
    );
  }

  /**
   * The solid part of the squares from `first` up to `end` in row j: one square, or full ones.
   *
   * @param {number} first @param {number} end @param {number} j @returns {Point[]}
   */
  solidPart(first, end, j) {
    const [left, right] = [first - 1, end - 1];
    const corners = [
      [left, j - 1],
      [right, j - 1],
      [right, j],
      [left, j],
    ];
    const onBorder = [j === 0, right === this.#width, j === this.#height, first === 0];
    /** @type {Point[]} */
    const points = [];
    /** @param {number} x @param {number} y @param {boolean} edge */
    const add = (x, y, edge) =>
      points.push({ x: clamp(x + 0.5, 0, this.#width), y: clamp(y + 0.5, 0, this.#height), edge });
    corners.forEach(([x, y], side) => {
      const [nextX, nextY] = corners[(side + 1) % 4];
      const solid = this.#cell(x, y);
      if (solid) {
        add(x, y, onBorder[side]);
      }
      if (solid !== this.#cell(nextX, nextY)) {
        const [here, there] = [this.#lead(x, y), this.#lead(nextX, nextY)];
        const share =
          here + there > 0 ? clamp(here / (here + there), CLEARANCE, 1 - CLEARANCE) : 0.5;
        add(x + (nextX - x) * share, y + (nextY - y) * share, solid || onBorder[side]);
      }
    });
    return points;
  }
}
