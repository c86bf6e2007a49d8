// A ray or a shot that the user has dragged out, and what the server made of it.

import { CODES, VERDICTS } from "./schema.js";
import { COLOURS, format, formatPoint } from "./theme.js";

/** @import {Hit, Result, Vec2} from "./schema.js" */
/** @import {Snapshot} from "./snapshot.js" */

/** @typedef {{shooter: number, target: number, radius: number, forgiveness: number}} Claim */

/**
 * @typedef {object} Answer
 * @property {string} verdict
 * @property {string} colour
 * @property {Hit | null} hit
 * @property {[string, string][]} rows for the side panel
 */

const FORGOTTEN =
  "The server no longer has this frame. Go live, or have the writer Configure more history_frames.";

/** @param {number} verdict */
function nameOf(verdict) {
  return Object.keys(VERDICTS).find((name) => VERDICTS[name] === verdict) ?? "";
}

export class Question {
  /** @type {Answer | null} */
  answer = null;

  /**
   * @param {Vec2} start @param {Vec2} end
   * @param {Claim | null} claim null for a ray
   * @param {Set<string>} hidden the layers that play no part
   */
  constructor(start, end, claim, hidden) {
    this.start = start;
    this.end = end;
    this.claim = claim;
    this.hidden = hidden;
  }

  /** @param {Snapshot} snapshot */
  command({ time, layers, bodies }) {
    const { start, end, claim, hidden } = this;
    const shown = [...layers.keys()].filter((name) => !hidden.has(name));
    // To the server, no layers means all of them.
    const filter = shown.length > 0 ? { layers: shown } : { ignore: [...bodies.keys()] };
    const query = { start, end, filter, at: { time } };
    return claim
      ? { check_shot: { ...query, ...claim } }
      : { raycast: { ...query, skip_inside: true } };
  }

  /** @param {Result} result @param {Snapshot} snapshot */
  receive({ error, hits, shot }, snapshot) {
    if (error) {
      const cause = error.code === CODES.OUT_OF_HISTORY ? FORGOTTEN : error.message;
      const verdict = "no verdict";
      this.answer = {
        verdict,
        colour: COLOURS.refused,
        hit: null,
        rows: [
          ["Verdict", verdict],
          ["Cause", cause],
        ],
      };
      return;
    }
    const { claim } = this;
    const found = claim ? shot.hit : hits.hits[0];
    const hit = found?.body ? found : null;
    const verdict = claim ? nameOf(shot.verdict) : hit ? "HIT" : "MISS";
    const colours = new Map([
      ["HIT", claim ? COLOURS.hit : COLOURS.ray],
      ["MISS", COLOURS.miss],
    ]);
    /** @type {[string, string | false | 0 | null | undefined][]} */
    const rows = [
      ["Verdict", verdict],
      ["Shooter", claim?.shooter && snapshot.nameOf(claim.shooter)],
      ["Target", claim?.target && snapshot.nameOf(claim.target)],
      ["Missed by", claim?.target && verdict === "MISS" && format(shot.miss_distance)],
      ["Body", hit && snapshot.nameOf(hit.body)],
      ["Part", hit?.feature?.name],
      ["Point", hit && formatPoint(hit.point)],
      ["Normal", hit?.normal && formatPoint(hit.normal)],
      ["Fraction", hit && format(hit.fraction)],
      ["From", formatPoint(this.start)],
      ["To", formatPoint(this.end)],
    ];
    this.answer = {
      verdict,
      colour: colours.get(verdict) ?? COLOURS.refused,
      hit,
      rows: rows.flatMap(([name, value]) => (value ? [[name, value]] : [])),
    };
  }
}
