// Tells when a server has been silent for too long.
//
// It counts the beats of a timer, and never reads a clock. While the event loop is blocked no reply
// can be read, and that whole time is one beat, so a long pause of our own blames no server.

const BEATS_A_TIMEOUT = 8;
const LONGEST_BEAT_MS = 1000;

export class Watchdog {
  readonly #timeout: number;
  readonly #beat: number;
  readonly #onSilence: (milliseconds: number) => void;
  #timer?: ReturnType<typeof setInterval>;
  #allowed?: number; // none while no reply is due
  #silence = 0;

  constructor(timeout: number, onSilence: (milliseconds: number) => void) {
    this.#timeout = timeout;
    this.#beat = Math.max(1, Math.min(timeout / BEATS_A_TIMEOUT, LONGEST_BEAT_MS));
    this.#onSilence = onSilence;
  }

  /** A reply is due, which the server may rightly hold for `wait` milliseconds. */
  expect(wait: number): void {
    this.#allowed = this.#timeout + wait;
    this.heard();
    this.#timer ??= setInterval(() => this.#count(), this.#beat);
  }

  heard(): void {
    this.#silence = -this.#beat; // the beat that is under way began earlier
  }

  /** No reply is due. The timer ends at its next beat, so a steady tick never sets one. */
  rest(): void {
    this.#allowed = undefined;
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  #count(): void {
    this.#silence += this.#beat;
    if (this.#allowed === undefined) {
      this.stop();
    } else if (this.#silence >= this.#allowed) {
      this.#onSilence(this.#allowed);
    }
  }
}
