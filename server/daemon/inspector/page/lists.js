// The panels to choose from: layers, bodies and shots.

import { element, input, make, setChildren, setOptions, setText } from "./dom.js";
import { counted, formatCount, formatTime } from "./format.js";
import { layerColour, verdictColour } from "./theme.js";

/** @import {Choices} from "./choices.js" */
/** @import {Feed} from "./feed.js" */
/** @import {View} from "./reader.js" */
/** @import {Shot, ShotLog} from "./shots.js" */
/** @import {Snapshot} from "./snapshot.js" */

// A longer list is slow to keep up, and is no use without a search.
const MAX_LISTED = 200;

/** @param {string} name */
function makeLayerRow(name) {
  const box = Object.assign(make("input"), { type: "checkbox", value: name });
  return make("li", make("label", box, name), make("span"));
}

/** @param {View | null} view @param {Choices} choices */
export function showLayers(view, { hidden }) {
  const layers = [...(view?.snapshot.layers ?? [])];
  setChildren(
    "layers",
    layers.map(([name, bodies], index) => [name, { name, index, count: bodies.length }]),
    makeLayerRow,
    (row, { name, index, count }) => {
      const box = /** @type {HTMLInputElement} */ (row.querySelector("input"));
      box.checked = !hidden.has(name);
      box.style.accentColor = layerColour(index);
      setText(row.children[1], formatCount(count));
    },
  );
  setText("contact-count", view?.hasContacts ? formatCount(view.snapshot.contacts.length) : "");
}

/** The first that have this id, or this text in their label or layer. @param {Snapshot} snapshot @param {string} text */
function findBodies(snapshot, text) {
  const id = Number(text);
  const found = [];
  for (const { body } of snapshot.bodies.values()) {
    if (body.id === id || `${body.label} ${body.layer}`.toLowerCase().includes(text)) {
      found.push(body);
    }
    if (found.length > MAX_LISTED) {
      break;
    }
  }
  return found;
}

/** @param {View | null} view @param {Choices} choices */
export function showBodies(view, { selected }) {
  const text = input("body-search").value.trim().toLowerCase();
  const found = view ? findBodies(view.snapshot, text) : [];
  const listed = found.slice(0, MAX_LISTED).sort((a, b) => a.id - b.id);
  setOptions(
    "bodies",
    listed.map(({ id, label, layer }) => [String(id), `${id}  ${label || `(${layer})`}`]),
    String(selected),
  );
  const none = view && text && found.length === 0 ? "None matches." : "";
  const more = `The first ${MAX_LISTED}. Search for the others.`;
  setText("bodies-note", found.length > MAX_LISTED ? more : none);
}

/** @param {Shot} shot */
function describeShot({ time, verdict, shooter, target, tag }) {
  const words = [
    formatTime(time),
    verdict,
    shooter && `from #${shooter}`,
    target && `at #${target}`,
    tag,
  ];
  return words.filter(Boolean).join(" ");
}

/** @param {Feed} feed @param {ShotLog} log @param {number} chosen a shot's number, or 0 */
export function showShots({ view, recording }, { shots, isPartial, trouble }, chosen) {
  const time = view?.snapshot.time ?? -Infinity;
  const near = shots.findIndex((shot) => (chosen ? shot.number >= chosen : shot.time >= time));
  // It moves by half its length at a time, so that it holds still under the pointer.
  const half = MAX_LISTED / 2;
  const centre = half * Math.round((near < 0 ? shots.length : near) / half);
  const first = Math.max(Math.min(centre - half, shots.length - MAX_LISTED), 0);
  const listed = shots.slice(first, first + MAX_LISTED);
  setOptions(
    "shots",
    listed.map((shot) => [String(shot.number), describeShot(shot)]),
    String(chosen),
  );
  [...element("shots").children].forEach((option, index) => {
    /** @type {HTMLElement} */ (option).style.color = verdictColour(listed[index].verdict);
  });
  const isCut = isPartial || listed.length < shots.length;
  const notes = [
    trouble ? `They cannot be listed: ${trouble}.` : "",
    isCut
      ? "Those near this time. Search, or move the slider."
      : `${counted(shots.length, "shot")}.`,
    recording?.earlier_files
      ? `Those up to ${formatTime(recording.earlier_time)} are in an earlier file.`
      : "",
    ...(recording?.gaps.slice(0, 3) ?? []).map(
      ({ from, to, cause }) => `A gap from ${formatTime(from)} to ${formatTime(to)}: ${cause}.`,
    ),
    recording && recording.gaps.length > 3
      ? `${counted(recording.gaps.length, "gap")} in all.`
      : "",
    recording?.goes_on ? "The match goes on in another file." : "",
    recording?.ending ? `It ends early: ${recording.ending}.` : "",
  ];
  setText("shots-note", notes.filter(Boolean).join("\n"));
}
