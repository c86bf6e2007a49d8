import { randomFillSync } from "node:crypto";
import { EventEmitter } from "node:events";
import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import net from "node:net";
import { dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";

import WebSocket from "ws";

import type { Listener, Transport, TransportOptions } from "../transport.js";
import { frame, giveBack } from "../wire-writer.js";
import type { Path, Platform } from "./platform.js";

const KEEP_ALIVE_MS = 30_000;
const LONGEST_MESSAGE = 2 ** 31 - 1; // protobuf's own limit

// Every socket reads into this. It is a stream's own buffers that would cost the most in a tick.
const landing = Buffer.allocUnsafeSlow(1 << 16);

/** Returns a function that takes a stream's chunks, and calls `deliver` with copies of its messages. */
function unframer(deliver: (message: Uint8Array) => void): (chunk: Buffer) => void {
  let length = 0;
  let weight = 1; // of the next byte of the length, or 0 once that is known
  let pieces: Buffer[] = [];
  let held = 0;
  return (chunk) => {
    for (let at = 0; at < chunk.length;) {
      if (weight > 0) {
        const byte = chunk[at++]!;
        length += (byte & 0x7f) * weight;
        weight = byte < 0x80 ? 0 : weight * 0x80;
      }
      if (Math.max(length, weight) > LONGEST_MESSAGE) {
        return deliver(new Uint8Array()); // which is no reply either
      }
      if (weight === 0) {
        const piece = Buffer.from(chunk.subarray(at, at + length - held));
        pieces.push(piece);
        at += piece.length;
        held += piece.length;
        if (held === length) {
          const message = pieces.length === 1 ? piece : Buffer.concat(pieces, held);
          [length, weight, pieces, held] = [0, 1, [], 0];
          deliver(message);
        }
      }
    }
  };
}

function overStream(target: net.NetConnectOpts, listener: Listener): Transport {
  const take = unframer(listener.message);
  function callback(count: number): boolean {
    listener.heard();
    take(landing.subarray(0, count));
    return true;
  }
  const socket = net.connect({ ...target, onread: { buffer: landing, callback } });
  socket.setNoDelay().setKeepAlive(true, KEEP_ALIVE_MS);
  socket.on("error", listener.closed);
  socket.on("close", () => listener.closed());
  function send(parts: readonly Uint8Array[]): void {
    const message = frame(parts);
    socket.write(message);
    // Mostly the system has taken it already.
    if (socket.writableLength === 0) {
      giveBack(message);
    }
  }
  return { send, close: () => socket.destroy() };
}

function overWebSocket(url: string, { ca }: TransportOptions, listener: Listener): Transport {
  const socket = new WebSocket(url, {
    ca: ca as string | Buffer,
    perMessageDeflate: false,
    maxPayload: 0,
  });
  socket.on("upgrade", ({ socket: stream }) => {
    stream.setKeepAlive(true, KEEP_ALIVE_MS);
    socket.on("open", () => stream.on("data", listener.heard));
  });
  socket.on("message", (data) => listener.message(data as Buffer));
  socket.on("error", listener.closed);
  socket.on("close", () => listener.closed());
  const early: Uint8Array[] = [];
  socket.on("open", () => early.splice(0).forEach((message) => socket.send(message)));
  return {
    send: (parts) =>
      socket.readyState === WebSocket.CONNECTING
        ? early.push(Buffer.concat(parts))
        : socket.send(Buffer.concat(parts)),
    close: () => socket.terminate(),
  };
}

const pathOf = (file: Path) => (typeof file === "string" ? file : fileURLToPath(file.href));

export const platform: Platform = {
  Emitter: EventEmitter as Platform["Emitter"],
  serverAddress: () => process.env.COLLIDE_SERVER,
  readFile: (file, beside) =>
    readFileSync(beside ? resolve(dirname(pathOf(beside)), pathOf(file)) : pathOf(file)),
  readEngine: (location) => readFile(pathOf(location)),
  concat: (chunks) => Buffer.concat(chunks),
  fillRandomly: randomFillSync,
  defer: setImmediate,
  overStream,
  overWebSocket,
};
