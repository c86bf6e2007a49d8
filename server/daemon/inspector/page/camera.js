// Which part of the world is on the stage. Pixels are CSS's, from the stage's top left.

import { emptyBox, include } from "./box.js";

/** @import {Box} from "./box.js" */
/** @import {Vec2} from "./schema.js" */

const FILL = 0.88; // of the stage, when everything is shown
const [LEAST_ZOOM, MOST_ZOOM] = [1e-9, 1e7];

export class Camera {
  centre = { x: 0, y: 0 };
  zoom = 1; // pixels to a unit of the world
  width = 1;
  height = 1;

  /** @param {Vec2} point */
  toScreen({ x, y }) {
    const { centre, zoom } = this;
    return {
      x: (x - centre.x) * zoom + this.width / 2,
      y: (y - centre.y) * zoom + this.height / 2,
    };
  }

  /** @param {Vec2} pixel */
  toWorld({ x, y }) {
    const { centre, zoom } = this;
    return {
      x: centre.x + (x - this.width / 2) / zoom,
      y: centre.y + (y - this.height / 2) / zoom,
    };
  }

  /** @returns {Box} */
  get sight() {
    const { x: left, y: top } = this.toWorld({ x: 0, y: 0 });
    return {
      left,
      top,
      right: left + this.width / this.zoom,
      bottom: top + this.height / this.zoom,
    };
  }

  /** Zooms by `factor`, and brings what was at pixel `from` to `to`. @param {Vec2} from @param {Vec2} to */
  drag(from, to, factor = 1) {
    const held = this.toWorld(from);
    this.zoom = Math.min(Math.max(this.zoom * factor, LEAST_ZOOM), MOST_ZOOM);
    const { x, y } = this.toWorld(to);
    this.centre = { x: this.centre.x + held.x - x, y: this.centre.y + held.y - y };
  }

  /** @param {Box[]} boxes */
  fit(boxes) {
    const all = emptyBox();
    for (const { left, top, right, bottom } of boxes) {
      include(all, left, top);
      include(all, right, bottom);
    }
    if (boxes.length > 0) {
      const zoom = Math.min(
        this.width / (all.right - all.left),
        this.height / (all.bottom - all.top),
      );
      this.centre = { x: (all.left + all.right) / 2, y: (all.top + all.bottom) / 2 };
      this.zoom = zoom < MOST_ZOOM ? FILL * zoom : 1;
    }
  }
}
