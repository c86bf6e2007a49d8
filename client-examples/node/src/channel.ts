// Takes a world's commands to the server: gathers them into requests, and reconnects.
//
// One request is in flight at a time. A second could not be called back if a change in the first
// were refused, and its queries would be answered in a world that lacks that change.
import { setTimeout as sleep } from "node:timers/promises";

import { encodeChecked, encodeCommand } from "./codec.js";
import { CollideError, type ErrorCode } from "./error.js";
import type * as input from "./generated/input.js";
import type * as output from "./generated/output.js";
import type { Change, Mirror } from "./mirror.js";
import { Session, type SessionOptions, waitOf } from "./session.js";
import { isEviction, Lease } from "./lease.js";

export interface ConnectOptions extends SessionOptions, Omit<input.Open, "world"> {
  /** How long a call keeps trying to reconnect, in milliseconds. By default 10,000. */
  patience?: number;
  /** Has that patience for the first connection too, which otherwise fails at once. */
  wait?: boolean;
}

interface Entry {
  bytes: Uint8Array;
  wait: number;
  stepTime?: number;
  change?: Change;
  resolve(result: output.Result): void;
  reject(error: unknown): void;
}

const DEFAULT_PATIENCE_MS = 10_000;
const FIRST_PAUSE_MS = 20;
const LONGEST_PAUSE_MS = 500;

// A reader's world, or the source of a copy, is missing until its writer has uploaded it again.
const PASSING: ErrorCode[] = ["DISCONNECTED", "UNAVAILABLE", "TIMEOUT", "NOT_FOUND"];

// Failures that sending the same change again would only repeat.
const REFUSALS: ErrorCode[] = ["INVALID", "NOT_FOUND", "LIMIT", "CONFLICT", "UNSUPPORTED"];

export class Channel {
  readonly #address: string;
  readonly #options: ConnectOptions;
  readonly #mirror: Mirror;
  readonly #lease: Lease;
  readonly #onReset: () => void;
  readonly #queue: Entry[] = [];
  #session?: Session;
  #limits = { bytes: Infinity, commands: Infinity };
  #pump?: Promise<void>;
  #closed = false;

  constructor(address: string, options: ConnectOptions, mirror: Mirror, onReset: () => void) {
    this.#address = address;
    this.#options = options;
    this.#mirror = mirror;
    this.#onReset = onReset;
    const { name, token, readOnly, takeOver, copyOf } = options;
    this.#lease = new Lease({ world: name, token, readOnly, takeOver, copyOf });
  }

  async connect(): Promise<void> {
    await (this.#options.wait ? this.#openPatiently() : this.#open());
    this.#markMirrorDirty();
  }

  /** Queues a command behind what has changed so far. It leaves when the caller next awaits. */
  call(command: input.Command): Promise<output.Result> {
    return new Promise((resolve, reject) => {
      if (this.#closed) {
        throw new CollideError("DISCONNECTED", "the world has been closed");
      }
      if (this.#lease.endedBy) {
        throw this.#lease.endedBy;
      }
      const { editMask } = command;
      const bytes = encodeCommand(editMask ? { editMask: { ...editMask, tiles: true } } : command);
      for (const change of this.#mirror.takeChanges()) {
        this.#queue.push({
          bytes: encodeChecked(change.command),
          wait: 0,
          change,
          resolve: () => change.taken?.(),
          reject: change.notTaken,
        });
      }
      const remember = editMask && this.#mirror.follow(editMask);
      this.#queue.push({
        bytes,
        wait: waitOf(command),
        stepTime: command.step?.time,
        resolve: (result) => {
          remember?.(result.edited!);
          resolve(result);
        },
        reject,
      });
      this.#pump ??= Promise.resolve().then(() => this.#drain());
    });
  }

  /** Waits for the calls that have been made. */
  async close(): Promise<void> {
    this.#closed = true;
    await this.#pump;
    this.#session?.close();
  }

  async #drain(): Promise<void> {
    while (this.#queue.length > 0) {
      let batch: Entry[] = [];
      try {
        if (!this.#session) {
          await this.#openPatiently();
          this.#onReset();
          continue;
        }
        batch = this.#takeBatch();
        const wait = batch.reduce((sum, entry) => sum + entry.wait, 0);
        const commands = batch.map((entry) => entry.bytes);
        const { times } = this.#lease;
        times.sent = batch.reduce((time, entry) => entry.stepTime ?? time, times.sent);
        this.#deliver(batch, await this.#session.exchange(commands, wait));
      } catch (error) {
        this.#abandon(error, batch);
      }
    }
    this.#pump = undefined;
  }

  #takeBatch(): Entry[] {
    let count = 0;
    let room = this.#limits.bytes;
    for (const entry of this.#queue) {
      room -= entry.bytes.length;
      if (room < 0 || count === this.#limits.commands) {
        break;
      }
      count++;
    }
    if (count === 0) {
      const { bytes, change } = this.#queue[0]!;
      const message = `a command of ${bytes.length} bytes is past the server's --max-request-bytes`;
      const error = new CollideError("LIMIT", message);
      change?.refused?.(error);
      throw error;
    }
    return this.#queue.splice(0, count);
  }

  #deliver(batch: Entry[], results: output.Result[]): void {
    for (const [i, entry] of batch.entries()) {
      const result = results[i]!;
      if (!result.error) {
        this.#lease.times.recorded = entry.stepTime ?? this.#lease.times.recorded;
        entry.resolve(result);
        continue;
      }
      const error = CollideError.from(result.error);
      if (isEviction(result.error)) {
        // A reader's next call looks for a new world of that name.
        this.#lease.endedBy = this.#options.readOnly ? undefined : error;
        this.#abandon(error, batch.slice(i));
        return this.#session?.close();
      }
      if (entry.change) {
        if (REFUSALS.includes(error.code)) {
          entry.change.refused?.(error);
        }
        return this.#abandon(error, batch.slice(i));
      }
      entry.reject(error);
    }
  }

  /** Fails `entries`, and all that were queued on top of them. None is sent again. */
  #abandon(error: unknown, entries: Entry[]): void {
    for (const entry of [...entries, ...this.#queue.splice(0)]) {
      entry.reject(error);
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
      await sleep(pause * (0.5 + Math.random() / 2));
    }
  }

  async #open(): Promise<void> {
    const session = new Session(this.#address, this.#options);
    try {
      const { limits } = await this.#lease.acquire(session);
      const limit = (name: string) => limits.find((each) => each.name === name)?.value ?? Infinity;
      this.#limits = { bytes: limit("max-request-bytes"), commands: limit("max-commands") };
    } catch (error) {
      session.close();
      throw error;
    }
    session.onClose((failure) => {
      this.#session = undefined;
      this.#abandon(failure, []);
      this.#markMirrorDirty();
    });
    this.#session = session;
  }
}
