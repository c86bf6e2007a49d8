// Sends the player's input, and shows the world a little in the past, between two snapshots.
import { colourOf, draw, VERDICT_COLOURS, verdictText } from "./draw.js";

/** @import { Point, Report, Snapshot, Welcome } from "./messages.js" */

// In ticks: how far the picture trails the newest snapshot, so that there is one to move towards.
const TRAIL = 2;
const KEPT_SNAPSHOTS = 30;
const LISTED_SHOTS = 8;

/** @type {Record<string, [number, number]>} */
const KEYS = { KeyW: [0, -1], KeyA: [-1, 0], KeyS: [0, 1], KeyD: [1, 0] };

/** @param {string} id @returns {any} */
const element = (id) => document.getElementById(id);
/** @type {HTMLCanvasElement} */
const canvas = element("arena");

/** What is on the screen. */
export const shown = {
  /** @type {Welcome | undefined} */
  welcome: undefined,
  /** @type {Snapshot | undefined} */
  view: undefined,
  /** @type {Report[]} */
  reports: [],
};
/** @type {Snapshot[]} */
const snapshots = [];
const held = new Set();
let aim = { x: 0, y: 0 };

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
socket.addEventListener("close", ({ reason }) => {
  element("status").textContent = reason || "Disconnected. Reload to join again.";
});

/** @param {object} [action] */
function send(action) {
  const directions = [...held].map((key) => KEYS[key]);
  const run = directions.reduce((sum, [x, y]) => ({ x: sum.x + x, y: sum.y + y }), { x: 0, y: 0 });
  const text = JSON.stringify({ run, aim, ...action });
  upstream(() => socket.readyState === WebSocket.OPEN && socket.send(text));
}

/** @param {Welcome | Snapshot} message */
function receive(message) {
  if ("you" in message) {
    shown.welcome = message;
    element("status").textContent = "";
    return;
  }
  snapshots.push(message);
  snapshots.splice(0, snapshots.length - KEPT_SNAPSHOTS);
  shown.reports = [...shown.reports, ...message.reports].slice(-KEPT_SNAPSHOTS);
  message.reports.filter(({ shooter }) => shooter === shown.welcome?.you).forEach(listShot);
  listScores(message);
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
   * @template {Point & { id: number, deaths?: number }} T
   * @param {T[]} before
   * @param {T[]} after
   */
  const blend = (before, after) =>
    before.map((a) => {
      const b = after.find(({ id, deaths }) => id === a.id && deaths === a.deaths) ?? a;
      return { ...a, x: a.x + (b.x - a.x) * share, y: a.y + (b.y - a.y) * share };
    });
  const players = blend(earlier.players, later.players);
  return { ...earlier, time, players, balls: blend(earlier.balls, later.balls) };
}

let lastFrame = 0;

/** @param {number} now */
function frame(now) {
  const { welcome, view } = shown;
  const newest = snapshots.at(-1)?.time;
  if (welcome && newest) {
    // The clock runs by itself, and leans towards where the snapshots say it should be.
    const running = (view?.time ?? 0) + ((now - lastFrame) / 1000) * welcome.ticksASecond;
    const time = running + (newest - TRAIL - running) * 0.1;
    const earliest = Math.max(snapshots[0].time, newest - 2 * TRAIL);
    shown.view = viewAt(Math.max(earliest, Math.min(time, newest)));
    draw(canvas, welcome, shown.view, shown.reports, aim);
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
  element("shots").prepend(listItem(verdictText(report), VERDICT_COLOURS[report.verdict], rewound));
  element("shots").children[LISTED_SHOTS]?.remove();
}

/** @param {Snapshot} snapshot */
function listScores({ players }) {
  const you = shown.welcome?.you ?? 0;
  const items = players
    .filter(({ name }) => name !== "dummy")
    .sort((a, b) => b.score - a.score)
    .map(({ id, name, score }) =>
      listItem(id === you ? "you" : name, colourOf(id, you), `${score}`),
    );
  element("scores").replaceChildren(...items);
}

// The controls

function shoot() {
  const { view, welcome } = shown;
  // Whom the player meant is a guess; whether they hit is for the server to say.
  const offAim = (/** @type {Point} */ { x, y }) => Math.hypot(x - aim.x, y - aim.y);
  const others = view?.players.filter(({ id }) => id !== welcome?.you) ?? [];
  const [target] = others.sort((a, b) => offAim(a) - offAim(b));
  send({ shot: { target: target?.id, time: element("rewind").checked ? view?.time : undefined } });
}

/** @param {PointerEvent} event */
function aimAt({ clientX, clientY }) {
  const box = canvas.getBoundingClientRect();
  const scale = (shown.welcome?.level.width ?? 0) / box.width;
  aim = { x: (clientX - box.left) * scale, y: (clientY - box.top) * scale };
}

canvas.onpointermove = (event) => {
  aimAt(event);
  send();
};
canvas.onpointerdown = (event) => {
  aimAt(event);
  return event.button === 0 ? shoot() : send({ ball: true });
};
canvas.oncontextmenu = (event) => event.preventDefault();
onkeydown = onkeyup = ({ type, code }) => {
  if (code in KEYS) {
    held[type === "keydown" ? "add" : "delete"](code);
    send();
  }
};
onblur = () => {
  held.clear();
  send();
};
element("lag").oninput = () => (element("lag-ms").value = `${element("lag").value} ms`);
