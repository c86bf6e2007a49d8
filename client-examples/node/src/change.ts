import type { CollideError } from "./error.js";
import type * as input from "./generated/input.js";
import type * as output from "./generated/output.js";

/** What a mirror does about the fate of a command. */
export interface Effect {
  taken?(result: output.Result): void;
  /** Takes it back, and tells `error` which body or shape it was. `notTaken` follows. */
  refused?(error: CollideError): void;
  /** It may have run unanswered. Has the next changes undo it, but for the bodies that it gives. */
  undo?(): number[];
  notTaken?(): void;
  /** Removes a new body or shape that has been `taken`, and gives whether it could. */
  withdraw?(): boolean;
  /** Of a put of a body or a shape: what a refusal would take back now, if anything. */
  stake?(): "new" | "changed" | undefined;
}

/** A command of the mirror's own. */
export interface Change extends Effect {
  command: input.Command;
}

/** Takes a mirror's changes, in order. */
export interface Sink {
  /** How many ids, or poses, one command may hold. */
  readonly room: number;
  /** Encodes the command at once. */
  add(change: Change): void;
}

/** Adds a command for each run of `items` that there is room for. */
export function addInRuns<T>(sink: Sink, items: T[], changeOf: (run: T[]) => Change): void {
  for (let start = 0; start < items.length; start += sink.room) {
    sink.add(changeOf(items.length > sink.room ? items.slice(start, start + sink.room) : items));
  }
}

/** Empties a set, and returns what it held. */
export function drain<T>(set: Set<T>): T[] {
  if (set.size === 0) {
    return [];
  }
  const items = [...set];
  set.clear();
  return items;
}
