import assert from "node:assert/strict";
import { test } from "node:test";

import { circle, connect, mask } from "../../client-examples/node/dist/index.js";
import { startServer, startTap } from "./support.mjs";

async function open(t, address, options) {
  const world = await connect(address, { patience: 60_000, ...options });
  t.after(() => world.close());
  return world;
}

/** A call may be made before the loss of the connection is known; it fails, and the next does not. */
const twice = (call) =>
  call().catch((error) => (error.code === "DISCONNECTED" ? call() : Promise.reject(error)));

test("a blocked event loop is not taken for a silent server", async (t) => {
  const world = await open(t, (await startServer(t)).address, { timeout: 3000 });
  world.put(1, { shape: circle(1) });
  // Neither the request nor its reply fits in the socket, so each takes many turns of the loop.
  const zeros = new Float64Array(30_000);
  const asked = world.raycasts({ startX: zeros, startY: zeros, endX: zeros, endY: zeros });
  await null; // it is on its way
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 3200);
  assert.equal((await asked).body.at(-1), 1);
});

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
