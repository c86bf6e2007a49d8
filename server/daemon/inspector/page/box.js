// Upright boxes.

/** @typedef {{left: number, top: number, right: number, bottom: number}} Box */

/** @returns {Box} */
export function emptyBox() {
  return { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
}

/** Grows `box` to hold a circle. @param {Box} box @param {number} x @param {number} y */
export function include(box, x, y, radius = 0) {
  box.left = Math.min(box.left, x - radius);
  box.top = Math.min(box.top, y - radius);
  box.right = Math.max(box.right, x + radius);
  box.bottom = Math.max(box.bottom, y + radius);
}

/** @param {Box} a @param {Box} b */
export function meets(a, b) {
  return a.left <= b.right && b.left <= a.right && a.top <= b.bottom && b.top <= a.bottom;
}

/** @param {Box} box */
export function longerSide(box) {
  return Math.max(box.right - box.left, box.bottom - box.top);
}
