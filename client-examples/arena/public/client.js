// Sends the player's input. It shows that player ahead of the server, and the others a little in
// the past, between two snapshots.
import { createSyncWorld } from "collide-client";

import { colourOf, draw, setWalls, VERDICT_COLOURS, verdictText } from "./draw.js";
import { Prediction } from "./predict.js";
import { LONGEST_INPUT_MS, MOST_UNANSWERED_INPUTS, tagOf, TICK_MS, WIDTH } from "./rules.js";

/** @import { Input, Point, Report, Snapshot } from "./messages.js" */

// In ticks: how far the picture trails the newest snapshot, so that there is one to move towards.
const TRAIL = 2;
const KEPT_SNAPSHOTS = 60;
const LISTED_SHOTS = 5;
const LONGEST_SILENCE_MS = 400;
const RETRY_MS = 1000;

/** @type {Record<string, [number, number]>} */
const KEYS = { KeyW: [0, -1], KeyA: [-1, 0], KeyS: [0, 1], KeyD: [1, 0] };

/** @param {string} id @returns {any} */
const element = (id) => document.getElementById(id);
/** @param {string} text */
const showStatus = (text) => (element("status").textContent = text);
/** @type {HTMLCanvasElement} */
const canvas = element("arena");

export const prediction = new Prediction(
  await createSyncWorld().catch((error) => {
    showStatus("This game needs collide's engine as WebAssembly, which did not load.");
    throw error;
  }),
);
/** @type {Snapshot | undefined} what is on the screen */
export let view;
/** @type {Snapshot[]} */
export const snapshots = [];
const held = new Set();
let pointer = { x: 0, y: 0 };
let hasTurned = false;
let inputs = 0;
let silence = 0;

// The network

/** Returns a function that runs actions after half the added lag, in order. */
function laggingLine() {
  let last = Promise.resolve();
  return (/** @type {() => void} */ action) => {
    const due = new Promise((resolve) => setTimeout(resolve, element("lag").value / 2));
    last = Promise.all([last, due]).then(action);
  };
}

const [upstream, downstream] = [laggingLine(), laggingLine()];
const socket = new WebSocket(new URL(".", location.href.replace(/^http/, "ws")));
socket.addEventListener("message", ({ data }) => downstream(() => receive(JSON.parse(data))));
socket.addEventListener("close", ({ reason }) =>
  downstream(() => {
    clearTimeout(silence);
    showStatus(reason || "The server is down. Trying again…");
    setInterval(async () => (await fetch(".").catch(() => {}))?.ok && location.reload(), RETRY_MS);
  }),
);

/** @param {Partial<Input>} action */
function act(action) {
  const { me, unanswered } = prediction;
  if (me && unanswered.length < MOST_UNANSWERED_INPUTS) {
    const aim = { x: pointer.x - me.x, y: pointer.y - me.y };
    const input = { number: ++inputs, run: { x: 0, y: 0 }, ms: 0, aim, ...action };
    prediction.play(input);
    upstream(() => socket.readyState === WebSocket.OPEN && socket.send(JSON.stringify(input)));
  }
}

/** @param {Snapshot} snapshot */
function receive(snapshot) {
  prediction.reconcile(snapshot);
  if (snapshot.craters !== snapshots.at(-1)?.craters) {
    setWalls(prediction.copy.getBodies().filter(({ layer }) => layer === "walls"));
  }
  snapshots.push(snapshot);
  snapshots.splice(0, snapshots.length - KEPT_SNAPSHOTS);

  showStatus("");
  clearTimeout(silence);
  silence = window.setTimeout(showStatus, LONGEST_SILENCE_MS, "Waiting for the server…");
  if (element("death").classList.toggle("shown", Boolean(snapshot.killer))) {
    element("death").textContent = `Killed by ${snapshot.killer}`;
  }
  element("error").value = `${Number(prediction.error.last.toPrecision(3))} px`;
  element("worst").value = `${Number(prediction.error.worst.toPrecision(3))} px`;
  snapshot.reports.filter(({ shooter }) => shooter === snapshot.you).forEach(listShot);
  listScores(snapshot);
}

// The picture

/**
 * Blends as collide does, so that the server can rebuild this very view from its time.
 * @param {number} time
 * @returns {Snapshot}
 */
function viewAt(time) {
  const earlier = snapshots.findLast((snapshot) => snapshot.time <= time) ?? snapshots[0];
  const later = snapshots.find((snapshot) => snapshot.time > time) ?? earlier;
  const share = (time - earlier.time) / (later.time - earlier.time || 1);
  /**
   * @template {Point & { id: number }} T
   * @param {T[]} before
   * @param {T[]} after
   */
  const blend = (before, after) =>
    before.map((a) => {
      const b = after.find(({ id }) => id === a.id) ?? a;
      return { ...a, x: a.x + (b.x - a.x) * share, y: a.y + (b.y - a.y) * share };
    });
  const { me } = snapshots[snapshots.length - 1];
  const { x, y } = prediction.me ?? pointer;
  return {
    ...earlier,
    time,
    me: me && { ...me, x, y, facing: Math.atan2(pointer.y - y, pointer.x - x) },
    enemies: blend(earlier.enemies, later.enemies),
    grenades: blend(earlier.grenades, later.grenades),
    blasts: snapshots.flatMap(({ blasts }) => blasts),
    reports: snapshots.flatMap(({ reports }) => reports),
  };
}

let lastFrame = 0;

/** @param {number} now */
function frame(now) {
  const directions = [...held].map((key) => KEYS[key]);
  const run = directions.reduce((sum, [x, y]) => ({ x: sum.x + x, y: sum.y + y }), { x: 0, y: 0 });
  if (held.size > 0 || hasTurned) {
    act(held.size > 0 ? { run, ms: Math.min(now - lastFrame, LONGEST_INPUT_MS) } : {});
    hasTurned = false;
  }
  const newest = snapshots.at(-1)?.time;
  if (newest) {
    // The clock runs by itself, and leans towards where the snapshots say it should be.
    const running = (view?.time ?? 0) + (now - lastFrame) / TICK_MS;
    const time = running + (newest - TRAIL - running) * 0.1;
    const earliest = Math.max(snapshots[0].time, newest - 2 * TRAIL);
    view = viewAt(Math.max(earliest, Math.min(time, newest)));
    draw(canvas, view, prediction.sight());
  }
  lastFrame = now;
  requestAnimationFrame(frame);
}
requestAnimationFrame(frame);

/**
 * @param {string} text
 * @param {string} colour
 * @param {string} aside
 */
function listItem(text, colour, aside) {
  const item = document.createElement("li");
  item.style.color = colour;
  item.append(text, Object.assign(document.createElement("span"), { textContent: aside }));
  return item;
}

/** @param {Report} report */
function listShot(report) {
  const rewound = report.rewoundMs ? `rewound ${Math.round(report.rewoundMs)} ms` : "not rewound";
  const aside = `${rewound}, tag\u00a0${tagOf(report)}`;
  element("shots").prepend(listItem(verdictText(report), VERDICT_COLOURS[report.verdict], aside));
  element("shots").children[LISTED_SHOTS]?.remove();
}

/** @param {Snapshot} snapshot */
function listScores({ scores, you }) {
  const items = scores
    .filter(({ name }) => name !== "dummy")
    .sort((a, b) => b.score - a.score)
    .map(({ id, name, score }) =>
      listItem(id === you ? "you" : name, colourOf(id, you), `${score}`),
    );
  element("scores").replaceChildren(...items);
}

// The controls

function shoot() {
  // Whom the player meant is a guess; whether they hit is for the server to say.
  const offAim = (/** @type {Point} */ { x, y }) => Math.hypot(x - pointer.x, y - pointer.y);
  const [target] = [...(view?.enemies ?? [])].sort((a, b) => offAim(a) - offAim(b));
  const time = element("rewind").checked ? view?.time : undefined;
  act({ shot: { target: target?.id ?? 0, time } });
}

/** @param {MouseEvent} event */
function aimAt({ clientX, clientY }) {
  const box = canvas.getBoundingClientRect();
  const scale = WIDTH / box.width;
  pointer = { x: (clientX - box.left) * scale, y: (clientY - box.top) * scale };
  hasTurned = true;
}

canvas.onmousemove = aimAt;
// Not pointerdown, which does not fire for a second button.
canvas.onmousedown = (event) => {
  aimAt(event);
  return event.button === 0 ? shoot() : act({ grenade: true });
};
canvas.oncontextmenu = (event) => event.preventDefault();
addEventListener("keydown", ({ code }) => code in KEYS && held.add(code));
addEventListener("keyup", ({ code }) => held.delete(code));
onblur = () => held.clear();
element("lag").oninput = () => (element("lag-ms").value = `${element("lag").value} ms`);
