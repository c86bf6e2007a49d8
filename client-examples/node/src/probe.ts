import { Body } from "./body.js";
import { CollideError } from "./error.js";
import type * as input from "./generated/input.js";
import { type Shape, shapeFields } from "./shapes.js";

/** A body, or its id. */
export type BodyRef = Body | number;

/** A shape at a pose; with no `shape` and no `body`, a point. A `body` with a pose is tried there. */
export interface Placement extends input.Pose {
  shape?: Shape;
  body?: BodyRef;
  /** The position is an offset from this body, which the query ignores. */
  fromBody?: BodyRef;
  /** Takes `body` or `fromBody` as it was at the query's moment. */
  rewound?: boolean;
}

/** What a query tests. */
export type Probe = BodyRef | Placement;

/** @internal */
export const idOf = <T>(body: Body | T) => (body instanceof Body ? body.id : body);

/** @internal What a placement leaves out of a known body's pose stays as the body has it. */
export function probeOf(probe: Probe, known: ReadonlyMap<number, Body>): input.Probe {
  if (probe instanceof Body || (typeof probe === "number" && probe > 0)) {
    return { body: idOf(probe) };
  }
  const placement = typeof probe === "object" ? probe : { body: probe };
  const { shape, body, fromBody, rewound, ...pose }: Placement = placement ?? {};
  const message = { ...shapeFields(shape), body: idOf(body), fromBody: idOf(fromBody), rewound };
  const given = Object.entries(pose).filter(([, value]) => value !== undefined);

  // The server would take each of these for a point, and answer with a miss.
  const isBlank = !message.body && !message.fromBody && shape === undefined && given.length === 0;
  if (isBlank || body === 0 || shape === 0 || message.parts?.length === 0) {
    throw new CollideError("INVALID", "expected a body, a shape or a position", "probe");
  }
  if (given.length === 0) {
    return message;
  }
  return {
    ...message,
    pose: { ...known.get(message.body ?? 0)?.pose, ...Object.fromEntries(given) },
  };
}
