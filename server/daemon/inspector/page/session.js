// Talks to the server that served this page.

import { decode, encode } from "./protobuf.js";
import { CODES } from "./schema.js";

/** @import {Result} from "./schema.js" */

const TOKEN_KEY = "collide-token";
const STALL_MS = 2500;
const GIVE_UP_MS = 30000;

/** An error that the server answered with. */
export class Refusal extends Error {
  /** @param {{code: number, message: string}} error */
  constructor({ code, message }) {
    super(message);
    this.code = code;
  }
}

/** The connection could not be made, or was lost. */
export class Offline extends Error {}

export const token = {
  get: () => sessionStorage.getItem(TOKEN_KEY) ?? "",
  /** @param {string} text */
  set: (text) => sessionStorage.setItem(TOKEN_KEY, text),
};

/** @param {number} milliseconds */
export function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** @param {Result} result */
export function checked(result) {
  if (result.error) {
    throw new Refusal(result.error);
  }
  return result;
}

/**
 * Throws unless the route answers with success.
 *
 * @param {string} route @param {Record<string, string | number>} parameters an empty one is left out
 */
export async function get(route, parameters = {}) {
  const query = Object.entries(parameters)
    .filter(([, value]) => value !== "")
    .map(([name, value]) => `${name}=${encodeURIComponent(value)}`);
  const path = query.length > 0 ? `${route}?${query.join("&")}` : route;
  const headers = new Headers();
  if (token.get()) {
    // A header holds bytes, not characters.
    const bytes = new TextEncoder().encode(token.get());
    headers.set("Authorization", `Bearer ${String.fromCharCode(...bytes)}`);
  }
  const signal = AbortSignal.timeout(GIVE_UP_MS);
  const response = await fetch(path, { headers, signal }).catch(() => null);
  if (response?.ok) {
    return response;
  }
  const { error } = (await response?.json().catch(() => null)) ?? {};
  if (!error?.code || error.code === "CODE_UNAVAILABLE") {
    throw new Offline("the server is out of reach");
  }
  throw new Refusal({ code: CODES[error.code.replace("CODE_", "")], message: error.message });
}

/** A WebSocket, whose replies come in the order of its requests. */
export class Session {
  /** Whether a reply is overdue. */
  stalled = false;
  /** How many bytes have come. */
  received = 0;

  /** @type {{resolve: (reply: any) => void, reject: (error: Error) => void}[]} */
  #waiting = [];
  #relay = new Worker(new URL("relay.js", import.meta.url));
  #closed = false;
  #changed;

  /** @param {string} path @param {() => void} changed called when `stalled` does */
  constructor(path, changed) {
    const url = new URL(path, location.href);
    url.protocol = url.protocol.replace("http", "ws");
    this.#changed = changed;
    this.#relay.onmessage = ({ data }) =>
      data === null ? this.close() : this.#waiting.shift()?.resolve(data);
    this.#relay.onerror = () => this.close();
    this.#relay.postMessage(url.href);
  }

  close() {
    this.#closed = true;
    this.#relay.terminate();
    this.#waiting.splice(0).forEach(({ reject }) => reject(new Offline("the connection closed")));
  }

  /** @param {boolean} stalled */
  #setStalled(stalled) {
    if (stalled !== this.stalled) {
      this.stalled = stalled;
      this.#changed();
    }
  }

  /** @param {Uint8Array | string} request */
  async #exchange(request) {
    if (this.#closed) {
      throw new Offline("the connection closed");
    }
    this.#relay.postMessage(request);
    const watchdog = setTimeout(() => this.#setStalled(true), STALL_MS);
    try {
      return await new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
    } finally {
      clearTimeout(watchdog);
      this.#setStalled(false);
    }
  }

  /** @param {Uint8Array} request encoded @returns {Promise<Result[]>} */
  async sendBytes(request) {
    const bytes = new Uint8Array(await this.#exchange(request));
    const response = decode("Response", bytes);
    this.received += bytes.length;
    checked(response);
    return response.results;
  }

  /** @param {object[]} commands */
  send(commands) {
    return this.sendBytes(encode("Request", { commands }));
  }

  /**
   * Sends the commands that are given, in order, and returns their results under the same names.
   *
   * @param {Record<string, object | false | null>} commands
   * @returns {Promise<Record<string, Result>>}
   */
  async ask(commands) {
    const names = Object.keys(commands).filter((name) => commands[name]);
    const results = await this.send(names.map((name) => /** @type {object} */ (commands[name])));
    return Object.fromEntries(names.map((name, index) => [name, results[index]]));
  }

  /** Throws if the command fails. @param {object} command */
  async run(command) {
    return checked((await this.send([command]))[0]);
  }

  /** The same in the JSON mapping. @param {object} command */
  async runAsJson(command) {
    const response = JSON.parse(await this.#exchange(JSON.stringify({ commands: [command] })));
    return checked(response.error ? response : response.results[0]);
  }
}
