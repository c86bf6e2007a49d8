// The inspector: joins the feed, the stage and the panel, and gives the controls their meaning.

import { Camera } from "./camera.js";
import { Feed, sleep } from "./feed.js";
import { listenForGestures } from "./gestures.js";
import { element, input, setText, showFeed, showState, showWorlds } from "./panel.js";
import { Question } from "./question.js";
import { listWorlds, Refusal } from "./session.js";
import { Stage } from "./stage.js";
import { formatPoint } from "./theme.js";

/** @import {Vec2} from "./schema.js" */

const LIST_MS = 1000;
const NOTICE_MS = 10000;
const NO_SCENE = "The scene cannot be saved";
const PICK_PIXELS = 4;
const TOKEN_KEY = "collide-token";

const canvas = /** @type {HTMLCanvasElement} */ (element("stage"));
const camera = new Camera();
const stage = new Stage(canvas, camera);
const choices = { hidden: /** @type {Set<string>} */ (new Set()), selected: 0, labels: true };

/** @type {Feed | null} */
let feed = null;
let serverState = "connecting"; // what the list of worlds says, for when there is no feed
let fitted = false;
let paintIsDue = false;

const token = () => sessionStorage.getItem(TOKEN_KEY) ?? "";
const chosenWorld = () => location.hash.slice(1);
const tool = () =>
  /** @type {HTMLInputElement} */ (document.querySelector("#tools :checked")).value;

function paint() {
  paintIsDue = false;
  camera.width = canvas.clientWidth;
  camera.height = canvas.clientHeight;
  if (!fitted && feed?.snapshot?.bodies.size) {
    camera.fit(feed.snapshot.shownBodies(choices.hidden));
    fitted = true;
  }
  const state = feed?.state ?? serverState;
  showState(state);
  element("token-refused").hidden = !token();
  showFeed(feed, choices);
  stage.paint(feed?.snapshot ?? null, feed?.question ?? null, choices);
}

function repaint() {
  if (!paintIsDue) {
    paintIsDue = true;
    requestAnimationFrame(paint);
  }
}

function watchChosenWorld() {
  feed?.close();
  feed = chosenWorld() ? new Feed(chosenWorld(), token(), repaint) : null;
  feed?.findContacts(input("show-contacts").checked);
  choices.selected = 0;
  fitted = false;
  const address = new URL(
    `v1/worlds/${encodeURIComponent(chosenWorld()).replaceAll("'", "%27")}`,
    location.href,
  );
  setText("step-example", `curl '${address}' -d '{"commands": [{"step": {}}]}'`);
  setText("cursor", "");
  document.title = feed ? `${feed.name} · collide` : "collide inspector";
  repaint();
}

async function refreshWorlds() {
  try {
    const names = await listWorlds(token());
    serverState = names.length > 0 ? "connecting" : "no-worlds";
    if (!chosenWorld() && names.length > 0) {
      location.replace(`#${names[0]}`);
    }
    showWorlds(names, chosenWorld());
  } catch (error) {
    serverState = error instanceof Refusal ? "denied" : "offline";
  }
  repaint();
}

/** @param {Vec2} start @param {Vec2} end */
function aim(start, end) {
  // A shot belongs to the body that it starts in, for as long as it starts there.
  const kept = feed?.question?.start === start ? feed.question.claim : null;
  const shooter =
    kept?.shooter ??
    feed?.snapshot
      ?.bodiesAt(start, 0, choices.hidden)
      .find(({ body }) => !body.fixed && !body.sensor)?.body.id ??
    0;
  const claim = {
    shooter,
    target: choices.selected === shooter ? 0 : choices.selected,
    radius: input("radius").valueAsNumber || 0,
    forgiveness: input("forgiveness").valueAsNumber || 0,
  };
  const question = new Question(start, end, tool() === "shot" ? claim : null, choices.hidden);
  // The last answer stays up until the next comes, so that a drag does not flicker.
  question.answer = feed?.question?.start === start ? feed.question.answer : null;
  feed?.ask(question);
  repaint();
}

/** After a change to anything that the ray or the shot depends on. */
function askAgain() {
  if (feed?.question) {
    aim(feed.question.start, feed.question.end);
  }
  repaint();
}

/** @param {Vec2} point */
function select(point) {
  const under = feed?.snapshot?.bodiesAt(point, PICK_PIXELS / camera.zoom, choices.hidden) ?? [];
  const next = under.findIndex(({ body }) => body.id === choices.selected) + 1;
  choices.selected = under[next % under.length]?.body.id ?? 0;
  askAgain();
}

function fit() {
  fitted = false;
  repaint();
}

function togglePause() {
  feed?.seek(feed.pausedAt === null ? (feed.snapshot?.time ?? null) : null);
  repaint();
}

/** @param {number} frames @param {number} [from] the time shown, unless given */
function scrub(frames, from) {
  if (feed?.snapshot) {
    const { first, last, step } = feed.span;
    const time = (from ?? feed.pausedAt ?? feed.snapshot.time) + frames * step;
    feed.seek(Math.min(Math.max(time, first), last));
    repaint();
  }
}

async function download() {
  const saving = feed;
  if (!saving) {
    return;
  }
  try {
    const file = new Blob([JSON.stringify(await saving.save())], { type: "application/json" });
    const href = URL.createObjectURL(file);
    Object.assign(document.createElement("a"), { href, download: `${saving.name}.json` }).click();
    URL.revokeObjectURL(href);
  } catch (error) {
    saving.notify(NO_SCENE, /** @type {Error} */ (error));
    setTimeout(() => saving.notify(NO_SCENE, null), NOTICE_MS);
  }
}

/** @param {string} name */
function chooseTool(name) {
  /** @type {HTMLElement} */ (document.querySelector(`#tools [value=${name}]`)).click();
}

/** @type {Record<string, () => void>} */
const KEYS = {
  " ": togglePause,
  ArrowLeft: () => scrub(-1),
  ArrowRight: () => scrub(1),
  f: fit,
  v: () => chooseTool("pan"),
  r: () => chooseTool("ray"),
  s: () => chooseTool("shot"),
  Escape: () => {
    choices.selected = 0;
    feed?.ask(null);
    repaint();
  },
};

addEventListener("keydown", (event) => {
  const focused = /** @type {Element} */ (event.target);
  // A control that was reached with the keyboard keeps the keys that work it.
  const taken =
    focused.matches("select, [type=password], [type=number]") ||
    (focused.matches(":focus-visible") && /^( |Arrow)/.test(event.key));
  if (
    !taken &&
    !event.ctrlKey &&
    !event.metaKey &&
    !event.altKey &&
    Object.hasOwn(KEYS, event.key)
  ) {
    event.preventDefault();
    KEYS[event.key]();
  }
});

listenForGestures(canvas, camera, {
  aims: () => tool() !== "pan",
  aim,
  click: select,
  hover: (point) => setText("cursor", formatPoint(point)),
  moved: repaint,
});

element("world").onchange = () => (location.hash = input("world").value);
element("fit").onclick = fit;
element("download").onclick = download;
element("pause").onclick = togglePause;
element("earlier").onclick = () => scrub(-1);
element("later").onclick = () => scrub(1);
element("timeline").oninput = () => scrub(input("timeline").valueAsNumber, feed?.span.last);
element("shot-options").oninput = askAgain;
element("tools").onchange = () => tool() !== "pan" && askAgain();
element("show-contacts").onchange = () => feed?.findContacts(input("show-contacts").checked);
element("show-labels").onchange = () => {
  choices.labels = input("show-labels").checked;
  repaint();
};
element("layers").onchange = ({ target }) => {
  const { checked, value } = /** @type {HTMLInputElement} */ (target);
  choices.hidden[checked ? "delete" : "add"](value);
  askAgain();
};
element("sign-in").onsubmit = (event) => {
  event.preventDefault();
  sessionStorage.setItem(TOKEN_KEY, input("token").value.trim());
  input("token").value = "";
  serverState = "connecting";
  watchChosenWorld();
};

addEventListener("hashchange", watchChosenWorld);
new ResizeObserver(repaint).observe(canvas);
setText(
  "example",
  `curl ${new URL("v1/worlds/hello", location.href)} -d '{"commands": [
  {"put_bodies": {"bodies": [
    {"id": 1, "parts": [{"rect": {"width": 80, "height": 40}}]},
    {"id": 2, "parts": [{"circle": {"x": 90, "radius": 25}}]}]}},
  {"step": {}}]}'`,
);

watchChosenWorld();
for (;;) {
  await refreshWorlds();
  await sleep(LIST_MS);
}
