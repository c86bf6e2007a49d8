// Keeps the page's text and controls true to the feed. A client's text only ever becomes text nodes.

import { format, formatPoint, layerColour } from "./theme.js";

/** @import {Feed} from "./feed.js" */
/** @import {Part} from "./schema.js" */
/** @import {Placed, Snapshot} from "./snapshot.js" */

/** @typedef {[string, string][]} Rows */

const MAX_ROWS_OF_A_KIND = 12;

/** @param {string} id */
export const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** A control that has a value. @param {string} id */
export const input = (id) => /** @type {HTMLInputElement} */ (element(id));

/** @param {string} tag @param {(Node | string)[]} children */
function make(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** @type {WeakMap<Element, string>} */
const shownKeys = new WeakMap();

/**
 * Gives an element new children only when `key` changes, so that a selection, a click or an open
 * menu survives the next frame.
 *
 * @param {string} id @param {unknown} key @param {() => (Node | string)[]} build
 */
function fill(id, key, build) {
  const [parent, text] = [element(id), JSON.stringify(key)];
  if (shownKeys.get(parent) !== text) {
    shownKeys.set(parent, text);
    parent.replaceChildren(...build());
  }
}

/** @param {string} id @param {string} text */
export function setText(id, text) {
  fill(id, text, () => [text]);
}

/** @param {string} id @param {Rows} rows */
function setRows(id, rows) {
  fill(id, rows, () => rows.flatMap(([name, value]) => [make("dt", name), make("dd", value)]));
}

/** @param {number} count @param {string} one @param {string} many */
function counted(count, one, many) {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

/** @param {Part} part */
function describePart({ name, rect, circle, capsule, polygon, polyline, mask }) {
  const geometry =
    (rect && `rect ${format(rect.width)} × ${format(rect.height)}`) ??
    (circle && `circle, r ${format(circle.radius)}`) ??
    (capsule && `capsule, r ${format(capsule.radius)}`) ??
    (polygon && `polygon, ${polygon.points.length / 2} points`) ??
    (polyline && `polyline, ${polyline.points.length / 2} points`) ??
    (mask && `${mask.smooth ? "smooth " : ""}mask ${mask.bits.width} × ${mask.bits.height}`) ??
    "segment";
  return name ? `${name}: ${geometry}` : geometry;
}

/** @template T @param {string} name @param {T[]} items @param {(item: T) => string} describe @returns {Rows} */
function listRows(name, items, describe) {
  const lines = items.slice(0, MAX_ROWS_OF_A_KIND).map(describe);
  if (items.length > lines.length) {
    lines.push(`and ${items.length - lines.length} more`);
  }
  return lines.map((line, index) => [index === 0 ? name : "", line]);
}

/** @param {Placed} placed @param {Snapshot} snapshot @returns {Rows} */
function detailsOf({ body, figure }, snapshot) {
  const { id, pose, one_way, fixed, sensor, continuous } = body;
  const flags = { fixed, sensor, continuous, flip_x: pose.flip_x, flip_y: pose.flip_y };
  /** @type {Rows} */
  const rows = [
    ["Id", String(id)],
    ["Label", body.label],
    ["Layer", body.layer],
    ["Group", body.group ? String(body.group) : ""],
    ["Position", formatPoint(pose)],
    [
      "Angle",
      pose.angle ? `${format(pose.angle)} (${((pose.angle * 180) / Math.PI).toFixed(1)}°)` : "",
    ],
    ["Scale", pose.scale === 1 ? "" : format(pose.scale)],
    [
      "Flags",
      Object.entries(flags)
        .flatMap(([name, set]) => (set ? [name] : []))
        .join(", "),
    ],
    ["One way", one_way?.x || one_way?.y ? formatPoint(one_way) : ""],
    ["Shape", body.shape ? String(body.shape) : ""],
    ...listRows("Parts", figure.parts, describePart),
    ...listRows(
      "Contacts",
      snapshot.contacts.filter(({ a, b }) => a === id || b === id),
      ({ a, b, push }) =>
        `${snapshot.nameOf(a === id ? b : a)}, depth ${format(Math.hypot(push.x, push.y))}`,
    ),
  ];
  return rows.filter(([, value]) => value);
}

/** @param {Snapshot | null} snapshot @param {Set<string>} hidden */
function showLayers(snapshot, hidden) {
  const layers = [...(snapshot?.layers ?? [])];
  fill(
    "layers",
    layers.map(([name]) => name),
    () =>
      layers.map(([name], index) => {
        const box = Object.assign(document.createElement("input"), {
          type: "checkbox",
          value: name,
        });
        box.checked = !hidden.has(name);
        box.style.accentColor = layerColour(index);
        const count = Object.assign(make("span"), { id: `layer-count-${index}` });
        return make("li", make("label", box, name), count);
      }),
  );
  layers.forEach(([, bodies], index) =>
    setText(`layer-count-${index}`, bodies.length.toLocaleString("en")),
  );
}

/** @param {Feed | null} feed */
function showTime(feed) {
  const live = feed?.pausedAt === null;
  const { first = 0, last = 0, step = 1 } = feed?.span ?? {};
  // The slider counts frames back from the last.
  input("timeline").min = String(-Math.round((last - first) / step));
  input("timeline").value = String(Math.round(((feed?.pausedAt ?? last) - last) / step));
  setText("time", feed?.snapshot ? `time ${format(feed.snapshot.time)}` : "");
  setText("pause", live || !feed ? "Pause" : "Go live");
  setText("mode", feed?.state !== "watching" ? "" : live ? "● live" : "paused");
  element("mode").classList.toggle("live", live);
}

/** @param {string[]} names @param {string} chosen */
export function showWorlds(names, chosen) {
  const listed = !chosen || names.includes(chosen) ? names : [chosen, ...names];
  fill("world", [listed, chosen], () =>
    listed.map((name) => new Option(name, name, false, name === chosen)),
  );
  input("world").disabled = listed.length === 0;
}

/** Covers the stage with the section for `state`, if there is one. @param {string} state */
export function showState(state) {
  for (const section of element("curtain").children) {
    section.toggleAttribute("hidden", section.getAttribute("data-state") !== state);
  }
  element("curtain").hidden = state === "watching";
  for (const id of ["fit", "download", "pause", "earlier", "later", "timeline"]) {
    input(id).disabled = state !== "watching";
  }
}

/** @param {Feed | null} feed @param {{hidden: Set<string>, selected: number}} choices */
export function showFeed(feed, { hidden, selected }) {
  const { world = null, snapshot = null, question = null, notices = [] } = feed ?? {};
  const summary = world && [
    counted(world.bodies, "body", "bodies"),
    counted(world.frames, "frame", "frames"),
    world.has_writer ? "writer connected" : "no writer",
  ];
  setText("summary", summary?.join(" · ") ?? "");
  const notice = [...notices].map(([what, cause]) => `${what}: ${cause}`).join("\n");
  setText("notice", notice);
  element("notice").hidden = !notice;
  showLayers(snapshot, hidden);
  setText(
    "contact-count",
    snapshot && input("show-contacts").checked ? snapshot.contacts.length.toLocaleString("en") : "",
  );

  const placed = snapshot?.bodies.get(selected);
  /** @type {Rows} */
  const absent = selected ? [["Id", `${selected}, absent at this time`]] : [];
  setRows("details", snapshot && placed ? detailsOf(placed, snapshot) : absent);
  setRows("answer", question?.answer?.rows ?? []);
  element("answer").style.setProperty("--verdict", question?.answer?.colour ?? "");
  showTime(feed);
}
