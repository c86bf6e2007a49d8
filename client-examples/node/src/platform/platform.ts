// All that differs between Node and a browser. The rest of the library imports node.ts, and the
// build puts browser.ts in its place in the browsers' bundle.
import type { Listener, Transport, TransportOptions } from "../transport.js";

/** A path, or a `URL`: that name would need the types of the DOM or of Node. */
export type Path = string | { readonly href: string };

type Handler = () => void;

/** Node's EventEmitter, in types that a browser's project can use too. */
export interface Emitter<Event> {
  on(event: Event, listener: Handler): this;
  once(event: Event, listener: Handler): this;
  off(event: Event, listener: Handler): this;
  addListener(event: Event, listener: Handler): this;
  prependListener(event: Event, listener: Handler): this;
  prependOnceListener(event: Event, listener: Handler): this;
  removeListener(event: Event, listener: Handler): this;
  removeAllListeners(event?: Event): this;
  emit(event: Event): boolean;
  eventNames(): Event[];
  listeners(event: Event): Handler[];
  rawListeners(event: Event): Handler[];
  listenerCount(event: Event, listener?: Handler): number;
  getMaxListeners(): number;
  setMaxListeners(count: number): this;
}

export interface Platform {
  Emitter: new <Event>() => Emitter<Event>;
  /** `$COLLIDE_SERVER`, if there is one. */
  serverAddress(): string | undefined;
  /** A relative path starts from the folder of `beside`. */
  readFile(file: Path, beside?: Path): Uint8Array;
  readEngine(location: Path): Promise<Uint8Array>;
  /** A copy. In Node it is a Buffer, and so are the bytes of a result that is read from it. */
  concat(chunks: readonly Uint8Array[]): Uint8Array;
  fillRandomly(bytes: Uint8Array): void;
  /** Runs `task` as soon as timers and input have had their turn. */
  defer(task: () => void): void;
  overStream(target: { path: string } | { host: string; port: number }, to: Listener): Transport;
  overWebSocket(url: string, options: TransportOptions, to: Listener): Transport;
}
