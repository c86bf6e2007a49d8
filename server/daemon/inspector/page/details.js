// The panels that tell of the selected body, and of the ray or the shot.

import { element, input, setField, setRows } from "./dom.js";
import { format, formatPoint, formatTime } from "./format.js";
import { NO_VERDICT } from "./question.js";
import { answerColour } from "./theme.js";

/** @import {Choices} from "./choices.js" */
/** @import {Answer} from "./question.js" */
/** @import {View} from "./reader.js" */
/** @import {Contact, Part} from "./schema.js" */
/** @import {Shot} from "./shots.js" */
/** @import {Placed, Snapshot} from "./snapshot.js" */

/** @typedef {[string, unknown][]} Rows */

/** The fields of a path are named as in "start-x". */
export const PATH_FIELDS = /** @type {const} */ ([
  ["start", "x"],
  ["start", "y"],
  ["end", "x"],
  ["end", "y"],
]);

/** @param {Part} part */
function describePart({ name, rect, circle, capsule, polygon, polyline, mask }) {
  const geometry =
    (rect && `rect ${format(rect.width)} × ${format(rect.height)}`) ??
    (circle && `circle, r ${format(circle.radius)}`) ??
    (capsule && `capsule, r ${format(capsule.radius)}`) ??
    (polygon && `polygon, ${polygon.points.length / 2} points`) ??
    (polyline && `polyline, ${polyline.points.length / 2} points`) ??
    (mask && `${mask.smooth ? "smooth " : ""}mask ${mask.bits.width} × ${mask.bits.height}`) ??
    "segment";
  return name ? `${name}: ${geometry}` : geometry;
}

/** @param {Contact} contact @param {number} id of one of its bodies @param {Snapshot} snapshot */
function describeContact({ a, b, push, swept, fraction }, id, snapshot) {
  const how = swept
    ? `swept, at ${format(fraction)} of the tick`
    : `depth ${format(Math.hypot(push.x, push.y))}`;
  return `${snapshot.nameOf(a === id ? b : a)}, ${how}`;
}

/** @param {Placed} placed @param {Snapshot} snapshot @param {Choices} choices @returns {Rows} */
function describeBody({ body, figure }, snapshot, { hidden }) {
  const { id, pose, one_way, fixed, sensor, continuous } = body;
  const flags = { fixed, sensor, continuous, flip_x: pose.flip_x, flip_y: pose.flip_y };
  const contacts = snapshot.contacts.filter(({ a, b }) => a === id || b === id);
  return [
    ["Id", id],
    ["Label", body.label],
    ["Layer", hidden.has(body.layer) ? `${body.layer} (hidden)` : body.layer],
    ["Group", body.group],
    ["Position", formatPoint(pose)],
    [
      "Angle",
      pose.angle && `${format(pose.angle)} (${((pose.angle * 180) / Math.PI).toFixed(1)}°)`,
    ],
    ["Scale", pose.scale !== 1 && format(pose.scale)],
    [
      "Flags",
      Object.entries(flags)
        .flatMap(([name, set]) => (set ? [name] : []))
        .join(", "),
    ],
    ["One way", (one_way?.x || one_way?.y) && formatPoint(one_way)],
    ["Shape", body.shape],
    ["Parts", figure.parts.map(describePart).join("\n")],
    ["Contacts", contacts.map((contact) => describeContact(contact, id, snapshot)).join("\n")],
  ];
}

/** @param {View | null} view @param {Choices} choices */
export function showBody(view, choices) {
  const { selected } = choices;
  const placed = view?.snapshot.bodies.get(selected);
  /** @type {Rows} */
  const absent = [["Id", selected && `${selected}, absent at this time`]];
  setRows("details", view && placed ? describeBody(placed, view.snapshot, choices) : absent);
}

/** @param {Answer} answer @param {Shot[]} shots @returns {Rows} */
function describeRecord({ onRecord, verdict }, shots) {
  if (!onRecord) {
    return [];
  }
  const { number, tag, askedAt, from, until } = onRecord;
  const then = shots.find((shot) => shot.number === number)?.verdict;
  const flight = until === undefined ? "" : ` to ${formatTime(until)}`;
  return [
    ["On record", then !== verdict && verdict !== NO_VERDICT && then],
    ["Shot", `${number}, as the game asked`],
    ["Tag", tag],
    ["Asked at", formatTime(askedAt)],
    ["Judged at", formatTime(from) + flight],
  ];
}

/** @param {Answer} answer @param {Snapshot} snapshot @param {Shot[]} shots @returns {Rows} */
function describeAnswer(answer, snapshot, shots) {
  const { question, verdict, cause, hit, missedBy } = answer;
  const { shooter, target } = question;
  return [
    ["Verdict", verdict],
    ["Cause", cause],
    ...describeRecord(answer, shots),
    ["Shooter", shooter && snapshot.nameOf(shooter)],
    ["Target", target && snapshot.nameOf(target)],
    ["Missed by", target && verdict === "MISS" && format(missedBy)],
    ["Body", hit && snapshot.nameOf(hit.body)],
    ["Part", hit?.feature?.name],
    ["Point", hit && formatPoint(hit.point)],
    ["Normal", hit?.normal && formatPoint(hit.normal)],
    ["Fraction", hit && format(hit.fraction)],
  ];
}

/** @param {View | null} view @param {Choices} choices @param {Shot[]} shots of a recording */
export function showAnswer(view, { path, tool }, shots) {
  const answer = path && view?.answer;
  setRows("answer", view && answer ? describeAnswer(answer, view.snapshot, shots) : []);
  element("answer").style.setProperty("--verdict", answer ? answerColour(answer) : "");
  element("question").dataset.kind = path?.kind ?? (tool === "shot" ? "shot" : "ray");
  for (const [end, axis] of PATH_FIELDS) {
    setField(input(`${end}-${axis}`), path ? format(path[end][axis]) : "");
  }
}
