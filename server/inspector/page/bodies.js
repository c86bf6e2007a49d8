// Draws bodies. The smaller one is on the screen, the less is spent on it.

import { longerSide } from "./box.js";
import { SIDES } from "./mosaic.js";
import { COLOURS } from "./theme.js";

/** @import {Camera} from "./camera.js" */
/** @import {Body, Vec2} from "./schema.js" */
/** @import {Placed} from "./snapshot.js" */

/** How opaque a fill is, and a stroke's width in pixels. @typedef {{fill: number, width: number, dashed?: boolean}} Look */

// In pixels: a body smaller than the first is a dot; cells smaller than the second are not ruled.
const DOT_SIZE = 3;
const RULED_CELL = 5;

/** @type {Record<string, Look>} */
export const LOOKS = {
  mover: { fill: 0.42, width: 1.4 },
  scenery: { fill: 0.22, width: 1 },
  sensor: { fill: 0.09, width: 1.2, dashed: true },
  selected: { fill: 0.15, width: 2 },
};

/** @param {Body} body */
export function lookOf({ sensor, fixed }) {
  return sensor ? LOOKS.sensor : fixed ? LOOKS.scenery : LOOKS.mover;
}

export class BodyPainter {
  /** @param {CanvasRenderingContext2D} context @param {Camera} camera @param {number} density */
  constructor(context, camera, density) {
    this.context = context;
    this.camera = camera;
    this.density = density;
  }

  /** @param {Placed[]} bodies @param {string} colour @param {Look} look */
  paint(bodies, colour, look) {
    const { context, camera } = this;
    context.save();
    context.strokeStyle = context.fillStyle = colour;
    context.globalAlpha = 0.85;
    const large = bodies.filter((placed) => !this.#paintDot(placed));
    context.globalAlpha = 1;
    context.fillStyle =
      colour +
      Math.round(255 * look.fill)
        .toString(16)
        .padStart(2, "0");
    for (const placed of large) {
      this.#paintFigure(placed, camera.zoom * placed.body.pose.scale, look);
    }
    context.restore();
  }

  /** Returns false if the body is too large for one. @param {Placed} placed */
  #paintDot(placed) {
    const size = longerSide(placed) * this.camera.zoom;
    if (size >= DOT_SIZE) {
      return false;
    }
    const { x, y } = this.camera.toScreen({ x: placed.left, y: placed.top });
    const side = Math.max(2, Math.round(size));
    this.context.fillRect(Math.round(x), Math.round(y), side, side);
    return true;
  }

  /** @param {Placed} placed @param {number} zoom pixels to a unit of its figure @param {Look} look */
  #paintFigure(placed, zoom, look) {
    const { context, camera, density } = this;
    const { area, lines, mosaics } = placed.figure;
    const { x, y } = camera.toScreen(placed.body.pose);
    const k = camera.zoom * density;
    context.setTransform(
      placed.a * k,
      placed.b * k,
      placed.c * k,
      placed.d * k,
      x * density,
      y * density,
    );
    if (look.dashed) {
      context.setLineDash([3 / zoom, 4 / zoom]);
    }
    if (area) {
      context.fill(area);
      this.#stroke(area, look.width / zoom);
    }
    if (lines) {
      this.#stroke(lines, (1.6 * (look.width || 1)) / zoom);
    }
    for (const mosaic of mosaics) {
      const cell = Math.min(mosaic.cell.x, mosaic.cell.y) * zoom;
      for (const patch of mosaic.patchesIn(placed.boxToLocal(camera.sight), zoom)) {
        context.fill(patch.area);
        this.#stroke(patch.rules, cell >= RULED_CELL && look.width ? 0.2 / zoom : 0);
        this.#stroke(patch.outline, Math.min(look.width, 1) / zoom);
      }
    }
    if (placed.body.one_way && look.width) {
      this.#paintSolidSide(placed, placed.body.one_way, zoom);
    }
  }

  /** @param {Path2D} path @param {number} width */
  #stroke(path, width) {
    if (width > 0) {
      this.context.lineWidth = width;
      this.context.stroke(path);
    }
  }

  /** @param {Placed} placed @param {Vec2} direction @param {number} zoom */
  #paintSolidSide(placed, direction, zoom) {
    const { a, b, c, d, figure } = placed;
    const heading = Math.atan2(
      c * direction.x + d * direction.y,
      a * direction.x + b * direction.y,
    );
    /** @param {Vec2} normal */
    const faces = ({ x, y }) =>
      x * Math.cos(heading) + y * Math.sin(heading) > 1e-6 * Math.hypot(x, y);
    const path = new Path2D();
    for (const { from, to } of figure.edges.filter(({ normal }) => faces(normal))) {
      path.moveTo(from.x, from.y);
      path.lineTo(to.x, to.y);
    }
    for (const mosaic of figure.mosaics) {
      for (const { sides } of mosaic.patchesIn(placed.boxToLocal(this.camera.sight), zoom)) {
        sides.filter((_, index) => faces(SIDES[index])).forEach((side) => path.addPath(side));
      }
    }
    this.context.save();
    this.context.strokeStyle = COLOURS.bright;
    this.#stroke(path, direction.x || direction.y ? 2.4 / zoom : 0);
    this.context.restore();
  }
}
