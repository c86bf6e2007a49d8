// Takes a world's commands to the server: gathers them into requests, and reconnects.
//
// One request is in flight at a time. A second could not be called back if a change in the first
// were refused, and its queries would be answered in a world that lacks that change.
import { CollideError, type ErrorCode } from "./error.js";
import type * as input from "./generated/input.js";
import { Lease } from "./lease.js";
import type { Mirror } from "./mirror.js";
import { type Courier, type Executor, Outbox, type Waiter } from "./outbox.js";
import { Session, type SessionOptions } from "./session.js";
import { LOCAL } from "./transport.js";

export interface ConnectOptions extends SessionOptions, Omit<input.Open, "world" | "lease"> {
  /** How long a call keeps trying to reconnect, in milliseconds. By default 10,000. */
  patience?: number;
  /** Has that patience for the first connection too, which otherwise fails at once. */
  wait?: boolean;
}

const DEFAULT_PATIENCE_MS = 10_000;
const FIRST_PAUSE_MS = 20;
const LONGEST_PAUSE_MS = 500;

// A reader's world, or the source of a copy, is missing until its writer has uploaded it again.
const PASSING: ErrorCode[] = ["DISCONNECTED", "UNAVAILABLE", "TIMEOUT", "NOT_FOUND"];

export class Channel implements Courier {
  readonly #address: string;
  readonly #options: ConnectOptions;
  readonly #lease: Lease;
  readonly #onReset: () => void;
  readonly #outbox: Outbox;
  #session?: Session;
  #pump?: Promise<void>;
  #closed = false;
  #hasNewToken = false;
  #hasTold = false; // of a reset whose upload has yet to be completed

  constructor(address: string, options: ConnectOptions, mirror: Mirror, onReset: () => void) {
    this.#address = address;
    this.#options = options;
    this.#outbox = new Outbox(mirror);
    this.#onReset = onReset;
    const { name, token, readOnly, takeOver, copyOf, withHistory } = options;
    this.#lease = new Lease({ world: name, token, readOnly, takeOver, copyOf, withHistory });
  }

  async connect(): Promise<void> {
    await (this.#options.wait ? this.#openPatiently() : this.#open());
  }

  get timeline() {
    return this.#outbox.timeline;
  }

  answer<T>(executor: Executor<T>): Promise<T> {
    return new Promise(executor);
  }

  /** It leaves when the caller next awaits. */
  send(command: input.Command, waiter: Waiter): void {
    const refusal = this.#refusal;
    if (refusal) {
      throw refusal;
    }
    this.#leaveOldToken();
    this.#outbox.add(command, waiter);
    this.#pump ??= Promise.resolve().then(() => this.#drain());
  }

  setToken(token: string): void {
    this.#lease.token = token;
    this.#hasNewToken = Boolean(this.#options.name) && this.#address !== LOCAL;
  }

  close(closed: () => void, drop?: Waiter): void {
    const refusal = this.#refusal;
    this.#closed = true;
    void Promise.resolve(this.#pump).then(async () => {
      const error = refusal ?? this.#lease.endedBy;
      if (drop && error) {
        drop.reject(error);
      } else if (drop) {
        await this.#drop(drop);
      }
      this.#session?.close();
      closed();
    });
  }

  /** One that is cut off is made once more. */
  async #drop(waiter: Waiter): Promise<void> {
    let isCut = false;
    const reject = (error: unknown) => {
      isCut = error instanceof CollideError && error.code === "DISCONNECTED";
      return isCut || waiter.reject(error);
    };
    this.#leaveOldToken();
    this.#outbox.addDrop({ ...waiter, reject });
    await (this.#pump = this.#drain());
    if (isCut) {
      this.#outbox.addDrop(waiter);
      await (this.#pump = this.#drain());
    }
  }

  /** Between round trips, so that no call is cut off. */
  #leaveOldToken(): void {
    if (this.#hasNewToken && !this.#pump) {
      this.#hasNewToken = false;
      this.#session?.close();
    }
  }

  /** Why no call can be made any more. */
  get #refusal(): CollideError | undefined {
    return this.#closed
      ? new CollideError("DISCONNECTED", "the world has been closed")
      : this.#lease.endedBy;
  }

  async #drain(): Promise<void> {
    const outbox = this.#outbox;
    while (!outbox.isEmpty) {
      const session = this.#session;
      try {
        if (!session) {
          await this.#reconnect();
          continue;
        }
        const request = outbox.takeRequest();
        const results = request && (await session.exchange(request.commands, request.wait));
        const eviction = results && outbox.deliver(results);
        if (eviction) {
          this.#lease.evict(eviction);
          session.close();
        }
      } catch (error) {
        // The end of a session has failed its calls already.
        if (!session || session === this.#session) {
          outbox.abandon(error);
        }
      }
    }
    this.#pump = undefined;
  }

  async #reconnect(): Promise<void> {
    const resumed = await this.#openPatiently();
    if (!resumed && !this.#hasTold && !this.#outbox.isDropping) {
      this.#hasTold = true;
      this.#onReset();
    }
  }

  async #openPatiently(): Promise<boolean> {
    const deadline = performance.now() + (this.#options.patience ?? DEFAULT_PATIENCE_MS);
    for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
      try {
        return await this.#open();
      } catch (error) {
        const passing = error instanceof CollideError && PASSING.includes(error.code);
        if (!passing || this.#refusal || performance.now() >= deadline) {
          throw error;
        }
      }
      // At random, so that a server that comes back is not met by all its clients at once.
      await new Promise((wake) => setTimeout(wake, pause * (0.5 + Math.random() / 2)));
    }
  }

  /** Gives whether the world was resumed. */
  async #open(): Promise<boolean> {
    const session = new Session(this.#address, this.#options);
    try {
      const info = await this.#lease.acquire(session, this.#outbox);
      session.onClose((failure) => {
        this.#session = undefined;
        this.#hasTold &&= this.#outbox.isUploading;
        this.#lease.isComplete = !this.#outbox.isUploading;
        this.#outbox.interrupt(failure);
      });
      this.#session = session;
      this.#outbox.open(info);
      return info.resumed;
    } catch (error) {
      session.close();
      throw error;
    }
  }
}
