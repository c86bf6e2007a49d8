// Draws thousands of small bodies at once, straight into pixels.
//
// A canvas takes about as long over a tiny path as over a large one. So each figure is drawn once,
// as a stencil at about its size on the screen, and each body is that stencil resampled at its pose.

import { paintFigure } from "./bodies.js";
import { longerSide } from "./box.js";
import { COLOURS } from "./theme.js";

/** @import {Look} from "./bodies.js" */
/** @import {Camera} from "./camera.js" */
/** @import {Figure} from "./figure.js" */
/** @import {Placed} from "./snapshot.js" */

/** `zoom` is its pixels to a unit of the figure. @typedef {{alpha: Uint8Array, side: number, zoom: number}} Stencil */

/** In pixels. A larger body is not part of a crowd. */
export const LARGEST_IN_CROWD = 40;

// In pixels of a stencil: room for the outline, and an empty rim for resampling.
const BORDER = 3;
const LARGEST_STENCIL = 128;
const STENCIL_SIDES = [4, 6, 8, 11, 16, 22, 32, 45, 64, 90];

// A smaller body is a square of two pixels.
const DOT_SIZE = 3;

const canvas = new OffscreenCanvas(LARGEST_STENCIL + 2 * BORDER, LARGEST_STENCIL + 2 * BORDER);
const scratch = /** @type {OffscreenCanvasRenderingContext2D} */ (
  canvas.getContext("2d", { willReadFrequently: true })
);

/** @type {WeakMap<Figure, Map<Look, Stencil[]>>} */
const stencils = new WeakMap();

/** @param {Figure} figure @param {Look} look @param {number} size @param {number} density @returns {Stencil} */
function cutStencil(figure, look, size, density) {
  const [side, zoom] = [size + 2 * BORDER, size / longerSide(figure.box)];
  scratch.resetTransform();
  scratch.clearRect(0, 0, side, side);
  scratch.setTransform(
    zoom,
    0,
    0,
    zoom,
    BORDER - figure.box.left * zoom,
    BORDER - figure.box.top * zoom,
  );
  scratch.fillStyle = `rgb(0 0 0 / ${look.fill})`;
  scratch.lineJoin = "round";
  paintFigure(scratch, figure, () => figure.box, zoom / density, { ...look, width: 1 });
  const { data } = scratch.getImageData(0, 0, side, side);
  return { alpha: new Uint8Array(side * side).map((_, n) => data[4 * n + 3]), side, zoom };
}

/** @param {Figure} figure @param {Look} look @param {number} pixels @param {number} density */
function stencilOf(figure, look, pixels, density) {
  const looks = stencils.get(figure) ?? new Map();
  const sizes = looks.get(look) ?? [];
  if (sizes.length === 0) {
    stencils.set(figure, looks.set(look, sizes));
  }
  const size = STENCIL_SIDES.find((side) => side >= pixels) ?? LARGEST_STENCIL;
  return /** @type {Stencil} */ (sizes[size] ??= cutStencil(figure, look, size, density));
}

/** As a little-endian pixel, without its alpha. @param {string} colour #rrggbb */
function pack(colour) {
  const rgb = parseInt(colour.slice(1), 16);
  return (rgb >> 16) | (rgb & 0xff00) | ((rgb & 0xff) << 16);
}

/** @param {number} under @param {number} over @param {number} alpha from 0 to 255 */
function blend(under, over, alpha) {
  const redAndBlue = Math.imul(over & 0xff00ff, alpha) + Math.imul(under & 0xff00ff, 256 - alpha);
  const green = (over & 0xff00) * alpha + (under & 0xff00) * (256 - alpha);
  return 0xff000000 | ((redAndBlue >>> 8) & 0xff00ff) | ((green >>> 8) & 0xff00);
}

export class Crowd {
  image = new ImageData(1, 1);
  #pixels = new Int32Array(this.image.data.buffer);

  /** @param {Camera} camera */
  constructor(camera) {
    this.camera = camera;
  }

  /** @param {{width: number, height: number}} size in the screen's own pixels */
  clear({ width, height }) {
    if (this.image.width !== width || this.image.height !== height) {
      this.image = new ImageData(width, height);
      this.#pixels = new Int32Array(this.image.data.buffer);
    }
    this.#pixels.fill(0xff000000 | pack(COLOURS.background));
  }

  /** @param {Placed[]} bodies @param {string} colour @param {Look} look */
  paint(bodies, colour, look) {
    const density = devicePixelRatio;
    const zoom = this.camera.zoom * density;
    const { sight } = this.camera;
    const packed = pack(colour);
    for (const placed of bodies) {
      const pixels = longerSide(placed.figure.box) * placed.body.pose.scale * zoom;
      if (pixels < DOT_SIZE) {
        this.#dot((placed.left - sight.left) * zoom, (placed.top - sight.top) * zoom, packed);
      } else {
        this.#stamp(placed, stencilOf(placed.figure, look, pixels, density), sight, zoom, packed);
      }
    }
  }

  /** @param {number} x @param {number} y @param {number} colour */
  #dot(x, y, colour) {
    const { width, height } = this.image;
    const at =
      Math.min(Math.max(y | 0, 0), height - 2) * width + Math.min(Math.max(x | 0, 0), width - 2);
    const pixels = this.#pixels;
    pixels[at] =
      pixels[at + 1] =
      pixels[at + width] =
      pixels[at + width + 1] =
        blend(pixels[at], colour, 210);
  }

  /**
   * @param {Placed} placed @param {Stencil} stencil @param {{left: number, top: number}} sight
   * @param {number} zoom @param {number} colour
   */
  #stamp(placed, stencil, sight, zoom, colour) {
    const { width, height } = this.image;
    const left = Math.max(Math.floor((placed.left - sight.left) * zoom - 1), 0);
    const top = Math.max(Math.floor((placed.top - sight.top) * zoom - 1), 0);
    const right = Math.min((placed.right - sight.left) * zoom + 1, width);
    const bottom = Math.min((placed.bottom - sight.top) * zoom + 1, height);

    // (u, v) is the place in the stencil, where whole numbers are the centres of its pixels.
    const first = placed.toLocal({
      x: sight.left + (left + 0.5) / zoom,
      y: sight.top + (top + 0.5) / zoom,
    });
    const firstU = (first.x - placed.figure.box.left) * stencil.zoom + BORDER - 0.5;
    const firstV = (first.y - placed.figure.box.top) * stencil.zoom + BORDER - 0.5;
    const rate = stencil.zoom / (zoom * placed.body.pose.scale ** 2);
    const { a, b, c, d } = placed;
    const { alpha, side } = stencil;
    const pixels = this.#pixels;
    for (let y = top; y < bottom; y++) {
      let u = firstU + (y - top) * b * rate;
      let v = firstV + (y - top) * d * rate;
      for (let x = left; x < right; x++, u += a * rate, v += c * rate) {
        if (u >= 0 && v >= 0 && u < side - 1 && v < side - 1) {
          const at = (v | 0) * side + (u | 0);
          const across = u - (u | 0);
          const upper = alpha[at] + (alpha[at + 1] - alpha[at]) * across;
          const lower = alpha[at + side] + (alpha[at + side + 1] - alpha[at + side]) * across;
          const opacity = (upper + (lower - upper) * (v - (v | 0))) | 0;
          if (opacity > 0) {
            pixels[y * width + x] = blend(pixels[y * width + x], colour, opacity);
          }
        }
      }
    }
  }
}
