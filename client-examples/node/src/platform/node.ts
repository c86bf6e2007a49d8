import { randomFillSync } from "node:crypto";
import { EventEmitter } from "node:events";
import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import net from "node:net";
import { dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";

import WebSocket from "ws";

import type { Listener, Transport, TransportOptions } from "../transport.js";
import { Reader } from "../wire-reader.js";
import { encodeLength } from "../wire-writer.js";
import type { Platform } from "./platform.js";

const KEEP_ALIVE_MS = 30_000;
const LONGEST_PREFIX = 5;

/** Returns a function that takes a stream's chunks, and calls `deliver` with its messages. */
function unframer(deliver: (message: Uint8Array) => void): (chunk: Buffer) => void {
  let chunks: Buffer[] = [];
  let held = 0;
  let needed = 1;
  return (chunk) => {
    chunks.push(chunk);
    held += chunk.length;
    while (held >= needed) {
      const bytes = chunks.length === 1 ? chunks[0]! : Buffer.concat(chunks, held);
      const prefix = bytes.findIndex((byte) => byte < 0x80) + 1;
      // What is no length gives an empty message, which is no reply either.
      const length = prefix > 0 && prefix <= LONGEST_PREFIX ? new Reader(bytes).varint() : 0;
      needed = prefix === 0 ? held + 1 : prefix + length;
      if (held >= needed) {
        const message = bytes.subarray(prefix, needed);
        held -= needed;
        chunks = held > 0 ? [bytes.subarray(needed)] : [];
        needed = 1;
        deliver(message);
      }
    }
  };
}

function overStream(target: net.NetConnectOpts, listener: Listener): Transport {
  const socket = net.connect(target).setNoDelay().setKeepAlive(true, KEEP_ALIVE_MS);
  socket.on("data", unframer(listener.message));
  socket.on("error", listener.closed);
  socket.on("close", () => listener.closed());
  return {
    send: (message) => socket.write(Buffer.concat([encodeLength(message.length), message])),
    close: () => socket.destroy(),
  };
}

function overWebSocket(url: URL, { ca }: TransportOptions, listener: Listener): Transport {
  const socket = new WebSocket(url, {
    ca: ca as string | Buffer,
    perMessageDeflate: false,
    maxPayload: 0,
  });
  socket.on("upgrade", (response) => response.socket.setKeepAlive(true, KEEP_ALIVE_MS));
  socket.on("message", (data) => listener.message(data as Buffer));
  socket.on("error", listener.closed);
  socket.on("close", () => listener.closed());
  const early: Uint8Array[] = [];
  socket.on("open", () => early.splice(0).forEach((message) => socket.send(message)));
  return {
    send: (message) =>
      socket.readyState === WebSocket.CONNECTING ? early.push(message) : socket.send(message),
    close: () => socket.terminate(),
  };
}

const pathOf = (file: string | URL) => (file instanceof URL ? fileURLToPath(file) : file);

export const platform: Platform = {
  Emitter: EventEmitter as Platform["Emitter"],
  serverAddress: () => process.env.COLLIDE_SERVER,
  readFile: (file, beside) =>
    readFileSync(beside ? resolve(dirname(pathOf(beside)), pathOf(file)) : file),
  readEngine: (location) => readFile(location),
  concat: (chunks) => Buffer.concat(chunks),
  fillRandomly: randomFillSync,
  defer: setImmediate,
  overStream,
  overWebSocket,
};
