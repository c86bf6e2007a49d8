// A shape's parts as paths, in the shape's own space.

import { emptyBox, include } from "./box.js";
import { Mosaic } from "./mosaic.js";
import { decode } from "./protobuf.js";

/** @import {Capsule, EditMask, Part, Vec2} from "./schema.js" */

/** An edge, with its outward normal. @typedef {{from: Vec2, to: Vec2, normal: Vec2}} Edge */

// For a one-way side, a round end is taken to be this many edges.
const END_EDGES = 16;

/** @param {Uint8Array} a @param {Uint8Array} b */
function sameBytes(a, b) {
  let n = 0;
  while (n < a.length && a[n] === b[n]) {
    n++;
  }
  return n === a.length && n === b.length;
}

/** Reuses `known` if it has these parts. @param {Uint8Array[]} parts @param {Figure} [known] */
export function figureOf(parts, known) {
  const same =
    known?.source.length === parts.length &&
    parts.every((part, index) => sameBytes(part, known.source[index]));
  return same ? known : new Figure(parts);
}

/** @param {Part} part @returns {Capsule | null} */
function capsuleOf({ circle: c, capsule }) {
  return c ? { x1: c.x, y1: c.y, x2: c.x, y2: c.y, radius: c.radius } : capsule;
}

/** The corners of any part but a mask. @param {Part} part @returns {Vec2[]} */
function cornersOf(part) {
  const { rect, segment, polygon, polyline } = part;
  const capsule = capsuleOf(part);
  if (capsule) {
    const { x1, y1, x2, y2, radius } = capsule;
    const heading = Math.atan2(y2 - y1, x2 - x1);
    return Array.from({ length: 2 * END_EDGES + 2 }, (_, n) => {
      const [x, y, steps] = n <= END_EDGES ? [x2, y2, n] : [x1, y1, n - 1];
      const angle = heading + Math.PI * (steps / END_EDGES - 0.5);
      return { x: x + radius * Math.cos(angle), y: y + radius * Math.sin(angle) };
    });
  }
  if (rect) {
    const { x, y, width, height } = rect;
    return [
      { x, y },
      { x: x + width, y },
      { x: x + width, y: y + height },
      { x, y: y + height },
    ];
  }
  const flat = segment
    ? [segment.x1, segment.y1, segment.x2, segment.y2]
    : ((polygon ?? polyline)?.points ?? []);
  return Array.from({ length: flat.length / 2 }, (_, n) => ({
    x: flat[2 * n],
    y: flat[2 * n + 1],
  }));
}

/** Makes an outline turn the way that arcs do, so that parts add up. @param {Vec2[]} corners */
function wind(corners) {
  const [origin] = corners;
  let area = 0;
  for (let n = 2; n < corners.length; n++) {
    const [a, b] = [corners[n - 1], corners[n]];
    area += (a.x - origin.x) * (b.y - origin.y) - (a.y - origin.y) * (b.x - origin.x);
  }
  return area < 0 ? corners.reverse() : corners;
}

/** @param {Part} part */
function isLine({ segment, polyline }) {
  return segment !== null || polyline !== null;
}

export class Figure {
  box = emptyBox();
  /** The parts that have an inside. @type {Path2D | null} */
  area = null;
  /** Segments and polylines. @type {Path2D | null} */
  lines = null;
  /** @type {Mosaic[]} */
  mosaics = [];
  /** @type {Edge[] | null} */
  #edges = null;

  /** @param {Uint8Array[]} source encoded parts */
  constructor(source) {
    /** Copies, so as not to keep a whole response alive. Empty once it has been edited. */
    this.source = source.map((bytes) => bytes.slice());
    /** @type {Part[]} */
    this.parts = this.source.map((bytes) => decode("Part", bytes));
    this.parts.forEach((part) => this.#add(part));
  }

  /** A figure like this one, but for some cells of its masks. @param {EditMask[]} edits */
  edited(edits) {
    const { box, area, lines, parts } = this;
    const masks = parts.flatMap(({ mask }, index) => (mask ? [index] : []));
    const mosaics = this.mosaics.map((mosaic, n) => {
      const patches = edits.filter(({ part }) => part === masks[n]).map(({ patch }) => patch);
      return patches.length > 0 ? mosaic.edited(patches) : mosaic;
    });
    return Object.assign(new Figure([]), { box, area, lines, parts, mosaics });
  }

  /** Those of every part but masks. A line has two, back to back. */
  get edges() {
    return (this.#edges ??= this.parts.flatMap((part) => {
      const corners = wind(cornersOf(part));
      const ring = isLine(part) ? corners.concat(corners.slice(1, -1).reverse()) : corners;
      return ring.map((from, n) => {
        const to = ring[(n + 1) % ring.length];
        return { from, to, normal: { x: to.y - from.y, y: from.x - to.x } };
      });
    }));
  }

  /** @param {Part} part */
  #add(part) {
    const capsule = capsuleOf(part);
    if (part.mask) {
      const mosaic = new Mosaic(part.mask);
      const { corner, cell, bits } = mosaic;
      this.mosaics.push(mosaic);
      include(this.box, corner.x, corner.y);
      include(this.box, corner.x + bits.width * cell.x, corner.y + bits.height * cell.y);
    } else if (capsule) {
      const { x1, y1, x2, y2, radius } = capsule;
      const side = Math.atan2(y2 - y1, x2 - x1) - Math.PI / 2;
      const path = (this.area ??= new Path2D());
      path.moveTo(x2 + radius * Math.cos(side), y2 + radius * Math.sin(side));
      path.arc(x2, y2, radius, side, side + Math.PI);
      path.arc(x1, y1, radius, side + Math.PI, side + 2 * Math.PI);
      path.closePath();
      include(this.box, x1, y1, radius);
      include(this.box, x2, y2, radius);
    } else {
      const path = isLine(part) ? (this.lines ??= new Path2D()) : (this.area ??= new Path2D());
      wind(cornersOf(part)).forEach(({ x, y }, n) => {
        path[n === 0 ? "moveTo" : "lineTo"](x, y);
        include(this.box, x, y);
      });
      if (!isLine(part)) {
        path.closePath();
      }
    }
  }
}
