// The page's state, and what the user can do to it, by whichever control.

import { meets } from "./box.js";
import { Camera } from "./camera.js";
import { Catalogue } from "./catalogue.js";
import { Choices } from "./choices.js";
import { Feed } from "./feed.js";
import { readLink } from "./link.js";
import { token } from "./session.js";
import { ShotLog } from "./shots.js";

/** @import {Goal} from "./feed.js" */
/** @import {Vec2} from "./schema.js" */

const CROSSHAIR_SLACK = 8; // in pixels

export class Inspector {
  camera = new Camera();
  /** @type {Feed | null} */
  feed = null;
  /** The number of the recorded shot that was last chosen, or 0. */
  shot = 0;

  #fitIsDue = true;

  /** @param {() => void} changed called whenever anything here has */
  constructor(changed) {
    this.changed = changed;
    this.choices = new Choices(() => {
      this.feed?.wake();
      changed();
    });
    this.catalogue = new Catalogue(() => {
      if (this.feed?.recording !== this.catalogue.recording) {
        this.followLink();
      }
      changed();
    });
    this.log = new ShotLog(changed);
  }

  get snapshot() {
    return this.feed?.view?.snapshot;
  }

  /** Shows what the page's address names, or else the first world. */
  followLink() {
    const { state, names, recording } = this.catalogue;
    const link = readLink();
    const name = recording?.world ?? (link.world || names[0]);
    if (name !== this.feed?.name || recording !== this.feed?.recording) {
      this.#watch(state === "listed" ? name : undefined);
    }
    if (recording && link.shot !== undefined) {
      this.openShot(link.shot);
      this.choices.update({ tab: "question" });
    } else if (recording) {
      this.seek({ time: link.time });
    }
  }

  /** @param {string} [name] */
  #watch(name) {
    const { recording } = this.catalogue;
    this.feed?.close();
    this.feed = name === undefined ? null : new Feed(name, recording, this.choices, this.changed);
    this.log = new ShotLog(this.changed);
    this.choices.update({ hidden: new Set(), tab: recording ? "shots" : "layers" });
    this.clear();
    this.fit();
  }

  /** @param {string} text */
  async signIn(text) {
    token.set(text);
    this.#watch();
    this.catalogue.state = "connecting";
    await this.catalogue.refresh();
  }

  /** Brings up to date what depends on the view and on the stage's size. @param {number} width @param {number} height */
  prepare(width, height) {
    const { camera, snapshot, feed, choices } = this;
    Object.assign(camera, { width, height });
    if (this.#fitIsDue && snapshot?.bodies.size) {
      camera.fit(snapshot.shownBodies(choices.hidden));
      this.#fitIsDue = false;
    }
    if (feed?.recording && snapshot) {
      void this.log.cover(feed.view?.answer?.onRecord?.askedAt ?? snapshot.time);
    }
  }

  fit() {
    this.#fitIsDue = true;
    this.changed();
  }

  /** Moves the camera by pixels, and zooms about the crosshair. @param {number} x @param {number} y */
  look(x, y, factor = 1) {
    const middle = { x: this.camera.width / 2, y: this.camera.height / 2 };
    this.camera.drag(middle, { x: middle.x - x, y: middle.y - y }, factor);
    this.cameraMoved();
  }

  cameraMoved() {
    const { aiming, path } = this.choices;
    if (aiming && path) {
      this.choices.update({ path: { ...path, end: this.camera.centre } });
    }
    this.changed();
  }

  centreOnSelection() {
    const placed = this.snapshot?.bodies.get(this.choices.selected);
    if (placed) {
      const { left, top, right, bottom } = placed;
      this.camera.centre = { x: (left + right) / 2, y: (top + bottom) / 2 };
      this.cameraMoved();
    }
  }

  /** It is brought into sight. @param {number} id */
  select(id) {
    this.choices.update({ selected: id });
    const placed = this.snapshot?.bodies.get(id);
    if (placed && !meets(placed, this.camera.sight)) {
      this.centreOnSelection();
    }
  }

  /** Again at the same point, it takes the body beneath. @param {Vec2} point @param {number} slack in pixels */
  selectAt(point, slack) {
    const { hidden, selected, tab, path } = this.choices;
    const under = this.snapshot?.bodiesAt(point, slack / this.camera.zoom, hidden) ?? [];
    const next = under.findIndex(({ body }) => body.id === selected) + 1;
    const id = under[next % under.length]?.body.id ?? 0;
    this.choices.update({ selected: id, tab: id && path?.kind !== "shot" ? "body" : tab });
  }

  /** @param {string} layer @param {boolean} shown */
  showLayer(layer, shown) {
    const hidden = new Set(this.choices.hidden);
    hidden[shown ? "delete" : "add"](layer);
    this.choices.update({ hidden });
  }

  /** Picking up Ray or Shot turns the path into one. @param {Choices["tool"]} tool */
  chooseTool(tool) {
    const { path } = this.choices;
    const turned = path && tool !== "pan" ? { ...path, kind: tool } : path;
    this.choices.update({ tool, path: turned, aiming: false });
  }

  /** A path belongs to the mover that it starts in. @param {Vec2} start @param {Vec2} end */
  aim(start, end) {
    const { path, tool, hidden } = this.choices;
    const movers = this.snapshot?.bodiesAt(start, 0, hidden).map(({ body }) => body) ?? [];
    const { id = 0, group = 0 } = movers.find(({ fixed, sensor }) => !fixed && !sensor) ?? {};
    const owner = path?.start === start ? path : { shooter: id, group, recorded: null };
    const kind = tool === "pan" ? (path?.kind ?? "ray") : tool;
    this.choices.update({ path: { ...owner, kind, start, end }, aiming: false, tab: "question" });
  }

  /** What a click or a drag would do, at the crosshair. */
  act() {
    const { tool, aiming } = this.choices;
    const { centre } = this.camera;
    if (tool === "pan") {
      this.selectAt(centre, CROSSHAIR_SLACK);
      return;
    }
    if (!aiming) {
      this.aim(centre, centre);
    }
    this.choices.update({ aiming: !aiming });
  }

  clear() {
    this.shot = 0;
    this.choices.update({ selected: 0, path: null, aiming: false });
  }

  /** @param {Goal} goal */
  seek(goal) {
    this.shot = goal.shot ?? 0;
    this.feed?.seek(goal);
  }

  togglePause() {
    this.shot = 0;
    this.feed?.togglePause();
  }

  /** @param {number} number */
  openShot(number) {
    this.seek({ shot: number });
  }

  /** Opens the next of the listed shots, or the one before. @param {1 | -1} direction */
  skipToShot(direction) {
    const time = this.snapshot?.time ?? 0;
    const ahead = this.log.shots.filter((shot) =>
      this.shot ? direction * (shot.number - this.shot) > 0 : direction * (shot.time - time) >= 0,
    );
    const found = ahead.at(direction > 0 ? 0 : -1);
    if (found) {
      this.openShot(found.number);
    }
  }

  async download() {
    const { feed } = this;
    try {
      const file = new Blob([JSON.stringify(await feed?.save())], { type: "application/json" });
      const href = URL.createObjectURL(file);
      Object.assign(document.createElement("a"), { href, download: `${feed?.name}.json` }).click();
      URL.revokeObjectURL(href);
    } catch (error) {
      feed?.report(`The scene cannot be saved: ${/** @type {Error} */ (error).message}`);
    }
  }
}
