// What the user's ray or shot asks of the server, and what the server made of it.

import { VERDICTS } from "./schema.js";

/** @import {Choices} from "./choices.js" */
/** @import {Filter, Hit, Moment, Pose, Result, Vec2} from "./schema.js" */
/** @import {Snapshot} from "./snapshot.js" */

/**
 * Plain data, so that two can be compared as JSON.
 *
 * @typedef {object} Question
 * @property {"ray" | "shot"} kind
 * @property {Vec2} start
 * @property {Vec2} end
 * @property {number} shooter
 * @property {number} target
 * @property {number} radius
 * @property {number} forgiveness
 * @property {Partial<Filter>} filter
 */

/**
 * @typedef {object} Answer
 * @property {Question} question
 * @property {string} verdict NO_VERDICT after an error
 * @property {string} cause of that
 * @property {Hit | null} hit
 * @property {number} missedBy
 * @property {OnRecord} [onRecord] set while it is a recorded shot, judged just as it was then
 */

/**
 * @typedef {object} OnRecord
 * @property {number} number
 * @property {string} tag
 * @property {number} askedAt the time of the newest frame
 * @property {number} from the time that it was judged at
 * @property {number} [until] for a shot that flew
 * @property {{id: number, pose: Pose}[]} ghosts bodies that played their part at another time than the one shown
 */

export const NO_VERDICT = "no verdict";

/** @param {Choices} choices @param {Snapshot} snapshot @param {Filter | null} [recorded] */
function filterOf({ hidden, oneWay }, { layers }, recorded) {
  const { layers: asked = [], ignore = [], ignore_group = 0 } = recorded ?? {};
  const shown = [...layers.keys()].filter(
    (name) => !hidden.has(name) && (asked.length === 0 || asked.includes(name)),
  );
  // Not `skip_removed`: whatever is in the picture is in the way.
  const filter = { layers: shown, ignore, ignore_group, one_way: oneWay };
  if (shown.length > 0) {
    return filter;
  }
  // To the server, no layers means all of them. So it gets the smallest, with its bodies ignored.
  const [name, bodies] = [...layers].reduce((a, b) => (b[1].length < a[1].length ? b : a));
  return { ...filter, layers: [name], ignore: bodies.map(({ body }) => body.id) };
}

/** @param {Choices} choices @param {Snapshot} snapshot @returns {Question | null} */
export function questionOf(choices, snapshot) {
  const { path, selected, hidden, sensors, radius, forgiveness } = choices;
  if (!path) {
    return null;
  }
  const { kind, start, end, shooter, group, recorded } = path;
  const filter = filterOf(choices, snapshot, recorded?.filter);
  if (kind === "ray") {
    const none = { shooter: 0, target: 0, radius: 0, forgiveness: 0 };
    return { kind, start, end, ...none, filter: { ...filter, sensors } };
  }
  // CheckShot meets its target whatever the filter says, so a hidden body cannot be one.
  const aimedAt = recorded?.target ?? selected;
  const isHidden = hidden.has(snapshot.bodies.get(aimedAt)?.body.layer ?? "");
  const target = isHidden || aimedAt === shooter ? 0 : aimedAt;
  // Its `shooter` must be alive now. The filter does the same for one that was alive then.
  const ignore = shooter ? [...filter.ignore, shooter] : filter.ignore;
  const blockers = { ...filter, ignore, ignore_group: group || filter.ignore_group };
  return { kind, start, end, shooter, target, radius, forgiveness, filter: blockers };
}

/** @param {Question} question @param {Moment | null} at */
export function commandOf({ kind, start, end, target, radius, forgiveness, filter }, at) {
  return kind === "shot"
    ? { check_shot: { start, end, filter, at, target, radius, forgiveness } }
    : { raycast: { start, end, filter, at, skip_inside: true } };
}

/** @param {Question} question @param {Result} result @returns {Answer} */
export function answerOf(question, { error, hits, shot }) {
  const found = shot?.hit ?? hits?.hits[0];
  const hit = found?.body ? found : null;
  const judged = Object.keys(VERDICTS).find((name) => VERDICTS[name] === shot?.verdict);
  return {
    question,
    verdict: error ? NO_VERDICT : (judged ?? (hit ? "HIT" : "MISS")),
    cause: error?.message ?? "",
    hit,
    missedBy: shot?.miss_distance ?? 0,
  };
}
