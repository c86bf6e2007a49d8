// The contacts that a Step finds along the paths of continuous bodies, and FindContacts does not.
// Each such body is swept through time, from the frame before to the frame shown.

/** @import {Contact, Vec2} from "./schema.js" */
/** @import {Session} from "./session.js" */
/** @import {Snapshot} from "./snapshot.js" */

export const MAX_SWEPT = 1000;
const MAX_HITS = 32;

/** @param {Vec2} a @param {Vec2} b */
const coincide = (a, b) => a.x === b.x && a.y === b.y;

/** @param {number} a @param {number} b */
const pairKey = (a, b) => `${Math.min(a, b)} ${Math.max(a, b)}`;

/**
 * How far each has come. One that is new or has teleported has no path.
 *
 * @param {Session} session @param {Snapshot} snapshot @param {number} before
 */
async function findPaths(session, { time, bodies, continuous }, before) {
  const ids = continuous.slice(0, MAX_SWEPT);
  const { start, middle } = await session.ask({
    start: { get_bodies: { ids, at: { time: before } } },
    middle: { get_bodies: { ids, at: { time: (before + time) / 2 } } },
  });
  // A live world may have forgotten that frame by now.
  const started = start.error || middle.error ? [] : start.bodies.bodies;
  return started.flatMap(({ id, pose }, index) => {
    const end = bodies.get(id)?.body.pose ?? pose;
    // Between frames, a body that jumps stays where it was.
    const jumped = !coincide(pose, end) && coincide(pose, middle.bodies.bodies[index].pose);
    return jumped ? [] : [{ id, delta: { x: end.x - pose.x, y: end.y - pose.y } }];
  });
}

/**
 * Those that are not among the snapshot's contacts already.
 *
 * @param {Session} session @param {Snapshot} snapshot
 * @param {number} before the time of the frame before it
 */
export async function findSweptContacts(session, snapshot, before) {
  const paths = await findPaths(session, snapshot, before);
  const rules = {
    max_hits: MAX_HITS,
    skip_inside: true,
    filter: { sensors: true, one_way: true },
    at: { time: before },
    until: { time: snapshot.time },
  };
  const results = await session.send(
    paths.map(({ id, delta }) => ({
      sweep: { ...rules, probe: { body: id, rewound: true }, delta },
    })),
  );
  const known = new Set(snapshot.contacts.map(({ a, b }) => pairKey(a, b)));
  /** @type {Contact[]} */
  const contacts = [];
  paths.forEach(({ id: a, delta }, index) => {
    for (const { body: b, fraction, point, inside } of results[index].hits?.hits ?? []) {
      const [first, second] = [a, b].map((id) => snapshot.bodies.get(id)?.body);
      const collide = first && second && !(first.fixed && second.fixed);
      if (collide && !inside && !known.has(pairKey(a, b))) {
        known.add(pairKey(a, b));
        const push = { x: delta.x * (fraction - 1), y: delta.y * (fraction - 1) };
        const sensor = first.sensor || second.sensor;
        contacts.push({ a, b, point, push, sensor, swept: true, fraction });
      }
    }
  });
  return contacts;
}
