// Draws bodies as paths.

import { longerSide } from "./box.js";
import { SIDES } from "./mosaic.js";
import { COLOURS } from "./theme.js";

/** @import {Box} from "./box.js" */
/** @import {Camera} from "./camera.js" */
/** @import {Figure} from "./figure.js" */
/** @import {Body, Vec2} from "./schema.js" */
/** @import {Placed} from "./snapshot.js" */

/** @typedef {CanvasRenderingContext2D | OffscreenCanvasRenderingContext2D} Context */

/**
 * @typedef {object} Look
 * @property {number} fill how opaque the inside is
 * @property {number} width of the outline, in pixels
 * @property {boolean} [dashed]
 */

// In pixels: a body smaller than the first is a dot; cells smaller than the second are not ruled.
const DOT_SIZE = 2;
const RULED_CELL = 5;

/** @type {Record<string, Look>} */
export const LOOKS = {
  mover: { fill: 0.42, width: 1.4 },
  scenery: { fill: 0.22, width: 1 },
  sensor: { fill: 0.09, width: 1.2, dashed: true },
  ghost: { fill: 0.05, width: 1.6, dashed: true },
  selected: { fill: 0.15, width: 2 },
};

/** @param {Body} body */
export function lookOf({ sensor, fixed }) {
  return sensor ? LOOKS.sensor : fixed ? LOOKS.scenery : LOOKS.mover;
}

/** @param {Context} context @param {Path2D} path @param {number} width */
function stroke(context, path, width) {
  context.lineWidth = width;
  context.stroke(path);
}

/**
 * With the context's transform and colours.
 *
 * @param {Context} context
 * @param {Figure} figure
 * @param {() => Box} sight what can be seen of the figure's space
 * @param {number} zoom pixels to a unit of that space
 * @param {Look} look
 */
export function paintFigure(context, { area, lines, mosaics }, sight, zoom, look) {
  context.setLineDash(look.dashed ? [3 / zoom, 4 / zoom] : []);
  if (area) {
    context.fill(area);
    stroke(context, area, look.width / zoom);
  }
  if (lines) {
    stroke(context, lines, (1.6 * look.width) / zoom);
  }
  for (const mosaic of mosaics) {
    for (const tile of mosaic.tilesIn(sight(), zoom)) {
      context.fill(tile.area);
      if (Math.min(mosaic.cell.x, mosaic.cell.y) * zoom >= RULED_CELL) {
        stroke(context, tile.rules, 0.2 / zoom);
      }
      stroke(context, tile.outline, look.width / zoom);
    }
  }
}

/**
 * The edges that face `direction`, in the figure's space.
 *
 * @param {Placed} placed @param {Vec2} direction @param {Box} sight @param {number} zoom
 */
function solidSide({ a, b, c, d, figure }, direction, sight, zoom) {
  const local = { x: a * direction.x + b * direction.y, y: c * direction.x + d * direction.y };
  const edgeOn = 1e-6 * Math.hypot(local.x, local.y);
  /** @param {Vec2} normal */
  const faces = ({ x, y }) => x * local.x + y * local.y > edgeOn * Math.hypot(x, y);
  const path = new Path2D();
  const tiles = figure.mosaics.flatMap((mosaic) => [...mosaic.tilesIn(sight, zoom)]);
  const edges = [figure, ...tiles].flatMap((each) => each.edges);
  for (const { from, to } of edges.filter(({ normal }) => faces(normal))) {
    path.moveTo(from.x, from.y);
    path.lineTo(to.x, to.y);
  }
  for (const { sides } of tiles) {
    sides.filter((_, index) => faces(SIDES[index])).forEach((side) => path.addPath(side));
  }
  return path;
}

/**
 * @param {Context} context @param {Camera} camera
 * @param {Placed[]} bodies @param {string} colour @param {Look} look
 */
export function paintBodies(context, camera, bodies, colour, look) {
  const density = devicePixelRatio;
  const k = camera.zoom * density;
  const opacity = Math.round(255 * look.fill).toString(16);
  context.save();
  context.strokeStyle = colour;
  context.fillStyle = colour + opacity.padStart(2, "0");
  for (const placed of bodies) {
    const { a, b, c, d, body } = placed;
    if (longerSide(placed) * camera.zoom < DOT_SIZE) {
      const { x, y } = camera.toScreen({ x: placed.left, y: placed.top });
      context.setTransform(density, 0, 0, density, 0, 0);
      context.lineWidth = DOT_SIZE;
      context.strokeRect(x, y, 1, 1);
      continue;
    }
    const { x, y } = camera.toScreen(body.pose);
    const zoom = camera.zoom * body.pose.scale;
    const sight = () => placed.boxToLocal(camera.sight);
    context.setTransform(a * k, b * k, c * k, d * k, x * density, y * density);
    paintFigure(context, placed.figure, sight, zoom, look);
    if (body.one_way) {
      context.strokeStyle = COLOURS.bright;
      stroke(context, solidSide(placed, body.one_way, sight(), zoom), 2.4 / zoom);
      context.strokeStyle = colour;
    }
  }
  context.restore();
}
