// The colours of server/engine/image/theme.c, so that the inspector and a picture read alike.

/** @import {Answer} from "./question.js" */

export const COLOURS = {
  background: "#12161f",
  label: "#0b0e14b0",
  grid: "#ffffff0c",
  faint: "#7d889c",
  bright: "#f4f7fc",
  push: "#ff5468",
  ray: "#ffd84d",
  untravelled: "#c9d1e078",
  hit: "#5cf08c",
  miss: "#c9d1e0",
  refused: "#ff8f3d",
};

// prettier-ignore
const LAYER_COLOURS = [
  "#8fa3c4", "#58a6f5", "#5fc9a0", "#e5ad5c", "#b195f5", "#ea86ad",
  "#4fc4d6", "#adc95f", "#e08e6d", "#7f8cf0", "#cdbb96", "#cf7fd1",
];

/** @param {number} index the layer's place in its world's list */
export function layerColour(index) {
  return LAYER_COLOURS[Math.max(index, 0) % LAYER_COLOURS.length];
}

/** @param {string} verdict of a shot */
export function verdictColour(verdict) {
  return { HIT: COLOURS.hit, MISS: COLOURS.miss }[verdict] ?? COLOURS.refused;
}

/** @param {Answer} answer */
export function answerColour({ question, verdict }) {
  return question.kind === "ray" && verdict === "HIT" ? COLOURS.ray : verdictColour(verdict);
}
