// A mask, drawn at about the screen's resolution whatever its own.
//
// Level n has a cell for each 2^n x 2^n of the mask's, solid if any of them is. A level is cut into
// tiles, whose paths are made when they first come into sight. A smooth mask shows its outline at
// level 0; at the others its cells are within a pixel of that.

import { copyOf, halve, isSolid, paste } from "./bits.js";
import { REACH, Smoother } from "./smooth.js";

/** @import {Box} from "./box.js" */
/** @import {Edge} from "./figure.js" */
/** @import {Mask, Patch} from "./schema.js" */

/** `sides` holds the outer edges that face each of SIDES, and `edges` those of a smooth outline. */
/** @typedef {{area: Path2D, rules: Path2D, outline: Path2D, sides: Path2D[], edges: Edge[]}} Tile */

export const SIDES = [
  { x: 0, y: -1 },
  { x: -1, y: 0 },
  { x: 0, y: 1 },
  { x: 1, y: 0 },
];

const TILE_CELLS = 128;
const MAX_TILES = 1024;

/**
 * Calls `found` for each longest run from `first` up to `end` that passes `test`.
 *
 * @param {number} first @param {number} end @param {(n: number) => boolean} test
 * @param {(first: number, end: number) => void} found
 */
function eachRun(first, end, test, found) {
  for (let n = first; n < end; n++) {
    const start = n;
    while (n < end && test(n)) {
      n++;
    }
    if (n > start) {
      found(start, n);
    }
  }
}

/** @param {number} level @param {number} column @param {number} row */
const keyOf = (level, column, row) => `${level} ${column} ${row}`;

export class Mosaic {
  /** @type {Map<string, Tile>} */
  #tiles = new Map();
  #levels;
  #smoother;
  #mask;

  /** @param {Mask} mask */
  constructor(mask) {
    const { x, y, cell_width, cell_height, bits, smooth } = mask;
    this.#mask = mask;
    this.corner = { x, y };
    this.cell = { x: cell_width || 1, y: cell_height || 1 };
    this.bits = bits;
    this.#levels = [bits];
    this.#smoother = smooth && new Smoother(bits.width, bits.height, (i, j) => isSolid(bits, i, j));
  }

  /** A mosaic with other cells, which shares the tiles that they do not reach. @param {Patch[]} patches */
  edited(patches) {
    const levels = this.#levels.map(copyOf);
    const mosaic = new Mosaic({ ...this.#mask, bits: levels[0] });
    mosaic.#levels = levels;
    mosaic.#tiles = new Map(this.#tiles);
    for (const { x, y, bits } of patches) {
      paste(bits, levels[0], x, y);
      levels.forEach((cells, level) => {
        const [left, top] = [x >> level, y >> level];
        const [right, bottom] = [(x + bits.width - 1) >> level, (y + bits.height - 1) >> level];
        if (level > 0) {
          halve(levels[level - 1], cells, top, bottom + 1);
        }
        mosaic.#forget(level, { left, top, right, bottom });
      });
    }
    return mosaic;
  }

  /** Drops the tiles whose paths depend on these cells. @param {number} level @param {Box} cells */
  #forget(level, { left, top, right, bottom }) {
    /** @param {number} cell */
    const tileOf = (cell) => Math.floor(cell / TILE_CELLS);
    for (let row = tileOf(top - REACH); row <= tileOf(bottom + REACH); row++) {
      for (let column = tileOf(left - REACH); column <= tileOf(right + REACH); column++) {
        this.#tiles.delete(keyOf(level, column, row));
      }
    }
  }

  /** In the shape's space. @param {number} x @param {number} y */
  contains(x, y) {
    const { corner, cell } = this;
    return isSolid(
      this.bits,
      Math.floor((x - corner.x) / cell.x),
      Math.floor((y - corner.y) / cell.y),
    );
  }

  /** @param {Box} sight in the shape's space @param {number} zoom pixels to its unit */
  *tilesIn(sight, zoom) {
    const { corner, cell, bits } = this;
    const merged = Math.min(
      1 / (zoom * Math.max(cell.x, cell.y)),
      Math.max(bits.width, bits.height),
    );
    const level = Math.max(0, Math.ceil(Math.log2(merged)));
    const cells = TILE_CELLS * 2 ** level;
    const left = Math.max(0, (sight.left - corner.x) / cell.x) / cells;
    const top = Math.max(0, (sight.top - corner.y) / cell.y) / cells;
    // A smooth mask's tile starts half a cell early.
    const right = Math.min(bits.width, (sight.right - corner.x) / cell.x + 1) / cells;
    const bottom = Math.min(bits.height, (sight.bottom - corner.y) / cell.y + 1) / cells;
    if (this.#tiles.size > MAX_TILES) {
      this.#tiles.clear();
    }
    for (let row = Math.floor(top); row < bottom; row++) {
      for (let column = Math.floor(left); column < right; column++) {
        const key = keyOf(level, column, row);
        const tile = this.#tiles.get(key) ?? this.#trace(level, column, row);
        this.#tiles.set(key, tile);
        yield tile;
      }
    }
  }

  /** @param {number} level @param {number} column @param {number} row @returns {Tile} */
  #trace(level, column, row) {
    if (level === 0 && this.#smoother) {
      return this.#traceOutline(this.#smoother, column * TILE_CELLS, row * TILE_CELLS);
    }
    while (this.#levels.length <= level) {
      this.#levels.push(halve(this.#levels[this.#levels.length - 1]));
    }
    const bits = this.#levels[level];
    const [left, top] = [column * TILE_CELLS, row * TILE_CELLS];
    const right = Math.min(left + TILE_CELLS, bits.width);
    const bottom = Math.min(top + TILE_CELLS, bits.height);
    /** @param {number} i */
    const x = (i) => this.corner.x + Math.min(i * 2 ** level, this.bits.width) * this.cell.x;
    /** @param {number} j */
    const y = (j) => this.corner.y + Math.min(j * 2 ** level, this.bits.height) * this.cell.y;

    /** The edges of solid cells that face `side`. @param {typeof SIDES[0]} side @param {boolean} inner */
    const edges = (side, inner) => {
      const path = new Path2D();
      /** @param {number} i @param {number} j */
      const has = (i, j) => isSolid(bits, i, j) && isSolid(bits, i + side.x, j + side.y) === inner;
      for (let j = top; side.y !== 0 && j < bottom; j++) {
        eachRun(
          left,
          right,
          (i) => has(i, j),
          (first, end) => {
            path.moveTo(x(first), y(j + Math.max(side.y, 0)));
            path.lineTo(x(end), y(j + Math.max(side.y, 0)));
          },
        );
      }
      for (let i = left; side.x !== 0 && i < right; i++) {
        eachRun(
          top,
          bottom,
          (j) => has(i, j),
          (first, end) => {
            path.moveTo(x(i + Math.max(side.x, 0)), y(first));
            path.lineTo(x(i + Math.max(side.x, 0)), y(end));
          },
        );
      }
      return path;
    };

    const [area, rules, outline] = [new Path2D(), edges(SIDES[0], true), new Path2D()];
    for (let j = top; j < bottom; j++) {
      eachRun(
        left,
        right,
        (i) => isSolid(bits, i, j),
        (first, end) => area.rect(x(first), y(j), x(end) - x(first), y(j + 1) - y(j)),
      );
    }
    rules.addPath(edges(SIDES[1], true));
    const sides = SIDES.map((side) => edges(side, false));
    sides.forEach((side) => outline.addPath(side));
    return { area, rules, outline, sides, edges: [] };
  }

  /** @param {Smoother} smoother @param {number} left @param {number} top @returns {Tile} */
  #traceOutline(smoother, left, top) {
    const { corner, cell, bits } = this;
    // There is one more square than cells, which goes to the last tile.
    const right = left + TILE_CELLS < bits.width ? left + TILE_CELLS : bits.width + 1;
    const bottom = top + TILE_CELLS < bits.height ? top + TILE_CELLS : bits.height + 1;
    const [area, outline] = [new Path2D(), new Path2D()];
    /** @type {Edge[]} */
    const edges = [];
    /** @param {number} first @param {number} end @param {number} j */
    const add = (first, end, j) => {
      const points = smoother.solidPart(first, end, j);
      const placed = points.map(({ x, y }) => ({
        x: corner.x + x * cell.x,
        y: corner.y + y * cell.y,
      }));
      placed.forEach((from, n) => {
        const to = placed[(n + 1) % placed.length];
        area[n === 0 ? "moveTo" : "lineTo"](from.x, from.y);
        if (points[n].edge) {
          outline.moveTo(from.x, from.y);
          outline.lineTo(to.x, to.y);
          edges.push({ from, to, normal: { x: to.y - from.y, y: from.x - to.x } });
        }
      });
    };
    for (let j = top; j < bottom; j++) {
      /** @param {number} i */
      const isFull = (i) => smoother.solidCorners(i, j) === 4;
      eachRun(left, right, isFull, (first, end) => add(first, end, j));
      for (let i = left; i < right; i++) {
        if (smoother.solidCorners(i, j) % 4 !== 0) {
          add(i, i + 1, j);
        }
      }
    }
    return { area, rules: new Path2D(), outline, sides: [], edges };
  }
}
