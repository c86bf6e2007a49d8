// The times of a world's steps, and their events, as the game is told them. The server's differ
// only after it has recorded a step whose answer was lost.
import type * as output from "./generated/output.js";

const PACKED_BEGAN = 2; // in PackedContacts.flags
const MOST_REMOVALS = 1024;

/** The least double that is greater. */
function nextUp(value: number): number {
  const view = new DataView(new ArrayBuffer(8));
  view.setFloat64(0, value + 0); // -0 becomes 0
  view.setBigUint64(0, view.getBigUint64(0) + (value < 0 ? -1n : 1n));
  return view.getFloat64(0);
}

/** A pair changes its order when one of its bodies becomes fixed, and is still the same pair. */
const keyOf = (a: number, b: number) => (a < b ? `${a} ${b}` : `${b} ${a}`);

export class Timeline {
  /** The greatest time of any step that the game has made, answered or not. */
  counted?: number;
  /** Only a named world can be resumed, so no other needs its pairs remembered. */
  keepsPairs = false;

  // The newest frame that is known to have been recorded. It keeps its time through a reset.
  #time?: number;
  #frameTime?: number; // the server's, which is a little later if the step was a repeat
  #mayRepeat = false; // its answer was lost, so the game may give its time again

  // Of the last step that was answered with contacts.
  #pairs = { a: [] as number[], b: [] as number[] };
  readonly #removed = new Set<number>(); // the bodies that have been removed since
  #missedEvents = false; // the server compares with a later step than that

  /** Counts a step, which may have been `given` a time. */
  count(given?: number): { time: number; frameTime: number } {
    const time = given ?? (this.counted ?? -1) + 1;
    const repeats = this.#mayRepeat && this.counted !== undefined && time === this.#time;
    this.counted = Math.max(time, this.counted ?? time);
    return { time, frameTime: repeats ? nextUp(this.#frameTime!) : time };
  }

  /** The next step is the first. */
  startOver(): void {
    this.counted = this.#time = undefined;
  }

  /** The server's world has no frame any more. Time goes on only through a reset. */
  forgetFrames(isReset: boolean): void {
    this.#time = isReset ? this.#time : undefined;
    this.#frameTime = undefined;
    this.#mayRepeat = this.#missedEvents = false;
    this.#pairs = { a: [], b: [] };
  }

  /** Counts on from a resumed world's newest frame. */
  resume({ frames, newestTime }: output.WorldInfo): void {
    if (frames > 0 && newestTime !== this.#frameTime) {
      const wasRepeat = this.#mayRepeat && newestTime === nextUp(this.#frameTime!);
      this.#time = wasRepeat ? this.#time : newestTime;
      this.#frameTime = newestTime;
      this.#mayRepeat = this.#missedEvents = true;
    }
    this.rewind();
  }

  /** Counts on from the newest frame, as no step since has been recorded. */
  rewind(): void {
    this.counted = this.#time;
  }

  /** The server has removed these bodies. If they come back, their pairs are new ones. */
  noteRemovals(ids: ArrayLike<number>): void {
    const { a, b } = this.#pairs;
    Array.from(a.length > 0 ? ids : []).forEach((id) => this.#removed.add(id));
    // A game may have stopped asking for contacts.
    if (this.#removed.size > 4 * a.length + MOST_REMOVALS) {
      const paired = new Set([...a, ...b]);
      this.#removed.forEach((id) => paired.has(id) || this.#removed.delete(id));
    }
  }

  /** Makes the answer to the step of that `time` what the game is to see. */
  takeAnswer(time: number, stepped: output.Stepped): void {
    this.#frameTime = stepped.time;
    this.#time = stepped.time = time + 0;
    this.#mayRepeat = false;
    if (!stepped.contacts || !this.keepsPairs) {
      return;
    }
    const { contacts, packed } = stepped.contacts;
    if (this.#missedEvents) {
      this.#restateEvents(stepped.contacts, stepped);
    }
    this.#missedEvents = false;
    if (this.#removed.size > 0) {
      this.#removed.clear();
    }
    this.#pairs = packed
      ? { a: packed.a.slice(), b: packed.b.slice() }
      : { a: contacts.map(({ a }) => a), b: contacts.map(({ b }) => b) };
  }

  /** Makes `began` and `ended` compare with the last step that was answered. */
  #restateEvents({ contacts, packed }: output.Contacts, stepped: output.Stepped): void {
    const pairs = this.#pairs.a.map((a, i) => ({ a, b: this.#pairs.b[i]! }));
    const kept = pairs.filter(({ a, b }) => !this.#removed.has(a) && !this.#removed.has(b));
    const unbroken = new Set(kept.map(({ a, b }) => keyOf(a, b)));
    const lasting = new Set<string>();
    function lasts(key: string): boolean {
      return unbroken.has(key) && Boolean(lasting.add(key));
    }
    for (const contact of contacts) {
      contact.began = !lasts(keyOf(contact.a, contact.b));
    }
    packed?.a.forEach((a, i) => {
      const others = packed.flags[i]! & ~PACKED_BEGAN;
      packed.flags[i] = lasts(keyOf(a, packed.b[i]!)) ? others : others | PACKED_BEGAN;
    });
    stepped.ended = pairs.filter(({ a, b }) => !lasting.has(keyOf(a, b)));
  }
}
