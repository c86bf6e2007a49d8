// Whole messages over TCP, a Unix socket or a WebSocket.
import net from "node:net";

import protobuf from "protobufjs/light.js";
import WebSocket from "ws";

import { CollideError } from "./error.js";

export interface Transport {
  /** May be called before the connection is made. */
  send(message: Uint8Array): void;
  close(): void;
}

export interface Listener {
  message(message: Uint8Array): void;
  /** May be called more than once. */
  closed(cause?: Error): void;
}

export interface TransportOptions {
  /** The world's name. Over a WebSocket it is also in the path, for a balancer to hash. */
  name?: string;
  /** For `wss://`: the certificates to trust instead of the system's, as PEM. */
  ca?: string | Buffer;
}

const KEEP_ALIVE_MS = 30_000;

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
      needed = prefix === 0 ? held + 1 : prefix + protobuf.Reader.create(bytes).uint32();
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
    send: (message) => socket.write(protobuf.Writer.create().bytes(message).finish()),
    close: () => socket.destroy(),
  };
}

function overWebSocket(url: URL, { name, ca }: TransportOptions, listener: Listener): Transport {
  const route = name ? `/v1/worlds/${encodeURIComponent(name)}/socket` : "/v1/socket";
  if (!url.pathname.endsWith("/socket")) {
    url.pathname = url.pathname.replace(/\/?$/, route);
  }
  const socket = new WebSocket(url, { ca, perMessageDeflate: false, maxPayload: 0 });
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

export function dial(address: string, options: TransportOptions, listener: Listener): Transport {
  if (/^wss?:\/\//.test(address) && URL.canParse(address)) {
    return overWebSocket(new URL(address), options, listener);
  }
  if (/^unix:./.test(address)) {
    return overStream({ path: address.slice("unix:".length) }, listener);
  }
  const [, bracketed, host = bracketed, port] = /^(?:\[(.+)\]|([^:/]+)):(\d+)$/.exec(address) ?? [];
  if (!host || Number(port) > 0xffff) {
    const forms = "HOST:PORT, unix:PATH, ws://HOST:PORT or wss://HOST:PORT";
    throw new CollideError("INVALID", `"${address}" is no address: write ${forms}`);
  }
  return overStream({ host, port: Number(port) }, listener);
}
