// The shots of a recording that match a search. The server lists some thousands at a time, so of a
// long match these are the ones around the time shown.

import { get } from "./session.js";

/** @typedef {{number: number, time: number, shooter: number, target: number, tag: string, verdict: string}} Shot */

/** An empty one matches all. @typedef {{tag: string, shooter: string, target: string, verdict: string}} Search */

/** `to` is where the list was cut off. @param {Search} search @param {number} from */
async function list({ tag, shooter, target }, from) {
  try {
    const query = { tag, shooter, target, from: isFinite(from) ? from : "" };
    /** @type {{shots: Shot[], next: number}} */
    const { shots, next } = await (await get("v1/recording/shots", query)).json();
    return { shots, to: next ? shots[shots.length - 1].time : Infinity, trouble: "" };
  } catch (error) {
    return { shots: [], to: Infinity, trouble: /** @type {Error} */ (error).message };
  }
}

export class ShotLog {
  /** In order. @type {Shot[]} */
  shots = [];
  /** Why they could not be listed. */
  trouble = "";

  /** @type {Search} */
  #search = { tag: "", shooter: "", target: "", verdict: "" };
  /** The times within which no shot is missing, or null if none are listed yet. @type {{from: number, to: number} | null} */
  #covered = null;
  /** The time that they were listed for. */
  #centre = NaN;
  /** About how much time one list spans. */
  #duration = 0;
  #loading = false;
  #changed;
  /** What waits for this search's shots. @type {(() => void) | null} */
  #waiting = null;

  /** @param {() => void} changed */
  constructor(changed) {
    this.#changed = changed;
  }

  /** Whether there may be more at other times. */
  get isPartial() {
    return isFinite(this.#covered?.from ?? NaN) || isFinite(this.#covered?.to ?? NaN);
  }

  /** @param {Search} search */
  search(search) {
    this.#search = search;
    this.#covered = null;
    this.#waiting = null;
    this.#changed();
  }

  /** Acts once `shots` are those of this search, unless another comes first. @param {() => void} act */
  whenListed(act) {
    if (this.#covered) {
      act();
    } else {
      this.#waiting = act;
    }
  }

  /** Lists the shots around a time, unless it has. @param {number} time */
  async cover(time) {
    const [search, covered] = [this.#search, this.#covered];
    const isCovered =
      covered && (time === this.#centre || (time >= covered.from && time < covered.to));
    if (this.#loading || isCovered) {
      return;
    }
    // First from the start, in case that is all of them. Then about as many before as after.
    const from = covered ? time - this.#duration / 2 : -Infinity;
    this.#loading = true;
    const { shots, to, trouble } = await list(search, from);
    this.#loading = false;
    if (search === this.#search) {
      this.shots = shots.filter(({ verdict }) => !search.verdict || verdict === search.verdict);
      this.trouble = trouble;
      this.#covered = { from, to };
      this.#centre = covered ? time : NaN;
      this.#duration = isFinite(to) ? to - shots[0].time : this.#duration;
    }
    this.#changed();
    if (this.#covered) {
      this.#waiting?.();
      this.#waiting = null;
    }
  }
}
