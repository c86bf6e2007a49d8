// Copies, and prediction with them.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import * as collide from "../../client-examples/node/dist/index.js";
import { ROOT, startServer } from "./support.mjs";

const { capsule, circle, connect, createSyncWorld, mask, rect } = collide;
const [GROUND, LIFT, PLAYER, ENEMY] = [1, 2, 3, 4];
const LAG = 9; // 150 ms at 60 Hz, each way
const TICKS = 900;

const liftAt = (tick) => ({
  x: 0.37 * Math.abs((tick % 200) - 100),
  y: 130 + 0.41 * Math.abs((tick % 140) - 70),
  angle: 0.0007 * (tick % 100),
});

// It waits on the lift, runs off its end, and goes to and fro over the ground.
const inputAt = (tick) => ({
  tick,
  run: tick < 150 ? 0.3 : tick % 600 < 450 ? 2.3 : -1.7,
  jump: tick % 97 === 0,
});

async function play(world, player, { tick, run, jump }, knowsLift = true) {
  const delta = [run, jump && player.floor ? -5 : player.fall + 0.4];
  const how = { up: [0, -1], stepHeight: 3, snap: jump ? 0 : 3, filter: { layers: ["level"] } };
  const [, { position, velocity, floor }] = await Promise.all([
    knowsLift && world.place(LIFT, liftAt(tick)),
    world.move(PLAYER, delta, { ...how, velocity: delta, ride: player.floor, apply: true }),
    world.step({ contacts: false }),
  ]);
  return { ...position, fall: velocity.y, floor };
}

/** What the server made of each tick, beside what the player was first shown of it. */
async function playWithLag(game, copy, knowsLift) {
  const cells = mask(Array(100).fill("#".repeat(2000)), { smooth: true });
  game.put(GROUND, { shape: cells, x: -100, y: 200, fixed: true, layer: "level" });
  game.put(LIFT, { shape: rect(150, 8), ...liftAt(0), layer: "level" });
  game.put(PLAYER, { shape: capsule([0, -8], [0, 0], 6), x: 60, y: 130, layer: "ann" });
  game.put(ENEMY, { shape: circle(6), layer: "foes", label: "the enemy" });
  const [truths, predictions, messages] = [[], [], []];
  let truth = { fall: 0, floor: 0 };
  let update;
  for (let tick = 0; tick < TICKS; tick++) {
    // Too far ahead to be reached before the player hears of it.
    if (tick % 25 === 24) {
      await game.editMask(GROUND, { shape: circle(30), x: truth.x + 130, y: 178 });
    }
    game.bodies.get(ENEMY).x = tick;
    truths[tick] = truth = await play(game, truth, inputAt(tick));
    update = await game.share({ after: update, layers: ["level", "ann"] });
    messages[tick] = { ...update, player: truth };

    const message = messages[tick - LAG];
    if (message) {
      let { player } = message;
      for (let time = await copy.apply(message.bytes); time < tick + LAG;) {
        player = await play(copy, player, inputAt(++time), knowsLift);
      }
      predictions[tick + LAG] = player;
    }
  }
  const ticks = [...truths.keys()].filter((tick) => predictions[tick]);
  return { messages, pairs: ticks.map((tick) => [truths[tick], predictions[tick]]) };
}

const errorOf = ([truth, shown]) => Math.hypot(truth.x - shown.x, truth.y - shown.y);

test("a walker that is predicted through 150 ms of lag has no error", async (t) => {
  const game = await connect((await startServer(t)).address);
  t.after(() => game.close());
  const { messages, pairs } = await playWithLag(game, await createSyncWorld(), true);
  assert.equal(pairs.length, TICKS - 2 * LAG);
  assert.equal(Math.max(...pairs.map(errorOf)), 0);

  const count = (holds) => pairs.filter(([truth]) => holds(truth)).length;
  assert.ok(count(({ floor }) => floor === LIFT) > 100);
  assert.ok(count(({ floor, y }) => floor === GROUND && y > 197) > 100, "it walks in craters");
  assert.ok(messages.slice(1).every(({ whole, bytes }) => !whole && bytes.length < 400));
  assert.ok(messages.every(({ bytes }) => !Buffer.from(bytes).includes("the enemy")));
});

test("a prediction that leaves the lift still is wrong until the next updates", async () => {
  const { pairs } = await playWithLag(await createSyncWorld(), await createSyncWorld(), false);
  assert.ok(Math.max(...pairs.map(errorOf)) > 1);
  assert.equal(Math.max(...pairs.slice(-300).map(errorOf)), 0);
});

async function threeUpdates() {
  const game = await createSyncWorld();
  let after;
  return [1, 2, 3].map((id) => {
    game.put(id, { shape: circle(1) });
    game.step({ time: 10 * id });
    return (after = game.share({ after })).bytes;
  });
}

const idsIn = async (world) => (await world.getBodies()).map(({ id }) => id);

test("a rollback takes back bodies, poses and frames", async () => {
  const [first] = await threeUpdates();
  const copy = await createSyncWorld();
  assert.equal(copy.apply(Uint8Array.from(first).buffer), 10);
  const own = copy.put(7, { shape: circle(1) });
  copy.place(own, { x: 4 });
  copy.place(1, { y: 5 });
  assert.deepEqual(
    copy.getBodies().map(({ pose }) => [pose.x, pose.y]),
    [
      [0, 5],
      [4, 0],
    ],
  );
  assert.throws(() => copy.place(8, { x: 1 }), { code: "NOT_FOUND" });
  copy.remove(1);
  assert.equal(copy.step().time, 11);
  assert.equal(copy.rollBack(), 10);
  assert.equal(own.alive, false);
  assert.deepEqual(
    copy.getBodies().map(({ id, pose }) => [id, pose.y]),
    [[1, 0]],
  );
  assert.equal(copy.step().time, 11);
});

test("an update out of turn or cut short is refused, even if it takes many requests", async (t) => {
  const [first, second, third] = await threeUpdates();
  const copy = await connect((await startServer(t, "--max-commands", "2")).address);
  t.after(() => copy.close());
  await assert.rejects(copy.apply(second), { code: "CONFLICT", message: /no savepoint/ });
  await copy.apply(first);
  await assert.rejects(copy.apply(third), {
    code: "CONFLICT",
    message: /20, but this copy is at 10/,
  });
  for (let cut = 0; cut < second.length; cut++) {
    await assert.rejects(copy.apply(second.subarray(0, cut)), { code: "INVALID" });
  }
  assert.deepEqual(await idsIn(copy), [1]);
  assert.deepEqual(await Promise.all([copy.apply(second), copy.apply(third)]), [20, 30]);
  assert.deepEqual(await idsIn(copy), [1, 2, 3]);
});

test("the guide to prediction prints what it says", () => {
  const page = readFileSync(join(ROOT, "docs/prediction.md"), "utf8");
  const program = [...page.matchAll(/```js\n(.*?)```/gs)].map(([, code]) => code).join("");
  const shown = [...program.matchAll(/console\.log.*\/\/ (.*\n)/g)].map(([, line]) => line);
  const options = { input: program, cwd: join(ROOT, "client-examples/node"), encoding: "utf8" };
  assert.equal(execFileSync("node", ["--input-type=module"], options), shown.join(""));
});

test("an empty list of layers, and a field that is no pose, are refused by name", async () => {
  const game = await createSyncWorld();
  game.put(1, { shape: circle(1), layer: "foes" });
  game.step();
  assert.throws(() => game.share({ layers: [] }), /`layers` is empty/);
  assert.throws(() => game.place(1, { teleported: true }), /not teleported/);
});
