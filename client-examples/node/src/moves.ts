// The arguments of many moves as columns, and the bodies that follow the answer.
import { Body } from "./body.js";
import { CollideError } from "./error.js";
import type * as input from "./generated/input.js";
import type * as output from "./generated/output.js";
import type { BodyRef } from "./probe.js";
import type { Point } from "./shapes.js";

/** The bits of `PackedMoved.flags`. */
export const MoveFlag = {
  HIT_WALL: 1,
  HIT_CEILING: 2,
  STUCK: 4,
  NO_BODY: 8,
  APPROXIMATE: 16,
} as const;

/** One point for all, an array with a point for each, or an array of each coordinate. */
export type Points = Point | readonly Point[] | { x: ArrayLike<number>; y: ArrayLike<number> };

export interface MoveOptions extends Omit<input.Move, "probe" | "delta" | "ride"> {
  /** Last tick's `floor`: that body first carries it, as it has moved since the last step. */
  ride?: BodyRef;
}

/** `velocity`, `snap` and `ride` are one for all, or one for each. */
export interface MovesOptions extends Omit<MoveOptions, "velocity" | "snap" | "ride"> {
  velocity?: Points;
  snap?: number | ArrayLike<number>;
  ride?: BodyRef | ArrayLike<BodyRef>;
}

const isList = (value: unknown): value is ArrayLike<unknown> =>
  Array.isArray(value) || ArrayBuffer.isView(value);

/** A body that has been removed is none: another may have its id by now. */
const liveIdOf = (body: BodyRef) => (body instanceof Body ? (body.alive ? body.id : 0) : body);

function column<T>(given: T | ArrayLike<T>, count: number, field: string): ArrayLike<T> {
  if (!isList(given)) {
    return new Array<T>(count).fill(given);
  }
  // The server would take an empty one for zeros.
  if (given.length !== count) {
    const message = `has ${given.length} values for ${count} bodies`;
    throw new CollideError("INVALID", message, `moves.${field}`);
  }
  return given as ArrayLike<T>;
}

/** Of a point, or of `{ x, y }` that holds arrays. The codec judges the values. */
function coordinateOf(point: unknown, axis: 0 | 1, field: string, index?: number): unknown {
  if (isList(point) && point.length === 2) {
    return point[axis];
  }
  if (point instanceof Object && ("x" in point || "y" in point)) {
    return (axis === 0 ? (point as input.Vec2).x : (point as input.Vec2).y) ?? 0;
  }
  const path = index === undefined ? field : `${field}[${index}]`;
  throw new CollideError("INVALID", "expected [x, y] or { x, y }", `moves.${path}`);
}

function pointColumns(points: Points, count: number, field: string): ArrayLike<number>[] {
  const isOneForEach = Array.isArray(points) && typeof points[0] !== "number";
  return ([0, 1] as const).map((axis) => {
    const values = isOneForEach
      ? points.map((point, i) => coordinateOf(point, axis, field, i))
      : coordinateOf(points, axis, field);
    return column(values, count, `${field}_${"xy"[axis]}`) as ArrayLike<number>;
  });
}

/** @internal */
export function movesOf(
  bodies: Iterable<BodyRef>,
  delta: Points,
  { velocity, snap, ride, ...rules }: MovesOptions = {},
): input.Moves {
  const ids = [...bodies].map(liveIdOf);
  const moves: input.Moves = { rules, ids };
  [moves.deltaX, moves.deltaY] = pointColumns(delta, ids.length, "delta");
  if (velocity !== undefined) {
    [moves.velocityX, moves.velocityY] = pointColumns(velocity, ids.length, "velocity");
  }
  if (snap !== undefined) {
    moves.snap = column(snap, ids.length, "snap");
  }
  if (ride !== undefined) {
    moves.ride = Array.from(column(ride, ids.length, "ride")).map(liveIdOf);
  }
  return moves;
}

/** @internal The ids of the bodies that a command moves, if it has `apply`. */
export function moversOf({ move, moves }: input.Command): readonly number[] | undefined {
  if (move?.apply) {
    return [move.probe?.body ?? 0];
  }
  return moves?.rules?.apply ? ((moves.ids ?? []) as number[]) : undefined;
}

/** @internal Where a command's move number `index` ended, if it was made. */
export function reachedBy(result: output.Result, index: number): output.Vec2 | undefined {
  const { moved, packedMoved } = result;
  if (packedMoved && !(packedMoved.flags[index]! & MoveFlag.NO_BODY)) {
    return { x: packedMoved.x[index]!, y: packedMoved.y[index]! };
  }
  return moved?.position;
}
