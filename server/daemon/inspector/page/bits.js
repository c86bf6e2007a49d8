// A mask's cells, as the protocol packs them: rows of whole bytes, the high bit first.

/** @import {Bits} from "./schema.js" */

/** @param {{width: number}} bits */
const strideOf = ({ width }) => (width + 7) >> 3;

/** @param {Bits} bits @param {number} i @param {number} j */
export function isSolid({ width, height, data }, i, j) {
  const inside = i >= 0 && j >= 0 && i < width && j < height;
  return inside && ((data[j * ((width + 7) >> 3) + (i >> 3)] << (i & 7)) & 128) !== 0;
}

/** @param {Bits} bits @returns {Bits} */
export function copyOf(bits) {
  return { ...bits, data: bits.data.slice() };
}

/** @param {Bits} block @param {Bits} into @param {number} left @param {number} top */
export function paste(block, into, left, top) {
  for (let j = 0; j < block.height; j++) {
    for (let i = 0; i < block.width; i++) {
      const [at, bit] = [(top + j) * strideOf(into) + ((left + i) >> 3), 128 >> ((left + i) & 7)];
      into.data[at] = isSolid(block, i, j) ? into.data[at] | bit : into.data[at] & ~bit;
    }
  }
}

/** @param {Bits} bits @returns {Bits} */
function blankHalf(bits) {
  const [width, height] = [(bits.width + 1) >> 1, (bits.height + 1) >> 1];
  return { width, height, data: new Uint8Array(strideOf({ width }) * height) };
}

/**
 * A cell for each 2 x 2, solid if any of them is. Given a `half`, it renews its rows from `first` up to `end`.
 *
 * @param {Bits} bits
 */
export function halve(bits, half = blankHalf(bits), first = 0, end = half.height) {
  const [stride, halfStride] = [strideOf(bits), strideOf(half)];
  const [data, merged] = [bits.data, half.data];
  merged.fill(0, first * halfStride, end * halfStride);
  for (let j = 2 * first; j < Math.min(2 * end, bits.height); j++) {
    for (let n = 0; n < stride; n++) {
      const pairs = data[j * stride + n] | (data[j * stride + n] >> 1);
      const nibble = ((pairs >> 3) & 8) | ((pairs >> 2) & 4) | ((pairs >> 1) & 2) | (pairs & 1);
      merged[(j >> 1) * halfStride + (n >> 1)] |= n & 1 ? nibble : nibble << 4;
    }
  }
  return half;
}
