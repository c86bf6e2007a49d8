// Gives the page's controls their meaning, and keeps those that stand for a choice true to it.

import { PATH_FIELDS } from "./details.js";
import { element, input, setField, setText } from "./dom.js";
import { formatPoint } from "./format.js";
import { listenForGestures } from "./gestures.js";
import { help } from "./keys.js";
import { shotAt, sliderGoal } from "./timeline.js";

/** @import {Choices} from "./choices.js" */
/** @import {Inspector} from "./inspector.js" */

/** Each is named after the choice that it stands for. */
const choiceControls = /** @type {NodeListOf<HTMLInputElement>} */ (
  document.querySelectorAll("input[name]")
);

/** @param {Choices} choices */
export function showChoices(choices) {
  for (const control of choiceControls) {
    const value = choices[/** @type {keyof Choices} */ (control.name)];
    if (control.type === "number") {
      setField(control, String(value));
    } else {
      control.checked = value === (control.type === "radio" ? control.value : true);
    }
  }
  document.body.classList.toggle("aiming", choices.aiming);
}

/** @param {Inspector} inspector */
function listenForChoices(inspector) {
  const { choices } = inspector;
  for (const control of choiceControls) {
    control.oninput = () => {
      const { name, type, value, checked, valueAsNumber } = control;
      if (name === "tool") {
        inspector.chooseTool(/** @type {Choices["tool"]} */ (value));
      } else {
        choices.update({ [name]: { radio: value, number: valueAsNumber || 0 }[type] ?? checked });
      }
    };
  }
  for (const [end, axis] of PATH_FIELDS) {
    const field = input(`${end}-${axis}`);
    field.oninput = () => {
      const path = { start: { x: 0, y: 0 }, end: { x: 0, y: 0 }, ...choices.path };
      path[end] = { ...path[end], [axis]: field.valueAsNumber || 0 };
      inspector.aim(path.start, path.end);
    };
  }
  element("layers").oninput = ({ target }) => {
    const { value, checked } = /** @type {HTMLInputElement} */ (target);
    inspector.showLayer(value, checked);
  };
}

/**
 * Enter or ↓ in a search field goes to the first that it has found.
 *
 * @param {string} field
 * @param {string} id
 * @param {(act: () => void) => void} whenFound for a search that takes time
 */
function leadToList(field, id, whenFound = (act) => act()) {
  const list = /** @type {HTMLSelectElement} */ (element(id));
  const chooseFirst = () => {
    if (list.length > 0) {
      list.focus();
      list.selectedIndex = 0;
      list.dispatchEvent(new Event("input"));
    }
  };
  element(field).onkeydown = (event) => {
    if (event.key === "Enter" || event.key === "ArrowDown") {
      event.preventDefault();
      // The list follows the search when the page is next painted.
      whenFound(() => requestAnimationFrame(chooseFirst));
    }
  };
}

/** @param {Inspector} inspector */
function listenForLists(inspector) {
  element("body-search").oninput = inspector.changed;
  element("bodies").oninput = () => inspector.select(Number(input("bodies").value));
  element("shot-search").oninput = () =>
    inspector.log.search({
      tag: input("shot-tag").value.trim(),
      shooter: input("shot-shooter").value,
      target: input("shot-target").value,
      verdict: input("shot-verdict").value,
    });
  element("bodies").onkeydown = ({ key }) => {
    if (key === "Enter") {
      element("stage").focus();
      inspector.centreOnSelection();
    }
  };
  const openShot = () => {
    if (input("shots").value) {
      inspector.openShot(Number(input("shots").value));
    }
  };
  element("shots").oninput = openShot;
  // Choosing the same shot again takes back what has been tried with it.
  element("shots").onclick = () => void (inspector.feed?.view?.answer?.onRecord ?? openShot());
  element("shots").onkeydown = ({ key }) => {
    if (key === "Enter") {
      openShot();
    }
  };
  leadToList("body-search", "bodies");
  leadToList("shot-tag", "shots", (act) => inspector.log.whenListed(act));
}

/** @param {Inspector} inspector */
function listenForTimeline(inspector) {
  element("pause").onclick = () => inspector.togglePause();
  element("earlier").onclick = () => inspector.feed?.step(-1);
  element("later").onclick = () => inspector.feed?.step(1);
  element("timeline").oninput = () => inspector.feed && inspector.seek(sliderGoal(inspector.feed));
  element("marks").onclick = ({ offsetX }) => {
    const recording = inspector.feed?.recording;
    const shot = recording && shotAt(offsetX, recording, inspector.log.shots);
    if (shot) {
      inspector.openShot(shot.number);
    }
  };
}

/** @param {Inspector} inspector */
export function listenForControls(inspector) {
  listenForChoices(inspector);
  listenForLists(inspector);
  listenForTimeline(inspector);
  listenForGestures(element("stage"), inspector.camera, {
    aims: () => inspector.choices.tool !== "pan",
    aim: (start, end) => inspector.aim(start, end),
    click: (point, slack) => inspector.selectAt(point, slack),
    hover: (point) => setText("cursor", formatPoint(point)),
    moved: () => inspector.cameraMoved(),
  });
  element("world").oninput = () => {
    location.hash = input("world").value;
    inspector.followLink();
  };
  element("fit").onclick = () => inspector.fit();
  element("download").onclick = () => inspector.download();
  element("show-help").onclick = () => help.showModal();
  element("notice").onclick = () => inspector.feed?.report("");
  element("sign-in").onsubmit = (event) => {
    event.preventDefault();
    void inspector.signIn(input("token").value.trim());
    input("token").value = "";
  };
}
