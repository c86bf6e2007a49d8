// The poses of a tick as commands. This is the library's inner loop.
import { type Body, Stale } from "./body.js";
import type * as input from "./generated/input.js";

const columnsOf = (count: number) => ({
  ids: new Uint32Array(count),
  x: new Float64Array(count),
  y: new Float64Array(count),
  angle: new Float64Array(count),
});

let columns = columnsOf(0);

/** Bodies, by what is stale about them. */
export class PoseGroups extends Map<number, Body[]> {
  // Most bodies are like the one before.
  #lastStale = 0;
  #lastGroup: Body[] = [];

  add(body: Body, stale: number): void {
    if (stale !== this.#lastStale) {
      this.#lastStale = stale;
      this.set(stale, (this.#lastGroup = this.get(stale) ?? []));
    }
    this.#lastGroup.push(body);
  }
}

/** It must be encoded before the next call, which uses its arrays again. */
export function setPoses(bodies: Body[], stale: number): input.SetPoses {
  const count = bodies.length;
  if (columns.ids.length < count) {
    columns = columnsOf(2 * count);
  }
  const { ids, x, y, angle } = columns;
  for (let i = 0; i < count; i++) {
    const { id, pose } = bodies[i]!;
    ids[i] = id;
    x[i] = pose.x;
    y[i] = pose.y;
    angle[i] = pose.angle;
  }
  return {
    ids: ids.subarray(0, count),
    x: stale & Stale.POSITION ? x.subarray(0, count) : undefined,
    y: stale & Stale.POSITION ? y.subarray(0, count) : undefined,
    angle: stale & Stale.ANGLE ? angle.subarray(0, count) : undefined,
    flipX: stale & Stale.FLIP_X ? bodies.map((body) => body.pose.flipX) : undefined,
    teleported: stale & Stale.JUMP ? ids.subarray(0, count) : undefined,
  };
}
