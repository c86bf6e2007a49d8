// The arena's rules, a tick at a time, in a local world and with no clock.
import assert from "node:assert/strict";
import { test } from "node:test";

import { Game } from "../../client-examples/arena/game.js";
import { PICKUP_PLACE, SPAWNS } from "../../client-examples/arena/level.js";
import { Prediction } from "../../client-examples/arena/public/predict.js";
import { PLAYER, RUN_SPEED, TICK_MS, WALLS } from "../../client-examples/arena/public/rules.js";
import { connect, createSyncWorld } from "../../client-examples/node/dist/index.js";

const IDLE = { number: 0, run: { x: 0, y: 0 }, ms: 0, aim: { x: 1, y: 0 } };

/** Has a player at each place. Each has the snapshots that it was `told`, and the `last` of them. */
async function startGame(...places) {
  const world = await connect("local:");
  const game = new Game(world);
  async function pass(ticks = 1) {
    for (let i = 0; i < ticks; i++) {
      await game.tick(game.time * TICK_MS);
    }
  }
  function join() {
    const tell = (snapshot) => player.told.push((player.last = snapshot));
    const player = game.join(`player ${game.players.size}`, tell);
    const act = (input) => player.inputs.push({ ...IDLE, ...input });
    return Object.assign(player, { told: [], act });
  }
  const players = places.map(join);
  await pass();
  places.forEach(([x, y], i) => players[i].body.teleport(x, y));
  await pass(2);
  players.forEach(({ told }) => told.splice(0));
  return { world, game, pass, join, players };
}

const towards = (from, to) => ({ x: to.body.x - from.body.x, y: to.body.y - from.body.y });
const shotAt = (shooter, target, time) => ({
  aim: towards(shooter, target),
  shot: { target: target.id, time },
});

test("a shot that lands after its target died hurts nobody", async () => {
  for (const [delay, hasRespawned] of [
    [0, false],
    [3, false],
    [26, true],
  ]) {
    const { game, pass, players } = await startGame([400, 130], [700, 130], [550, 130]);
    const [first, second, victim] = players;
    victim.health = 10;
    const late = shotAt(second, victim, game.time);
    first.act(shotAt(first, victim, game.time));
    await pass(delay);
    second.act(late);
    await pass();
    assert.ok(second.last.reports.some(({ shooter }) => shooter === second.id));
    assert.ok(second.last.reports.every(({ verdict }) => verdict !== "TOO_OLD"));
    assert.equal(Boolean(victim.body), hasRespawned);
    await pass(30);
    assert.deepEqual([first.score, second.score, victim.last.me.health], [1, 0, 100]);
  }
});

test("the dead are told who killed them, and come back", async () => {
  const { pass, players } = await startGame([400, 130], [550, 130]);
  const [killer, victim] = players;
  victim.health = 20;
  killer.act(shotAt(killer, victim));
  await pass();
  assert.deepEqual([victim.last.me, victim.last.killer], [undefined, killer.name]);
  await pass(30);
  assert.deepEqual([victim.last.me.health, victim.last.killer], [100, undefined]);
});

test("a shot at nobody has no target to show, and a player may leave at any moment", async () => {
  const { world, game, pass, join, players } = await startGame([400, 130], [700, 130]);
  const [shooter, other] = players;
  shooter.act({ aim: { x: 0, y: -1 }, shot: { target: 0 } });
  other.act({ run: { x: 1, y: 0 }, ms: 10, grenade: true });
  const newcomer = join();
  const tick = pass();
  [other, newcomer].forEach((player) => game.leave(player));
  await tick;
  const [{ verdict, end, targetWas }] = shooter.last.reports;
  assert.deepEqual([verdict, end, targetWas], ["MISS", { x: 400, y: 12 }, undefined]);
  await pass(40);
  assert.deepEqual([...(await world.getBodies({ ids: [other.id, newcomer.id] }))], []);
});

test("nobody spawns on another, or in a wall", async () => {
  const { world, game, pass, join } = await startGame();
  for (const place of SPAWNS) {
    assert.equal((await world.overlap({ ...place, shape: PLAYER }, { filter: WALLS })).length, 0);
  }
  const players = Array.from({ length: 15 }, join);
  for (let round = 0; round < 8; round++) {
    await pass(SPAWNS.length);
    const places = new Set(players.map(({ body }) => `${body.x} ${body.y}`));
    assert.equal(places.size, players.length);
    game.leave(players.pop());
    players.push(join());
  }
});

test("only a hurt player uses up the cross", async () => {
  const { pass, players } = await startGame([PICKUP_PLACE.x, PICKUP_PLACE.y]);
  const [player] = players;
  await pass(3);
  assert.deepEqual(player.last.pickup, PICKUP_PLACE);
  player.health = 30;
  await pass();
  assert.deepEqual([player.last.me.health, player.last.pickup], [100, undefined]);
});

test("a grenade hurts by distance, and spares those in cover", async () => {
  // It lands in the cup, whose floor lies between it and the last player.
  const { pass, players } = await startGame([560, 130], [520, 255], [625, 220], [560, 340]);
  const [thrower, near, far, covered] = players;
  thrower.act({ aim: { x: 0, y: 145 }, grenade: true });
  await pass(35);
  const [blast] = thrower.told.flatMap(({ blasts }) => blasts);
  const distance = ({ body }) => Math.hypot(body.x - blast.x, body.y - blast.y);
  assert.ok(distance(covered) < distance(far));
  assert.ok(near.health < far.health && far.health < 100);
  assert.deepEqual([covered.health, thrower.health], [100, 100]);
});

test("a crater reaches a player's copy, and that of one who joins later", async () => {
  const { world, pass, join, players } = await startGame([235, 220]);
  const [thrower] = players;
  const inRock = { x: 235, y: 375 };
  assert.equal((await world.overlap(inRock)).length, 1);
  const early = join();
  await pass();
  thrower.act({ aim: { x: 0, y: 140 }, grenade: true });
  await pass(35);
  const late = join();
  await pass();
  const walls = (await world.getBodies()).filter(({ layer }) => layer === "walls");
  for (const { told } of [early, late]) {
    const copy = await createSyncWorld();
    told.forEach((snapshot) => copy.apply(Buffer.from(snapshot.walls, "base64")));
    assert.equal(copy.overlap(inRock).length, 0);
    assert.deepEqual([...copy.getBodies()], walls);
  }
});

test("what a hidden enemy does, or has done to it, does not give it away", async () => {
  // The rock is between the first two. The third sees both.
  const { pass, players } = await startGame([400, 380.5], [70.25, 470.25], [60, 300]);
  const [viewer, hidden, witness] = players;
  hidden.act({ aim: { x: 0, y: 40 }, grenade: true });
  await pass(10);
  hidden.act(shotAt(hidden, viewer));
  viewer.act(shotAt(viewer, hidden));
  witness.act(shotAt(witness, hidden));
  await pass(25);

  const all = (player, field) => player.told.flatMap((snapshot) => snapshot[field]);
  assert.deepEqual([all(witness, "reports").length, all(witness, "blasts").length], [3, 1]);
  assert.match(JSON.stringify(witness.told), /70\.25/);
  assert.doesNotMatch(JSON.stringify(viewer.told), /70\.25/);
  assert.deepEqual([all(viewer, "grenades"), all(viewer, "blasts")], [[], []]);
  assert.deepEqual(
    all(viewer, "reports").map((r) => [r.shooter, r.verdict, r.missedBy, r.part, r.targetWas]),
    [
      [viewer.id, "MISS", undefined, undefined, undefined],
      [witness.id, "HIT", undefined, undefined, undefined],
    ],
  );
});

test("a rewound shot does not tell where an enemy was while it was hidden", async () => {
  const { game, pass, players } = await startGame([400, 380], [70, 470]);
  const [viewer, enemy] = players;
  const whileHidden = game.time;
  enemy.body.teleport(300, 300);
  await pass(10);
  for (const [time, x] of [
    [whileHidden, undefined],
    [game.time, 300],
  ]) {
    viewer.act(shotAt(viewer, enemy, time));
    await pass();
    assert.equal(viewer.last.reports[0].targetWas?.x, x);
    await pass(10);
  }
});

test("sending more inputs makes nobody faster", async () => {
  const { pass, players } = await startGame([40, 600]);
  const [player] = players;
  for (let i = 0; i < 200; i++) {
    player.act({ run: { x: 1, y: 0 }, ms: 50 });
  }
  await pass(10);
  const { x } = player.body;
  await pass(60);
  assert.ok(Math.abs(player.body.x - x - 60 * TICK_MS * RUN_SPEED) <= 50 * RUN_SPEED);
});

test("the prediction is exact past a player who stands, and is mended after one who moves", async () => {
  for (const ms of [0, TICK_MS]) {
    const { pass, join } = await startGame();
    const [player, other] = [join(), join()];
    await pass();
    player.body.teleport(400, 140);
    other.body.teleport(500, 140);
    await pass();
    const prediction = new Prediction(await createSyncWorld());
    const LAG = 5;
    for (let number = 1; number <= 40; number++) {
      player.told.splice(0, number === 1 ? 2 : player.told.length - LAG).forEach((snapshot) => {
        prediction.reconcile(snapshot);
      });
      const input = { ...IDLE, number, run: { x: 1, y: 0 }, ms: TICK_MS };
      prediction.play(input);
      player.act(input);
      other.act({ run: { x: -1, y: 0 }, ms });
      await pass();
    }
    player.told.forEach((snapshot) => prediction.reconcile(snapshot));
    assert.ok(player.body.x > 440 && player.body.x < 480);
    assert.deepEqual([prediction.me.x, prediction.me.y], [player.body.x, player.body.y]);
    assert.equal(prediction.error.checked, 40);
    assert.equal(prediction.error.worst > 0, ms > 0);
  }
});
