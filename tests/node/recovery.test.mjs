import assert from "node:assert/strict";
import { test } from "node:test";

import { circle, connect, mask, rect } from "../../client-examples/node/dist/index.js";
import { startServer, startTap } from "./support.mjs";

async function open(t, address, options) {
  const world = await connect(address, { patience: 60_000, ...options });
  t.after(() => world.close());
  return world;
}

/** A call may be made before the loss of the connection is known; it fails, and the next does not. */
const twice = (call) =>
  call().catch((error) => (error.code === "DISCONNECTED" ? call() : Promise.reject(error)));

test("a match goes on when the server is killed and started again", async (t) => {
  const server = await startServer(t);
  const world = await open(t, server.address, { name: "match" });
  let resets = 0;
  world.on("reset", () => resets++);
  world.configure({ historyFrames: 20 });
  world.setLayers({ never: [["players", "ghosts"]] });
  const runner = world.put(1, { shape: world.putShape(9, circle(5)), layer: "players" });
  world.put(2, { shape: rect(10, 99), x: 60, fixed: true });
  world.put(3, { shape: rect(10, 99), x: 40, layer: "ghosts" });
  world.put(4, { shape: circle(1), y: 500, layer: "bullets" });
  await world.describe();
  world.remove(4);

  let lost = 0;
  let restarted;
  for (let tick = 0; tick < 60; tick++) {
    if (tick === 15) {
      await server.kill();
      restarted = server.start();
    }
    try {
      const [, { time }] = await Promise.all([
        world.move(runner, [1, 0], { apply: true }),
        world.step(),
      ]);
      assert.equal(time, tick);
    } catch (error) {
      assert.equal(error.code, "DISCONNECTED");
      lost++;
    }
    assert.equal(runner.x, Math.min(tick + 1 - lost, 50));
    if (tick === 17) {
      await assert.rejects(world.getBodies({ at: 14 }), { code: "OUT_OF_HISTORY" });
    }
  }
  await restarted;
  assert.ok(lost <= 1);
  assert.equal(resets, 1);
  assert.equal((await world.describe()).world.frames, 20);
  assert.equal((await world.overlap({ y: 500 }, { filter: { layers: ["bullets"] } })).length, 0);
});

for (const replies of ["cut", "hold"]) {
  test(`a move whose reply is lost (${replies}) is not repeated, and does not count`, async (t) => {
    const code = "DISCONNECTED";
    const tap = await startTap(t, await startServer(t));
    const world = await open(t, tap.address, { name: "match", timeout: 3000 });
    const body = world.put(1, { shape: circle(1) });
    world.put(2, { shape: circle(1), y: 50 });
    await Promise.all([world.moves([body], [3, 0], { apply: true }), world.step()]);

    tap.replies = replies;
    const calls = [
      world.move(body, [10, 0], { apply: true }),
      world.moves([body], [20, 0], { apply: true }),
      world.raycast([-5, 0], [50, 0]),
    ];
    await Promise.all(calls.map((call) => assert.rejects(call, { code })));

    // The server still has the world, with the move made and the old connection as its writer.
    tap.replies = "pass";
    world.remove(2);
    assert.deepEqual(
      (await world.getBodies()).map(({ id, pose }) => [id, pose.x]),
      [[1, 3]],
    );
    assert.equal(body.x, 3);
  });
}

for (const wasTold of [true, false]) {
  test(`a writer that was replaced stays out, ${wasTold ? "" : "not "}told so`, async (t) => {
    const server = await startServer(t);
    const tap = await startTap(t, server);
    const options = { name: "match", takeOver: true };
    const old = await open(t, tap.address, options);
    await old.step();
    const heir = await open(t, server.address, options);
    await heir.step({ time: 50 });
    if (!wasTold) {
      tap.replies = "cut";
      await assert.rejects(old.step(), { code: "DISCONNECTED" });
      tap.replies = "pass";
    }
    await assert.rejects(old.step(), { code: "CONFLICT" });
    assert.equal((await heir.step()).time, 51);
    await server.kill();
    await server.start();
    await assert.rejects(old.step(), { code: "CONFLICT" });
  });
}

test("with no server a query fails, and with one again it is answered", async (t) => {
  const server = await startServer(t);
  const world = await open(t, server.address, { patience: 50 });
  world.put(1, { shape: circle(1) });
  await server.kill();
  for (let i = 0; i < 3; i++) {
    await assert.rejects(world.overlap({ x: 0 }), { code: "DISCONNECTED" });
  }
  await assert.rejects(connect(server.address), { code: "DISCONNECTED", message: /ECONNREFUSED/ });
  await server.start();
  assert.equal((await world.overlap({ x: 0 })).length, 1);
});

test("a reader does not see a world that has yet to be uploaded again", async (t) => {
  const server = await startServer(t);
  const writer = await open(t, server.address, { name: "live" });
  const reader = await open(t, server.address, { name: "live", readOnly: true, patience: 200 });
  writer.put(1, { shape: circle(1) });
  await writer.step();
  await server.kill();
  await server.start();

  await assert.rejects(
    twice(() => reader.overlap({ x: 0 })),
    { code: "NOT_FOUND" },
  );
  await twice(() => writer.describe());
  await assert.rejects(reader.overlap({ x: 0 }), { code: "UNAVAILABLE" });
  await writer.step();
  assert.equal((await reader.overlap({ x: 0 })).length, 1);
});

test("a copy is made afresh, with what was changed in it", async (t) => {
  const server = await startServer(t);
  const level = await open(t, server.address, { name: "level" });
  [1, 2].forEach((id) => level.put(id, { shape: rect(5, 5), x: 9 * id, fixed: true }));
  await level.step();
  const tap = await startTap(t, server);
  const world = await open(t, tap.address, { name: "match", copyOf: "level" });
  world.remove(1);
  [3, 4].forEach((id) => world.put(id, { shape: circle(1) }));
  await world.step();
  const reader = await open(t, server.address, { name: "match", readOnly: true });

  tap.replies = "cut";
  await assert.rejects(world.step(), { code: "DISCONNECTED" });
  tap.replies = "pass";
  world.remove(4);
  assert.deepEqual(
    (await world.getBodies()).map(({ id }) => id),
    [2, 3],
  );
  assert.equal((await world.describe()).world.frames, 0);

  await world.step();
  await assert.rejects(reader.getBodies(), { code: "NOT_FOUND" });
  assert.equal((await reader.getBodies()).length, 2);
});

const crater = (x, radius = 30) => ({ shape: circle(radius), x, y: 60 });
const soil = () => mask(Array(100).fill("#".repeat(200)), { smooth: true });

test("an edited mask comes back, from memory that does not grow", async (t) => {
  const server = await startServer(t);
  const tap = await startTap(t, server);
  const world = await open(t, tap.address, { name: "match" });
  const ground = world.put(1, { shape: world.putShape(7, soil()), fixed: true });
  const twin = world.put(2, { shape: 7, y: 500 });
  const digs = Array.from({ length: 300 }, (_, n) =>
    world.editMask(ground, crater(60, 9), { fill: n % 2 === 1 }),
  );
  const last = world.editMask(ground, crater(60));
  // Made before any edit has been answered.
  ground.set({ label: "hill" });
  world.putShape(7, mask(Array(100).fill("#.".repeat(100))));
  await Promise.all([...digs, world.step()]);
  const { patch, cells } = await last;
  assert.ok(cells > 2800 && (await world.patchMask(twin, patch)).cells > 0);
  twin.shape = 7;
  ground.shape = circle(-1);
  await assert.rejects(world.step(), { code: "INVALID", body: 1 });
  await assert.rejects(world.editMask(9, crater(0)), { code: "NOT_FOUND" });

  const isSolid = async (x) => (await world.overlap({ x, y: 60 })).length > 0;
  assert.deepEqual(await Promise.all([60, 151.5].map(isSolid)), [false, true]);
  const [before, shapes] = await Promise.all([world.getBodies(), world.getShapes()]);
  assert.deepEqual([before[0].label, before[1].shape, shapes[0].id], ["hill", 7, 7]);
  await server.kill();
  await server.start();
  tap.sent.length = 0;
  assert.deepEqual(await twice(() => world.getBodies()), before);
  assert.ok(Buffer.concat(tap.sent).length < 2 * 200 * 100 + 5000);

  ground.shape = soil();
  assert.equal(await isSolid(60), true);
});

test("edits to a copied level come back too", async (t) => {
  const server = await startServer(t);
  const level = await open(t, server.address, { name: "level" });
  level.put(1, { shape: soil() });
  await level.step();
  const world = await open(t, server.address, { name: "match", copyOf: "level" });
  await world.load({ commands: [{ editMask: { body: 1, brush: { pose: { x: 0.5, y: 0.5 } } } }] });
  await world.editMask(1, crater(60));
  const before = await world.getBodies();
  assert.notDeepEqual(await level.getBodies(), before);
  await server.kill();
  await server.start();
  await twice(() => level.step());
  assert.deepEqual(await twice(() => world.getBodies()), before);
});
