// Says how the page stands with the server: the header, notices, and the curtain over the stage.

import { element, input, setOptions, setText } from "./dom.js";
import { counted } from "./format.js";
import { token } from "./session.js";

/** @import {Catalogue} from "./catalogue.js" */
/** @import {Feed} from "./feed.js" */

const HELLO = `{"commands": [
  {"put_bodies": {"bodies": [
    {"id": 1, "parts": [{"rect": {"width": 80, "height": 40}}]},
    {"id": 2, "parts": [{"circle": {"x": 90, "radius": 25}}]}]}},
  {"step": {}}]}`;

const STALLED = "The server has stopped answering. What you see may be out of date.";

/** A command for a shell. @param {string} world @param {string} request */
function curl(world, request) {
  const path = `v1/worlds/${encodeURIComponent(world).replaceAll("'", "%27")}`;
  const header = token.get() ? ' -H "Authorization: Bearer $TOKEN"' : "";
  return `curl '${new URL(path, location.href)}'${header} -d '${request}'`;
}

/** @param {Catalogue} catalogue @param {Feed | null} feed */
function showCurtain(catalogue, feed) {
  const state = feed?.state ?? (catalogue.state === "listed" ? "no-worlds" : catalogue.state);
  const cause = feed?.cause ?? catalogue.cause;
  const askedAlready = !element("sign-in").hidden;
  for (const section of element("curtain").children) {
    section.toggleAttribute("hidden", section.getAttribute("data-state") !== state);
  }
  element("curtain").hidden = state === "watching";
  if (state === "denied" && !askedAlready) {
    element("token").focus();
  }
  setText("token-refused", token.get() && `The server refused that token: ${cause}.`);
  setText("refusal", cause);
  setText("example", curl("hello", HELLO));
  setText("step-example", curl(feed?.name ?? "", '{"commands": [{"step": {}}]}'));
  for (const hint of document.querySelectorAll(".needs-token")) {
    hint.toggleAttribute("hidden", !token.get());
  }
  for (const id of ["fit", "download", "pause", "earlier", "later", "timeline"]) {
    input(id).disabled = state !== "watching";
  }
}

/** @param {Feed} feed */
function summarise({ view, recording, archive, stalled }) {
  if (!view) {
    return [];
  }
  const bodies = counted(view.snapshot.bodies.size, "body", "bodies");
  if (recording) {
    return [bodies, counted(recording.frames, "frame"), counted(recording.shots, "shot")];
  }
  const writer = view.world.has_writer ? "writer connected" : "no writer";
  const source = archive ? "a private copy" : writer;
  return [bodies, counted(view.world.frames, "frame"), ...(stalled ? [] : [source])];
}

/** @param {Feed} feed */
function modeOf({ state, stalled, paused, playing }) {
  if (stalled || state !== "watching") {
    return stalled ? "stalled" : "";
  }
  return playing ? "playing" : paused ? "paused" : "live";
}

/** @param {Catalogue} catalogue @param {Feed | null} feed */
export function showStatus(catalogue, feed) {
  const chosen = feed?.name ?? "";
  const names = [...new Set([...catalogue.names, ...(feed ? [chosen] : [])])].sort();
  setOptions(
    "world",
    names.map((name) => [name, name]),
    chosen,
  );
  input("world").disabled = names.length === 0 || catalogue.recording !== null;
  document.body.classList.toggle("recording", catalogue.recording !== null);
  document.title = feed ? `${feed.name} · collide` : "collide inspector";
  showCurtain(catalogue, feed);

  setText("summary", feed?.state === "watching" ? summarise(feed).join(" · ") : "");
  const mode = feed ? modeOf(feed) : "";
  setText("mode", mode);
  element("mode").dataset.mode = mode;
  const notices = [feed?.stalled && STALLED, feed?.mishap, ...(feed?.view?.troubles ?? [])];
  setText("notice", notices.filter(Boolean).join("\n"));
}
