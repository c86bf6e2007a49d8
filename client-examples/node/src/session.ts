import { decodeResponse, encodeCommand } from "./codec.js";
import { CollideError } from "./error.js";
import type * as input from "./generated/input.js";
import type * as output from "./generated/output.js";
import { dial, LOCAL, type Transport, type TransportOptions } from "./transport.js";
import { Watchdog } from "./watchdog.js";

export interface SessionOptions extends TransportOptions {
  /** For how many milliseconds the server may be silent while a reply is due. By default 10,000. */
  timeout?: number;
}

interface Waiter {
  count: number;
  wait: number;
  resolve(results: output.Result[]): void;
  reject(error: CollideError): void;
}

const DEFAULT_TIMEOUT_MS = 10_000;
const DEFAULT_AWAIT_SECONDS = 5;

/** How long the server may rightly hold a command, in milliseconds. */
export function waitOf({ awaitFrame }: input.Command): number {
  return awaitFrame ? 1000 * (awaitFrame.timeoutSeconds || DEFAULT_AWAIT_SECONDS) : 0;
}

/**
 * One connection, in the protocol's own terms. It remembers nothing and never reconnects; most
 * programs want a World instead.
 */
export class Session {
  readonly #transport: Transport;
  readonly #watchdog?: Watchdog; // none for an engine, which cannot fall silent
  readonly #waiters: Waiter[] = [];
  #failure?: CollideError;
  #onClose?: (failure: CollideError) => void;

  constructor(address: string, options: SessionOptions = {}) {
    if (address !== LOCAL) {
      this.#watchdog = new Watchdog(options.timeout ?? DEFAULT_TIMEOUT_MS, (limit) =>
        this.#fail(new CollideError("DISCONNECTED", `no reply in ${limit} ms`)),
      );
    }
    this.#transport = dial(address, options, {
      message: (message) => this.#receive(message),
      heard: () => this.#watchdog?.heard(),
      closed: (cause) => {
        if (cause instanceof CollideError) {
          return this.#fail(cause);
        }
        const why = cause ? cause.message || String(Object(cause).code) : "the server closed it";
        const message = `no connection to ${address}: ${why}`;
        this.#fail(new CollideError("DISCONNECTED", message, "", { cause }));
      },
    });
  }

  /**
   * Sends one request, and gives a result for each command: a failed command's holds its `error`.
   * Calls may be pipelined.
   */
  async run(...commands: input.Command[]): Promise<output.Result[]> {
    const wait = commands.reduce((sum, command) => sum + waitOf(command), 0);
    return this.exchange(commands.map(encodeCommand), wait);
  }

  /** @internal */
  exchange(commands: Uint8Array[], wait: number): Promise<output.Result[]> {
    return new Promise((resolve, reject) => {
      if (this.#failure) {
        throw this.#failure;
      }
      if (this.#waiters.push({ count: commands.length, wait, resolve, reject }) === 1) {
        this.#watchOldest();
      }
      this.#transport.send(commands);
    });
  }

  /** @internal Throws if the connection has already ended. */
  onClose(listener: (failure: CollideError) => void): void {
    if (this.#failure) {
      throw this.#failure;
    }
    this.#onClose = listener;
  }

  /** Calls that have no answer yet fail. */
  close(): void {
    this.#fail(new CollideError("DISCONNECTED", "the connection has been closed"));
  }

  #watchOldest(): void {
    const oldest = this.#waiters[0];
    return oldest ? this.#watchdog?.expect(oldest.wait) : this.#watchdog?.rest();
  }

  #receive(message: Uint8Array): void {
    const stranger = "what came back is no reply of a collide server's; is this its HTTP port?";
    let response: output.Response;
    try {
      response = decodeResponse(message);
    } catch (cause) {
      return this.#fail(new CollideError("DISCONNECTED", stranger, "", { cause }));
    }
    const refusal = response.error && CollideError.from(response.error);
    const waiter = this.#waiters[0];
    if (!waiter || (!refusal && response.results.length !== waiter.count)) {
      return this.#fail(refusal ?? new CollideError("DISCONNECTED", stranger));
    }
    this.#waiters.shift();
    this.#watchOldest();
    if (refusal) {
      waiter.reject(refusal);
    } else {
      waiter.resolve(response.results);
    }
  }

  #fail(failure: CollideError): void {
    if (this.#failure) {
      return;
    }
    this.#failure = failure;
    this.#watchdog?.stop();
    this.#transport.close();
    for (const waiter of this.#waiters.splice(0)) {
      waiter.reject(failure);
    }
    this.#onClose?.(failure);
  }
}
