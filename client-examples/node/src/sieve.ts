// After a refused put, those that follow it are sent on their own until each has been judged. So an
// upload fails the calls that were made with it once, however much of it is refused.
import type { CollideError } from "./error.js";

const ROOM_FLAGS = /--max-(bodies|world-bytes|memory-bytes)/;

/** Whether it is the world that is full, rather than one body or shape that is too large. */
export function isOutOfRoom({ code, message }: CollideError): boolean {
  return code === "LIMIT" && ROOM_FLAGS.test(message);
}

export class Sieve {
  readonly #refusal: CollideError;
  takenBack = 0;
  /** The most puts for the next request. What follows a refusal is sent in vain. */
  window: number;

  constructor(refusal: CollideError, window: number) {
    this.#refusal = refusal;
    this.window = window;
  }

  /** The error for the calls. */
  finish(): CollideError {
    if (this.takenBack > 1) {
      this.#refusal.message += `; ${this.takenBack} bodies or shapes were taken back`;
    }
    return this.#refusal;
  }
}
