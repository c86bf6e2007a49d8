// Numbers, for people to read.

/** What rounding has left of a zero shows as one. @param {number} value */
export function format(value) {
  const rounded = Math.abs(value) < 1 ? Number(value.toPrecision(3)).toFixed(9) : value.toFixed(3);
  return String(Number(rounded));
}

/** @param {{x: number, y: number}} point */
export function formatPoint({ x, y }) {
  return `${format(x)}, ${format(y)}`;
}

/** Fine enough to tell a game's frames apart. @param {number} time */
export function formatTime(time) {
  return String(Number(Math.abs(time) < 0.01 ? time.toPrecision(3) : time.toFixed(4)));
}

/** @param {number} count */
export function formatCount(count) {
  return count.toLocaleString("en");
}

/** @param {number} count @param {string} one @param {string} many */
export function counted(count, one, many = `${one}s`) {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}
