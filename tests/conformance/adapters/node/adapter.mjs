// Drives the Node library by the lines that ../../README.md describes.
import { createRequire } from "node:module";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

import { CollideError, connect } from "../../../../client-examples/node/dist/index.js";

const ROOT = new URL("../../../../", import.meta.url);
const protobuf = createRequire(new URL("client-examples/node/", ROOT))("protobufjs");
const schema = protobuf.loadSync(fileURLToPath(new URL("proto/collide/v1/collide.proto", ROOT)));
const [Request, Response] = ["Request", "Response"].map((name) => schema.lookupType(name));
const decode = (bytes) => Request.toObject(Request.decode(bytes), { longs: Number });

const AT_REST = { x: 0, y: 0, angle: 0, scale: 1, flipX: false, flipY: false };

function probeOf({ shape, parts, pose, ...rest } = {}) {
  const isPoint = !shape && !parts && !rest.body && !rest.fromBody;
  return { ...rest, shape: shape || parts, ...((pose || isPoint) && { ...AT_REST, ...pose }) };
}

function putBody(world, { id, shape, parts = [], pose, keepShape, ...fields }) {
  if (keepShape) {
    world.update(id, { ...fields, ...AT_REST, ...pose });
  } else {
    world.put(id, { ...fields, ...AT_REST, ...pose, shape: shape || parts });
  }
}

function setPose(world, { ids, x, y, angle, flipX, shape, teleported }, i) {
  const pose = { x: x?.[i], y: y?.[i], angle: angle?.[i], flipX: flipX?.[i], shape: shape?.[i] };
  const body = world.bodies.get(ids[i]);
  if (!body) {
    return world.place(ids[i], pose);
  }
  body.set(pose);
  return teleported?.includes(body.id) && body.teleport();
}

const pairs = (list) => list?.map(({ a, b }) => [a, b]);

/** These give the game no answer. */
const CHANGES = {
  putShapes: (world, { shapes = [] }) => shapes.map(({ id, parts }) => world.putShape(id, parts)),
  removeShapes: (world, { ids = [] }) => ids.map((id) => world.removeShape(id)),
  putBodies: (world, { bodies = [] }) => bodies.map((body) => putBody(world, body)),
  removeBodies: (world, { ids = [] }) => ids.map((id) => world.remove(id)),
  setPoses: (world, poses) => (poses.ids ?? []).map((_, i) => setPose(world, poses, i)),
  setLayers: (world, { names, only, never }) =>
    world.setLayers({ names, only: pairs(only), never: pairs(never) }),
  configure: (world, settings) => world.configure(settings),
  clear: (world) => world.clear(),
  rollback: (world) => world.rollBack(),
  drop: (world) => world.drop(),
};

const asContacts = (found) => ({
  [Array.isArray(found) ? "contacts" : "packed"]: found,
  time: found.time,
});
const listed = (name) => (found) => ({ [name]: found, time: found.time });
const ORIGIN = [0, 0];
const points = (x, y, { length }) => ({ x: x ?? Array(length).fill(0), y: y ?? 0 });

/** For each other command: its field of a Result, the call, and its answer as a message. */
const CALLS = {
  step: [
    "stepped",
    (world, { time, contacts }) => world.step({ time, ...contacts, contacts: Boolean(contacts) }),
    (stepped) => ({ ...stepped, contacts: asContacts(stepped.contacts) }),
  ],
  editMask: [
    "edited",
    (world, { body, brush, patch, ...options }) =>
      patch ? world.patchMask(body, patch, options) : world.editMask(body, probeOf(brush), options),
  ],
  findContacts: [
    "contacts",
    (world, { options, ...scope }) => world.findContacts({ ...options, ...scope }),
    asContacts,
  ],
  testPair: ["pair", (world, { a, b, ...rest }) => world.testPair(probeOf(a), probeOf(b), rest)],
  overlap: [
    "contacts",
    (world, { probe, options, ...rest }) => world.overlap(probeOf(probe), { ...options, ...rest }),
    asContacts,
  ],
  nearest: [
    "contacts",
    (world, { probe, ...rest }) => world.nearest(probeOf(probe), rest),
    asContacts,
  ],
  raycast: [
    "hits",
    (world, { start = ORIGIN, end = ORIGIN, ...rest }) => world.raycast(start, end, rest),
    listed("hits"),
  ],
  raycasts: ["packedHits"],
  sweep: [
    "hits",
    (world, { probe, delta = ORIGIN, ...rest }) => world.sweep(probeOf(probe), delta, rest),
    listed("hits"),
  ],
  move: [
    "moved",
    (world, { probe, delta = ORIGIN, ...rest }) => world.move(probeOf(probe), delta, rest),
  ],
  moves: [
    "packedMoved",
    (world, { rules, ids = [], deltaX, deltaY, velocityX, velocityY, snap, ride }) => {
      const velocity = (velocityX || velocityY) && points(velocityX, velocityY, ids);
      return world.moves(ids, points(deltaX, deltaY, ids), { ...rules, velocity, snap, ride });
    },
  ],
  checkShot: ["shot", undefined, (shot) => ({ ...shot, verdict: `VERDICT_${shot.verdict}` })],
  look: ["seen"],
  visibleArea: ["area", undefined, listed("points")],
  describe: ["info"],
  listWorlds: ["worlds", undefined, (worlds) => ({ worlds })],
  getBodies: ["bodies", undefined, listed("bodies")],
  getShapes: ["shapes", undefined, listed("shapes")],
  awaitFrame: ["info", undefined, (world) => ({ world })],
  draw: ["picture"],
  save: ["scene", undefined, decode],
  share: [
    "update",
    (world, { after, ...rest }) => world.share({ ...rest, after: after && { time: 0, ...after } }),
    ({ bytes, whole, ...savepoint }) => ({ scene: bytes, whole, savepoint }),
  ],
};

function errorOf(error) {
  if (!(error instanceof CollideError)) {
    throw error;
  }
  const code = error.code === "DISCONNECTED" ? "UNAVAILABLE" : error.code;
  return { code: `CODE_${code}`, message: error.message, index: error.body ?? error.shape };
}

async function ask(world, kind, fields) {
  const [name, call = () => world[kind](fields), message = (answer) => answer] = CALLS[kind];
  return call(world, fields).then(
    (answer) => ({ [name]: message(answer) }),
    (error) => ({ error: errorOf(error) }),
  );
}

async function run(world, hex, sends) {
  const [asked, done] = [[], []];
  const { commands = [] } = decode(Buffer.from(hex, "hex"));
  let kind;
  for (const command of commands) {
    [kind] = Object.keys(command);
    try {
      if (kind in CALLS) {
        asked.push(ask(world, kind, command[kind]));
      } else {
        done.push(...[CHANGES[kind](world, command[kind])].flat());
      }
    } catch (error) {
      done.push(Promise.reject(error));
    }
  }
  if (sends && kind !== "drop" && !(kind in CALLS)) {
    done.push(world.flush());
  }
  await Promise.allSettled([...asked, ...done]);
  const results = await Promise.all(asked);
  // The first failure is the cause of the others.
  await (results.some((result) => result.error) || Promise.all(done));
  return { results };
}

const clients = new Map();

async function open(client, words) {
  const given = Object.fromEntries(words.split(" ").map((word) => word.split(/=(.*)/, 2)));
  const world = await connect(given.address, {
    name: given.world,
    token: given.token,
    copyOf: given.copy_of,
    readOnly: "read_only" in given,
    takeOver: "take_over" in given,
    timeout: given.timeout && 1000 * given.timeout,
    patience: given.patience && 1000 * given.patience,
  });
  client.world = world.on("reset", () => client.resets++);
  clients.set(client.name, client);
}

const VERBS = {
  open,
  run: ({ world }, hex) => run(world, hex, true),
  queue: ({ world }, hex) => run(world, hex, false),
  pose({ world }, id) {
    const body = world.bodies.get(Number(id));
    const bodies = body ? [{ id, pose: { x: body.x, y: body.y, angle: body.angle } }] : [];
    return { results: [{ bodies: { bodies } }] };
  },
  load: async ({ world }, path) => void (await world.load(path)),
  apply: async ({ world }, hex) => void (await world.apply(Buffer.from(hex, "hex"))),
  token: ({ world }, token) => world.setToken(token),
  close: ({ world, name }) => clients.delete(name) && world.close(),
};

for await (const line of createInterface(process.stdin)) {
  const [, verb, name, rest] = /^(\S+) (\S+) ?(.*)$/.exec(line);
  const client = clients.get(name) ?? { name, resets: 0 };
  const obey = async () => VERBS[verb](client, rest);
  const response = await obey().catch((error) => ({ error: errorOf(error) }));
  const bytes = Response.encode(Response.fromObject(response ?? {})).finish();
  console.log(client.resets, Buffer.from(bytes).toString("hex"));
}
