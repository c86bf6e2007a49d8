// The slider. It counts a world's frames back from the newest, and measures a recording in time,
// under marks for its shots and gaps.

import { element, input, setText } from "./dom.js";
import { formatTime } from "./format.js";
import { COLOURS, verdictColour } from "./theme.js";

/** @import {Feed, Goal} from "./feed.js" */
/** @import {Summary} from "./recording.js" */
/** @import {Shot} from "./shots.js" */

const MARK_WIDTH = 2;
const MARK_SLACK = 6; // in pixels: how far a click may miss one

const slider = input("timeline");
const strip = /** @type {HTMLCanvasElement} */ (element("marks"));

/** What the strip shows. @type {unknown[]} */
let painted = [];

/** Whether the user is holding the slider, which a late frame must not pull back. */
let held = false;
slider.addEventListener("pointerdown", () => (held = true));
addEventListener("pointerup", () => (held = false));
addEventListener("pointercancel", () => (held = false));

/** @param {number} time @param {Summary} recording */
function pixelOf(time, { first_time, last_time }) {
  return ((time - first_time) / (last_time - first_time || 1)) * (strip.clientWidth - MARK_WIDTH);
}

/** @param {Summary} recording @param {Shot[]} shots @param {number} [open] the shot that is shown */
function paintMarks(recording, shots, open) {
  const wanted = [recording, shots, open, strip.clientWidth];
  if (wanted.every((value, index) => value === painted[index])) {
    return;
  }
  painted = wanted;
  const height = strip.clientHeight;
  strip.width = Math.round(strip.clientWidth * devicePixelRatio);
  strip.height = Math.round(height * devicePixelRatio);
  const context = /** @type {CanvasRenderingContext2D} */ (strip.getContext("2d"));
  context.scale(devicePixelRatio, devicePixelRatio);
  context.fillStyle = COLOURS.push + "60";
  for (const { from, to } of recording.gaps) {
    const left = pixelOf(from, recording);
    context.fillRect(left, 0, Math.max(pixelOf(to, recording) - left, MARK_WIDTH), height);
  }
  // Hits, misses and the rest each have a lane, so that none hides another kind.
  for (const { number, time, verdict } of shots) {
    const lane = { HIT: 0, MISS: 1 }[verdict] ?? 2;
    const [top, length] = number === open ? [0, height] : [(lane * height) / 3, height / 3 - 1];
    context.fillStyle = verdictColour(verdict);
    context.fillRect(Math.round(pixelOf(time, recording)), top, MARK_WIDTH, length);
  }
}

/** @param {Feed | null} feed */
function rangeOf(feed) {
  const time = feed?.view?.snapshot.time ?? 0;
  if (feed?.recording) {
    const { first_time: min, last_time: max } = feed.recording;
    return { min, max, step: "any", value: time };
  }
  const frames = feed?.archive?.times.length ?? feed?.view?.world.frames ?? 0;
  const min = Math.min(1 - frames, 0);
  return { min, max: 0, step: "1", value: feed?.archive ? min + feed.archive.indexOf(time) : 0 };
}

/** @param {Feed | null} feed @param {Shot[]} shots */
export function showTimeline(feed, shots) {
  const { value, ...range } = rangeOf(feed);
  Object.assign(slider, range, held ? {} : { value });
  const time = feed?.state === "watching" ? feed.view?.snapshot.time : undefined;
  const label = time === undefined ? "" : `time ${formatTime(time)}`;
  setText("time", label);
  element("time").title = String(time ?? "");
  slider.ariaValueText = label;
  const resume = feed?.recording ? "Play" : "Go live";
  setText("pause", feed?.paused && !feed.playing ? resume : "Pause");
  if (feed?.recording) {
    paintMarks(feed.recording, shots, feed.view?.answer?.onRecord?.number);
  }
}

/** Where the user has put the slider. @param {Feed} feed @returns {Goal} */
export function sliderGoal({ recording }) {
  const value = slider.valueAsNumber;
  return recording ? { time: value } : { time: Infinity, steps: value };
}

/** The shot whose mark is nearest to a click, if any is near. @param {number} x @param {Summary} recording @param {Shot[]} shots */
export function shotAt(x, recording, shots) {
  /** @param {Shot} shot */
  const distance = ({ time }) => Math.abs(pixelOf(time, recording) + MARK_WIDTH / 2 - x);
  return shots
    .filter((shot) => distance(shot) <= MARK_SLACK)
    .sort((a, b) => distance(a) - distance(b))
    .at(0);
}
