// A world's commands that have yet to be answered, each behind the changes that were made before it.
import { encodeChecked, encodeCommand } from "./codec.js";
import { CollideError, type ErrorCode } from "./error.js";
import type * as input from "./generated/input.js";
import type * as output from "./generated/output.js";
import { isEviction } from "./lease.js";
import type { Change, Mirror } from "./mirror.js";
import { waitOf } from "./session.js";

export interface Waiter {
  resolve(result: output.Result): void;
  reject(error: unknown): void;
  /** If it fails, nothing that is queued behind it may be sent. */
  failsTheRest?: boolean;
}

export interface Entry extends Waiter {
  bytes: Uint8Array;
  wait: number;
  stepTime?: number;
  change?: Change;
}

/** As a Promise takes. */
export type Executor<T> = (resolve: (value: T) => void, reject: (error: unknown) => void) => void;

/** Carries an outbox's commands: to a server in its own time, or to an engine at once. */
export interface Courier {
  /** Runs `executor`, which sends commands. Gives its outcome, or a promise of that. */
  answer<T>(executor: Executor<T>): T | Promise<T>;
  /** If this throws, `waiter` hears nothing. */
  send(command: input.Command, waiter: Waiter): void;
  /** Once the commands that have been sent are answered. */
  close(closed: () => void): void;
}

// Failures that sending the same change again would only repeat.
const REFUSALS: ErrorCode[] = ["INVALID", "NOT_FOUND", "LIMIT", "CONFLICT", "UNSUPPORTED"];

export class Outbox {
  readonly #mirror: Mirror;
  readonly #queue: Entry[] = [];
  #limits = { bytes: Infinity, commands: Infinity };

  constructor(mirror: Mirror) {
    this.#mirror = mirror;
  }

  get isEmpty(): boolean {
    return this.#queue.length === 0;
  }

  setLimits({ limits }: output.Info): void {
    const limit = (name: string) => limits.find((each) => each.name === name)?.value ?? Infinity;
    this.#limits = { bytes: limit("max-request-bytes"), commands: limit("max-commands") };
  }

  /** Queues a command behind what has changed so far. */
  add(command: input.Command, waiter: Waiter): void {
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
        waiter.resolve(result);
      },
      reject: waiter.reject,
      failsTheRest: waiter.failsTheRest,
    });
  }

  /** As many as fit in a request. */
  takeBatch(): Entry[] {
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

  /** Returns the error, if any, which says that the session has lost its world. */
  deliver(batch: Entry[], results: output.Result[]): CollideError | undefined {
    for (const [i, entry] of batch.entries()) {
      const result = results[i]!;
      if (!result.error) {
        entry.resolve(result);
        continue;
      }
      const error = CollideError.from(result.error);
      if (isEviction(result.error)) {
        this.abandon(error, batch.slice(i));
        return error;
      }
      if (entry.change || entry.failsTheRest) {
        if (REFUSALS.includes(error.code)) {
          entry.change?.refused?.(error);
        }
        this.abandon(error, batch.slice(i));
        return;
      }
      entry.reject(error);
    }
  }

  /** Fails `entries`, and all that were queued on top of them. None is sent again. */
  abandon(error: unknown, entries: Entry[]): void {
    for (const entry of [...entries, ...this.#queue.splice(0)]) {
      entry.reject(error);
    }
  }
}
