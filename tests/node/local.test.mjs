// One game, played on a server, with `local:` and in a SyncWorld.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import * as collide from "../../client-examples/node/dist/index.js";
import { ROOT, startServer } from "./support.mjs";

const { circle, connect, createSyncWorld, loadEngine, mask, png, polygon, rect, Session } = collide;
const SCENES = join(ROOT, "client-examples/scenes");
const ENGINE = join(ROOT, "client-examples/node/dist/engine.wasm");
const BOW_TIE = { polygon: { points: [0, 0, 9, 9, 9, 0, 0, 9] } };

/** Each of these is a call, and some fail. */
function* game(world) {
  yield () => world.load(join(SCENES, "rewind.json"));
  world.clear();
  const ball = world.put(1, { shape: circle(10), layer: "players" });
  const rock = world.put(2, {
    shape: mask(["###", "###"], { cellWidth: 9, cellHeight: 9 }),
    x: 30,
  });
  world.put(3, { shape: png(join(SCENES, "star.png")), y: 90 });
  world.put(4, { shape: world.putShape(1, rect(200, 10)), y: -40, fixed: true });
  yield () => world.step();
  yield () => world.move(ball, [40, 3], { apply: true });
  yield () => world.moves([ball], [0, -90], { apply: true });
  yield () => world.getBodies({ ids: [1] });
  yield () => world.editMask(rock, { shape: circle(9), x: 30 });
  yield () => world.step({ within: 50, packed: true });
  yield () => world.raycast([-50, 0], [90, 0], { at: 0.5, maxHits: 3 });
  yield () => world.raycast([-50, 0], [90, 0], { at: 7 });
  yield () => world.raycast([-50, 0], [90, 0], { maxHit: 3 });
  yield () => world.sweep(ball, [0, 200]);
  yield () => world.overlap({});
  yield () => world.nearest(ball);
  yield () => world.testPair(ball, rock);
  yield () => world.look({ bodies: [ball], range: 200 });
  yield () => world.visibleArea({ fromBody: ball, range: 90 });
  yield () => world.checkShot({ target: rock, start: [0, 12], end: [90, 12], at: 1 });
  world.put(5, { shape: BOW_TIE });
  yield () => world.findContacts();
  world.put(6, { shape: png(readFileSync(join(SCENES, "star.png")).subarray(0, 60)) });
  yield () => world.step();
  // More than fit in one request.
  for (let id = 10; id < 12_000; id++) {
    world.put(id, { shape: 1, y: 20 * id, fixed: true });
  }
  yield () => world.overlap({ y: 20 * 11_999 });
  yield () => world.draw({ width: 64 });
  yield () => world.save({ history: true });
  yield () => world.drop();
  yield () => world.step();
}

async function play(world, isSync) {
  const log = [];
  for (const call of game(world)) {
    let outcome;
    try {
      outcome = call();
      assert.equal(outcome instanceof Promise, !isSync);
      outcome = await outcome;
    } catch (error) {
      assert.ok(error instanceof collide.CollideError, error);
      assert.equal(outcome === undefined, isSync, "only a SyncWorld throws at once");
      outcome = { ...error, message: error.message };
    }
    log.push([outcome, outcome?.time, world.bodies.get(1)?.fields, world.bodies.size]);
  }
  return log;
}

test("a game gets the same answers and errors in all three", async (t) => {
  const { address } = await startServer(t);
  const options = { name: "match-7", token: "secret", takeOver: true };
  const served = await play(await connect(address, { name: "match-7" }), false);
  assert.deepEqual(served.map(([outcome]) => outcome?.code).filter(Boolean), [
    ...["OUT_OF_HISTORY", "INVALID", "INVALID", "INVALID", "INVALID", "DISCONNECTED"],
  ]);
  assert.deepEqual(await play(await connect("local:", options), false), served);
  assert.deepEqual(await play(await createSyncWorld(), true), served);
});

test("a SyncWorld's body has moved when the call returns", async () => {
  const world = await createSyncWorld();
  const ball = world.put(1, { shape: circle(10) });
  world.put(2, {
    shape: polygon([
      [50, -99],
      [50, 99],
      [70, 0],
    ]),
  });
  const trail = [1, 2, 3].map(() => (world.move(ball, [15, 0], { apply: true }), ball.x));
  assert.deepEqual(trail, [15, 30, 40]);
});

test("each connection has its own world, and what needs a server says so", async () => {
  const [one, other] = await Promise.all([1, 2].map(() => connect("local:", { name: "a" })));
  one.put(1, { shape: circle(1) });
  const listed = async (world) => (await world.listWorlds()).map((w) => [w.name, w.bodies]);
  assert.deepEqual([await listed(one), await listed(other)], [[["a", 1]], [["a", 0]]]);
  await assert.rejects(one.awaitFrame({ timeoutSeconds: 1000 }), { code: "TIMEOUT" });
  const code = "UNSUPPORTED";
  await assert.rejects(connect("local:", { name: "a", readOnly: true }), { code });
  await assert.rejects(connect("local:", { copyOf: "a", wait: true }), { code, message: /scene/ });
  await assert.rejects(connect("local:", { name: "no spaces" }), { code: "INVALID" });
  await assert.rejects(connect("local:a"), { code: "INVALID", message: /write local:,/ });
});

test("a loop of local calls lets timers run, and no timeout applies", async () => {
  const world = await connect("local:", { timeout: 1 });
  let rung = false;
  setTimeout(() => (rung = true), 20);
  for (let turn = 0; !rung; turn++) {
    assert.ok(turn < 200_000);
    await world.step();
  }
});

test("a local Session answers pipelined requests in order", async () => {
  const session = new Session("local:");
  const replies = await Promise.all([4, 5, 5].map((time) => session.run({ step: { time } })));
  const outcomes = replies.map(([{ stepped, error }]) => stepped?.time ?? error.code);
  assert.deepEqual(outcomes, [4, 5, "CONFLICT"]);
  session.close();
});

test("an engine that has stopped is a lost connection", async (t) => {
  const { instantiate } = WebAssembly;
  let trap = false;
  t.mock.method(WebAssembly, "instantiate", async (...given) => {
    const { exports } = await instantiate(...given);
    return { exports: { ...exports, call: (size) => (trap ? assert.fail() : exports.call(size)) } };
  });
  const [world, sync] = [await connect("local:"), await createSyncWorld()];
  let resets = 0;
  world.on("reset", () => resets++).put(1, { shape: circle(1) });
  await world.step();
  const stopped = { code: "DISCONNECTED", message: /the engine has stopped/ };
  trap = true;
  await assert.rejects(world.step(), stopped);
  assert.throws(() => sync.step(), stopped);
  trap = false;
  assert.deepEqual([(await world.overlap({ x: 0 }))[0].b, resets], [1, 1]);
  assert.throws(() => sync.step(), stopped);
});

test("loadEngine takes a path or bytes, and a failure does not last", async () => {
  for (const wrong of [join(SCENES, "missing.wasm"), Uint8Array.of(1, 2, 3)]) {
    await assert.rejects(loadEngine(wrong), { code: "UNSUPPORTED", message: /cannot load/ });
  }
  for (const source of [undefined, ENGINE, readFileSync(ENGINE)]) {
    await (source && loadEngine(source));
    assert.equal((await createSyncWorld()).step({ time: 3 }).time, 3);
  }
});
