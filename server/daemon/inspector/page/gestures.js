// Turns the mouse, the wheel and fingers into pans, zooms, clicks and drags.

/** @import {Camera} from "./camera.js" */
/** @import {Vec2} from "./schema.js" */

/**
 * Points are in the world.
 *
 * @typedef {object} Handlers
 * @property {() => boolean} aims whether a drag is a ray or a shot, and not a pan
 * @property {(start: Vec2, end: Vec2) => void} aim
 * @property {(point: Vec2, slack: number) => void} click the slack is in pixels
 * @property {(point: Vec2) => void} hover
 * @property {() => void} moved the camera has
 */

// How far a click may wander, and miss. A finger is less exact.
const MOUSE_SLACK = 4;
const FINGER_SLACK = 10;
const WHEEL_PIXELS_TO_DOUBLE = 400;
const PIXELS_PER_WHEEL_LINE = 32;

/** @param {MouseEvent} event */
const pixelOf = (event) => ({ x: event.offsetX, y: event.offsetY });

/** @param {PointerEvent} event */
const slackOf = (event) => (event.pointerType === "touch" ? FINGER_SLACK : MOUSE_SLACK);

/** @param {Vec2} a @param {Vec2} b */
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/** @param {HTMLElement} stage @param {Camera} camera @param {Handlers} handlers */
export function listenForGestures(stage, camera, handlers) {
  /** @type {Map<number, Vec2>} */
  const pointers = new Map();
  let press = { pixel: { x: 0, y: 0 }, point: { x: 0, y: 0 }, aims: false, dragged: false };

  stage.addEventListener("pointerdown", (event) => {
    const pixel = pixelOf(event);
    const other = pointers.size > 0 || event.button !== 0;
    stage.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pixel);
    press = {
      pixel,
      point: camera.toWorld(pixel),
      aims: !other && handlers.aims(),
      dragged: other,
    };
  });

  stage.addEventListener("pointermove", (event) => {
    const [pixel, last] = [pixelOf(event), pointers.get(event.pointerId)];
    handlers.hover(camera.toWorld(pixel));
    press.dragged ||= distance(pixel, press.pixel) > slackOf(event);
    if (!last || !press.dragged) {
      return;
    }
    pointers.set(event.pointerId, pixel);
    if (press.aims) {
      handlers.aim(press.point, camera.toWorld(pixel));
      return;
    }
    const pivot = [...pointers.values()].find((other) => other !== pixel);
    camera.drag(
      last,
      pixel,
      pivot ? (distance(pixel, pivot) + 1) / (distance(last, pivot) + 1) : 1,
    );
    handlers.moved();
  });

  stage.addEventListener("pointerup", (event) => {
    if (pointers.delete(event.pointerId) && !press.dragged) {
      handlers.click(press.point, slackOf(event));
    }
  });
  stage.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  stage.addEventListener("contextmenu", (event) => event.preventDefault());

  stage.addEventListener(
    "wheel",
    (event) => {
      const pixels =
        event.deltaY * (event.deltaMode === event.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_WHEEL_LINE);
      event.preventDefault();
      camera.drag(pixelOf(event), pixelOf(event), 2 ** (-pixels / WHEEL_PIXELS_TO_DOUBLE));
      handlers.moved();
    },
    { passive: false },
  );
}
