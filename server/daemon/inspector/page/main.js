// The inspector. Data flows one way: a control changes the Inspector, whose feed asks the server
// for what that calls for, and any change has the whole page painted from it.

import { listenForControls, showChoices } from "./controls.js";
import { showAnswer, showBody } from "./details.js";
import { element } from "./dom.js";
import { Inspector } from "./inspector.js";
import { listenForKeys } from "./keys.js";
import { showLink } from "./link.js";
import { showBodies, showLayers, showShots } from "./lists.js";
import { Stage } from "./stage.js";
import { showStatus } from "./status.js";
import { showTimeline } from "./timeline.js";

const canvas = /** @type {HTMLCanvasElement} */ (element("stage"));
const inspector = new Inspector(repaint);
const stage = new Stage(canvas, inspector.camera);
let paintIsDue = false;

function paint() {
  paintIsDue = false;
  const { catalogue, feed, choices, log } = inspector;
  const view = feed?.view ?? null;
  showStatus(catalogue, feed);
  showChoices(choices);
  inspector.prepare(canvas.clientWidth, canvas.clientHeight);
  stage.paint(view, choices);
  showTimeline(feed, log.shots);
  showLayers(view, choices);
  showBodies(view, choices);
  showBody(view, choices);
  showAnswer(view, choices, log.shots);
  if (feed) {
    showLink(feed);
  }
  if (feed?.recording) {
    showShots(feed, log, inspector.shot);
  }
}

function repaint() {
  if (!paintIsDue) {
    paintIsDue = true;
    requestAnimationFrame(paint);
  }
}

listenForControls(inspector);
listenForKeys(inspector);
addEventListener("hashchange", () => inspector.followLink());
new ResizeObserver(repaint).observe(canvas);
await inspector.catalogue.keepFresh();
