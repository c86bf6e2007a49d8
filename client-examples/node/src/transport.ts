// Whole messages over TCP, a Unix socket or a WebSocket, or to an engine in this process.
import { Engine } from "./engine.js";
import { CollideError } from "./error.js";
import { platform } from "./platform/node.js";

export interface Transport {
  /** Sends the parts as one message. May be called before the connection is made. */
  send(parts: readonly Uint8Array[]): void;
  close(): void;
}

export interface Listener {
  message(message: Uint8Array): void;
  /** Some bytes have come, though perhaps no whole message. */
  heard(): void;
  /** May be called more than once. */
  closed(cause?: Error): void;
}

export interface TransportOptions {
  /** The world's name. Over a WebSocket it is also in the path, for a balancer to hash. */
  name?: string;
  /** For `wss://` in Node: the certificates to trust instead of the system's, as PEM. */
  ca?: string | Uint8Array;
}

export const LOCAL = "local:";

/** Answers in a later turn of the event loop, as a server does, so a game's loop starves nothing. */
function toEngine(listener: Listener): Transport {
  let starting: Promise<Engine> | undefined = Engine.start();
  starting.catch(listener.closed);
  function answer(engine: Engine, request: readonly Uint8Array[]): void {
    try {
      if (starting) {
        listener.message(engine.call(request));
      }
    } catch (error) {
      listener.closed(error as Error);
    }
  }
  return {
    send: (request) =>
      starting?.then((engine) => platform.defer(() => answer(engine, request)), listener.closed),
    close: () => (starting = undefined),
  };
}

function socketUrl(address: string, name?: string): string {
  const url = new URL(address);
  const route = name ? `/v1/worlds/${encodeURIComponent(name)}/socket` : "/v1/socket";
  if (!url.pathname.endsWith("/socket")) {
    url.pathname = url.pathname.replace(/\/?$/, route);
  }
  return url.href;
}

export function dial(address: string, options: TransportOptions, listener: Listener): Transport {
  if (address === LOCAL) {
    return toEngine(listener);
  }
  if (/^wss?:\/\//.test(address) && URL.canParse(address)) {
    return platform.overWebSocket(socketUrl(address, options.name), options, listener);
  }
  if (/^unix:./.test(address)) {
    return platform.overStream({ path: address.slice("unix:".length) }, listener);
  }
  const [, bracketed, host = bracketed, port] = /^(?:\[(.+)\]|([^:/]+)):(\d+)$/.exec(address) ?? [];
  if (!host || Number(port) > 0xffff) {
    const forms = "local:, HOST:PORT, unix:PATH, ws://HOST:PORT or wss://HOST:PORT";
    throw new CollideError("INVALID", `"${address}" is no address: write ${forms}`);
  }
  return platform.overStream({ host, port: Number(port) }, listener);
}
