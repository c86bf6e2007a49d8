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

/** The bodies that have changed. It begins as long as it last was, since growing is slow. */
export class StaleBodies {
  #bodies: Body[] = [];
  #count = 0;

  get all(): Body[] {
    this.#bodies.length = this.#count;
    return this.#bodies;
  }

  get isEmpty(): boolean {
    return this.#count === 0;
  }

  add(body: Body): void {
    this.#bodies[this.#count++] = body;
  }

  take(): Body[] {
    const taken = this.all;
    this.#bodies = new Array(this.#count);
    this.#count = 0;
    return taken;
  }
}

/** Groups bodies by what is stale about them, and clears that. */
export function groupByStale(bodies: Body[]): Map<number, Body[]> {
  const { stale } = bodies[0]!;
  let alike = 0;
  // In most ticks, all have only moved.
  while (alike < bodies.length && bodies[alike]!.stale === stale) {
    bodies[alike++]!.stale = 0;
  }
  const others = bodies.splice(alike);
  const groups = new Map([[stale, bodies]]);
  for (const body of others) {
    const group = groups.get(body.stale) ?? [];
    if (group.push(body) === 1) {
      groups.set(body.stale, group);
    }
    body.stale = 0;
  }
  groups.delete(0);
  return groups;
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
