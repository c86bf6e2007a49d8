// Takes a world's commands to the server: gathers them into requests, and reconnects.
//
// One request is in flight at a time. A second could not be called back if a change in the first
// were refused, and its queries would be answered in a world that lacks that change.
import { CollideError, type ErrorCode } from "./error.js";
import type * as input from "./generated/input.js";
import type * as output from "./generated/output.js";
import { Lease } from "./lease.js";
import type { Mirror } from "./mirror.js";
import { type Courier, type Entry, type Executor, Outbox, type Waiter } from "./outbox.js";
import { Session, type SessionOptions } from "./session.js";

export interface ConnectOptions extends SessionOptions, Omit<input.Open, "world"> {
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
  readonly #mirror: Mirror;
  readonly #lease: Lease;
  readonly #onReset: () => void;
  readonly #outbox: Outbox;
  #session?: Session;
  #pump?: Promise<void>;
  #closed = false;

  constructor(address: string, options: ConnectOptions, mirror: Mirror, onReset: () => void) {
    this.#address = address;
    this.#options = options;
    this.#mirror = mirror;
    this.#outbox = new Outbox(mirror);
    this.#onReset = onReset;
    const { name, token, readOnly, takeOver, copyOf } = options;
    this.#lease = new Lease({ world: name, token, readOnly, takeOver, copyOf });
  }

  async connect(): Promise<void> {
    await (this.#options.wait ? this.#openPatiently() : this.#open());
    this.#markMirrorDirty();
  }

  answer<T>(executor: Executor<T>): Promise<T> {
    return new Promise(executor);
  }

  /** It leaves when the caller next awaits. */
  send(command: input.Command, waiter: Waiter): void {
    if (this.#closed) {
      throw new CollideError("DISCONNECTED", "the world has been closed");
    }
    if (this.#lease.endedBy) {
      throw this.#lease.endedBy;
    }
    this.#outbox.add(command, waiter);
    this.#pump ??= Promise.resolve().then(() => this.#drain());
  }

  close(closed: () => void): void {
    this.#closed = true;
    void Promise.resolve(this.#pump).then(() => {
      this.#session?.close();
      closed();
    });
  }

  async #drain(): Promise<void> {
    while (!this.#outbox.isEmpty) {
      let batch: Entry[] = [];
      try {
        if (!this.#session) {
          await this.#openPatiently();
          this.#onReset();
          continue;
        }
        batch = this.#outbox.takeBatch();
        const wait = batch.reduce((sum, entry) => sum + entry.wait, 0);
        const commands = batch.map((entry) => entry.bytes);
        const { times } = this.#lease;
        times.sent = batch.reduce((time, entry) => entry.stepTime ?? time, times.sent);
        this.#deliver(batch, await this.#session.exchange(commands, wait));
      } catch (error) {
        this.#outbox.abandon(error, batch);
      }
    }
    this.#pump = undefined;
  }

  #deliver(batch: Entry[], results: output.Result[]): void {
    const { times } = this.#lease;
    for (const [i, { stepTime }] of batch.entries()) {
      times.recorded = results[i]!.stepped ? stepTime : times.recorded;
    }
    const eviction = this.#outbox.deliver(batch, results);
    if (eviction) {
      // A reader's next call looks for a new world of that name.
      this.#lease.endedBy = this.#options.readOnly ? undefined : eviction;
      this.#session?.close();
    }
  }

  #markMirrorDirty(): void {
    if (!this.#options.readOnly) {
      this.#mirror.markAllDirty();
    }
  }

  async #openPatiently(): Promise<void> {
    const deadline = performance.now() + (this.#options.patience ?? DEFAULT_PATIENCE_MS);
    for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
      try {
        return await this.#open();
      } catch (error) {
        const passing = error instanceof CollideError && PASSING.includes(error.code);
        if (!passing || this.#closed || performance.now() >= deadline) {
          throw error;
        }
      }
      // At random, so that a server that comes back is not met by all its clients at once.
      await new Promise((wake) => setTimeout(wake, pause * (0.5 + Math.random() / 2)));
    }
  }

  async #open(): Promise<void> {
    const session = new Session(this.#address, this.#options);
    try {
      this.#outbox.setLimits(await this.#lease.acquire(session));
    } catch (error) {
      session.close();
      throw error;
    }
    session.onClose((failure) => {
      this.#session = undefined;
      this.#outbox.abandon(failure, []);
      this.#markMirrorDirty();
    });
    this.#session = session;
  }
}
