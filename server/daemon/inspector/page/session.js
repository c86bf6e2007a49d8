// Talks to the server that served this page.

import { decode, encode } from "./protobuf.js";
import { CODES } from "./schema.js";

/** @import {Result} from "./schema.js" */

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

/** @param {Result} result */
export function checked(result) {
  if (result.error) {
    throw new Refusal(result.error);
  }
  return result;
}

/** @param {Uint8Array} response @returns {Result[]} */
export function resultsOf(response) {
  const decoded = decode("Response", response);
  checked(decoded);
  return decoded.results;
}

/** @param {string} token @returns {Promise<string[]>} */
export async function listWorlds(token) {
  const headers = new Headers();
  if (token) {
    // A header holds bytes, not characters.
    headers.set(
      "Authorization",
      `Bearer ${String.fromCharCode(...new TextEncoder().encode(token))}`,
    );
  }
  const response = await fetch("v1/worlds", { headers }).catch(() => null);
  if (response?.status === 401) {
    throw new Refusal({ code: CODES.DENIED, message: "a token is needed" });
  }
  if (!response?.ok) {
    throw new Offline("the server did not list its worlds");
  }
  const { worlds = [] } = await response.json();
  return worlds.map((/** @type {{name: string}} */ world) => world.name);
}

/** A WebSocket, whose replies come in the order of its requests. */
export class Session {
  /** @type {{resolve: (reply: any) => void, reject: (error: Error) => void}[]} */
  #waiting = [];
  #relay = new Worker(new URL("relay.js", import.meta.url));
  #closed = false;

  /** @param {string} world */
  constructor(world) {
    const url = new URL(`v1/worlds/${encodeURIComponent(world)}/socket`, location.href);
    url.protocol = url.protocol.replace("http", "ws");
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

  /** @param {Uint8Array | string} request */
  async #exchange(request) {
    if (this.#closed) {
      throw new Offline("the connection closed");
    }
    this.#relay.postMessage(request);
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
  }

  /** The Response, not yet decoded. @param {object[]} commands */
  async send(...commands) {
    return new Uint8Array(await this.#exchange(encode("Request", { commands })));
  }

  /** Throws if the command fails. @param {object} command */
  async run(command) {
    return checked(resultsOf(await this.send(command))[0]);
  }

  /** The same in the JSON mapping. @param {object} command */
  async runAsJson(command) {
    const response = JSON.parse(await this.#exchange(JSON.stringify({ commands: [command] })));
    return checked(response.error ? response : response.results[0]);
  }
}
