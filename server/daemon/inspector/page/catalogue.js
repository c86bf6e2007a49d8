// What the server has to show: named worlds, which come and go, or one recording.

import { CODES } from "./schema.js";
import { get, Refusal, sleep } from "./session.js";

/** @import {Summary} from "./recording.js" */

const REFRESH_MS = 1000;

/** @returns {Promise<Summary | null>} */
async function findRecording() {
  try {
    return await (await get("v1/recording")).json();
  } catch (error) {
    // It has none, or the token is for one world alone.
    if (error instanceof Refusal) {
      return null;
    }
    throw error;
  }
}

export class Catalogue {
  /** @type {"connecting" | "offline" | "denied" | "listed"} */
  state = "connecting";
  /** Why it was denied. */
  cause = "";
  /** @type {string[]} */
  names = [];
  /** @type {Summary | null} */
  recording = null;

  /** @param {() => void} changed */
  constructor(changed) {
    this.changed = changed;
  }

  async refresh() {
    try {
      const { worlds = [] } = await (await get("v1/worlds")).json();
      if (this.state !== "listed") {
        // A server that has come back may have another, or the same.
        const found = await findRecording();
        const isSame = JSON.stringify(found) === JSON.stringify(this.recording);
        this.recording = isSame ? this.recording : found;
      }
      this.names = worlds.map((/** @type {{name: string}} */ world) => world.name);
      this.state = "listed";
    } catch (error) {
      const denied = error instanceof Refusal && error.code === CODES.DENIED;
      this.state = denied ? "denied" : "offline";
      this.cause = denied ? error.message : "";
    }
    this.changed();
  }

  async keepFresh() {
    for (;;) {
      await this.refresh();
      await sleep(REFRESH_MS);
    }
  }
}
