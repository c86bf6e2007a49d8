// The keyboard. One table gives the keys their meaning, and fills the list that "?" shows.

import { element, make } from "./dom.js";

/** @import {Inspector} from "./inspector.js" */

/** @typedef {[keys: string, meaning: string, actions: Record<string, () => void>]} Binding */

const PAN_PIXELS = 16;
const ZOOM_FACTOR = Math.SQRT2;
const LEAP_FRAMES = 10;

/** The keys that work a control, which it keeps while it has the focus. @type {[string, RegExp][]} */
const ALWAYS_KEPT = [
  ["[type=search], [type=password]", /^(?!Escape)/],
  ["[type=number]", /Arrow|Home|End|Enter|^[-+.,e]$/],
  ["select[size], dd", /^(ArrowUp|ArrowDown|Home|End|Page|Enter)/],
];

/** One that was clicked has the focus only by the way, and does not keep these. @type {[string, RegExp][]} */
const KEPT_AFTER_TAB = [
  ["select:not([size])", /^( |Enter|ArrowUp|ArrowDown|Home|End)/],
  ["[type=radio]", /^( |Arrow)/],
  ["button, [type=checkbox]", /^( |Enter)/],
];

export const help = /** @type {HTMLDialogElement} */ (element("help"));

/** @param {Inspector} inspector @returns {Binding[]} */
function bindingsOf(inspector) {
  /** These use the crosshair, which shows while the stage has the focus. @param {() => void} action */
  const onStage = (action) => () => {
    element("stage").focus();
    action();
  };
  /** @param {number} x @param {number} y */
  const pan = (x, y) => onStage(() => inspector.look(x * PAN_PIXELS, y * PAN_PIXELS));
  /** @param {number} factor */
  const zoom = (factor) => () => inspector.look(0, 0, factor);
  /** @param {number} frames */
  const step = (frames) => () => inspector.feed?.step(frames);
  const findBody = () => {
    inspector.choices.update({ tab: "bodies" });
    requestAnimationFrame(() => element("body-search").focus());
  };
  const escape = () => {
    if (document.activeElement?.matches("[type=search], [type=number]")) {
      element("stage").focus();
    } else {
      inspector.clear();
      inspector.feed?.report("");
    }
  };
  // prettier-ignore
  return [
    ["Space", "Pause, or go on", { " ": () => inspector.togglePause() }],
    ["← →", "One frame back, or on", { ArrowLeft: step(-1), ArrowRight: step(1) }],
    ["PgUp PgDn", "Ten frames", { PageUp: step(-LEAP_FRAMES), PageDown: step(LEAP_FRAMES) }],
    ["Home End", "The first frame, or the last", {
      Home: () => inspector.seek({ time: -Infinity }),
      End: () => inspector.seek({ time: Infinity }),
    }],
    ["P N", "In a recording, the previous shot or the next", {
      p: () => inspector.skipToShot(-1),
      n: () => inspector.skipToShot(1),
    }],
    ["Shift+arrows", "Pan", {
      "Shift+ArrowLeft": pan(-1, 0), "Shift+ArrowRight": pan(1, 0),
      "Shift+ArrowUp": pan(0, -1), "Shift+ArrowDown": pan(0, 1),
    }],
    ["+ −", "Zoom", { "+": zoom(ZOOM_FACTOR), "=": zoom(ZOOM_FACTOR), "-": zoom(1 / ZOOM_FACTOR) }],
    ["F", "Fit everything in", { f: () => inspector.fit() }],
    ["B", "Find a body", { b: findBody }],
    ["C", "Centre on the selected body", { c: onStage(() => inspector.centreOnSelection()) }],
    ["V R S", "Pick up Pan, Ray or Shot", {
      v: () => inspector.chooseTool("pan"),
      r: () => inspector.chooseTool("ray"),
      s: () => inspector.chooseTool("shot"),
    }],
    ["Enter", "At the crosshair: select, or start a ray or shot, and then end it", {
      Enter: onStage(() => inspector.act()),
    }],
    ["Esc", "Leave a field, or clear the selection and the ray", { Escape: escape }],
    ["?", "This list", { "?": () => help.showModal() }],
  ];
}

/** @param {Inspector} inspector */
export function listenForKeys(inspector) {
  const bindings = bindingsOf(inspector);
  const actions = new Map(bindings.flatMap(([, , byKey]) => Object.entries(byKey)));
  element("keys").append(
    ...bindings.map(([keys, meaning]) => make("div", make("dt", keys), make("dd", meaning))),
  );

  let tabbed = true;
  addEventListener("pointerdown", () => (tabbed = false), { capture: true });
  addEventListener("keydown", (event) => {
    const { key, shiftKey, ctrlKey, metaKey, altKey } = event;
    const focused = /** @type {HTMLElement} */ (event.target);
    tabbed ||= key === "Tab";
    const name = key.length === 1 ? key.toLowerCase() : shiftKey ? `Shift+${key}` : key;
    const isKept = [...ALWAYS_KEPT, ...(tabbed ? KEPT_AFTER_TAB : [])].some(
      ([controls, keys]) => focused.matches(controls) && keys.test(name),
    );
    const action = actions.get(name);
    const isCovered = help.open || inspector.feed?.state !== "watching";
    if (action && !isKept && !isCovered && !ctrlKey && !metaKey && !altKey) {
      event.preventDefault();
      // Firefox would still press the control when the key comes up.
      if (key === " " && focused.matches("button, input")) {
        focused.blur();
      }
      action();
    }
  });
}
