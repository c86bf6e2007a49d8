import { EventEmitter } from "events"; // npm's, which the bundle holds

import { CollideError } from "../error.js";
import type { Listener, Transport } from "../transport.js";
import type { Path, Platform } from "./platform.js";

function overWebSocket(url: string, _options: unknown, listener: Listener): Transport {
  const socket = new WebSocket(url);
  const early: Uint8Array[] = [];
  socket.binaryType = "arraybuffer";
  socket.onopen = () => early.splice(0).forEach((message) => socket.send(message));
  socket.onmessage = ({ data }) => listener.message(new Uint8Array(data));
  socket.onerror = () => listener.closed(new Error("the browser's console has the cause"));
  socket.onclose = () => listener.closed();
  return {
    send: (parts) =>
      socket.readyState === WebSocket.CONNECTING
        ? early.push(concat(parts))
        : socket.send(concat(parts)),
    close: () => socket.close(),
  };
}

async function readEngine(location: Path): Promise<Uint8Array> {
  const response = await fetch(location as string | URL);
  if (!response.ok) {
    throw new Error(`status ${response.status}`);
  }
  return new Uint8Array(await response.arrayBuffer());
}

function concat(chunks: readonly Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(chunks.reduce((sum, chunk) => sum + chunk.length, 0));
  let offset = 0;
  for (const chunk of chunks) {
    whole.set(chunk, offset);
    offset += chunk.length;
  }
  return whole;
}

const deferred: (() => void)[] = [];
let alarm: MessageChannel | undefined;

// A timer would take 4 ms, and a second in a hidden tab.
function defer(task: () => void): void {
  if (!alarm) {
    alarm = new MessageChannel();
    alarm.port1.onmessage = () => deferred.shift()!();
  }
  deferred.push(task);
  alarm.port2.postMessage(null);
}

export const platform: Platform = {
  Emitter: EventEmitter as Platform["Emitter"],
  serverAddress: () => undefined,
  readFile(file) {
    const message = `a browser has no files: fetch "${file}", and give its bytes as a Uint8Array`;
    throw new CollideError("UNSUPPORTED", message);
  },
  readEngine,
  concat,
  fillRandomly: (bytes) => crypto.getRandomValues(bytes),
  defer,
  overStream() {
    const forms = "local:, or the server's HTTP port as ws://HOST:PORT or wss://HOST:PORT";
    throw new CollideError("UNSUPPORTED", `a browser has no plain sockets: connect to ${forms}`);
  },
  overWebSocket,
};
