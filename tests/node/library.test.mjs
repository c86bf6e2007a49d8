import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import net from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import tls from "node:tls";

import * as collide from "../../client-examples/node/dist/index.js";
import { BIN, freePort, ROOT, startServer, startTap, temporaryFolder } from "./support.mjs";

const { capsule, circle, connect, mask, png, polygon, polyline, rect, segment, Session } = collide;

async function open(t, address, options) {
  const world = await connect(address ?? (await startServer(t)).address, options);
  t.after(() => world.close());
  return world;
}

const BOW_TIE = polygon([
  [0, 0],
  [9, 9],
  [9, 0],
  [0, 9],
]);

test("every query answers through the world", async (t) => {
  const world = await open(t, undefined, { name: "all" });
  const ball = world.put(1, { shape: circle(10, { name: "skin" }), label: "ball" });
  const wall = world.put(2, { shape: rect(20, 100), x: 15, fixed: true, layer: "walls" });
  const { time, contacts } = await world.step();
  assert.deepEqual([time, contacts[0].push, contacts[0].began], [0, { x: -5, y: 0 }, true]);
  assert.deepEqual((await world.findContacts({ packed: true })).pushX, [-5]);
  assert.equal((await world.testPair(ball, wall)).contact.depth, 5);
  assert.equal((await world.overlap({ x: 20, y: 40 }))[0].b, 2);
  assert.equal((await world.nearest({ shape: circle(1), x: -21 }))[0].distance, 10);
  assert.equal((await world.raycast([-20, 0], ball))[0].feature.name, "skin");
  assert.equal((await world.sweep({ body: ball, x: -25 }, [40, 0]))[0].fraction, 0.5);
  const columns = {
    startX: Float64Array.of(0, 0),
    startY: [30, 90],
    endX: [50, 50],
    endY: [30, 90],
  };
  assert.deepEqual((await world.raycasts(columns)).body, [2, 0]);

  const seen = await world.look({ bodies: [ball, 9], y: [-500, 0], range: 1000, exposure: true });
  assert.deepEqual([seen.eye, seen.target, seen.exposure], [[0], [2], [1]]);
  const cone = { eye: [0, -500], range: 2, halfAngle: 0.01 };
  const area = await world.visibleArea({ fromBody: ball, ...cone });
  assert.deepEqual([area.length, area[0], area[1]], [6, ball.x, ball.y - 500]);

  ball.moveTo(-100, 0);
  assert.equal((await world.nearest({ body: ball, y: 9 }))[0].distance, 95);
  assert.deepEqual((await world.step()).ended, [{ a: 1, b: 2 }]);
  const past = await world.getBodies({ ids: [1], at: 0.25 });
  assert.deepEqual([past.time, past[0].pose.x, past[0].label], [0.25, -25, "ball"]);
  const shot = await world.checkShot({ target: ball, start: [-50, 99], end: [-50, 0], at: 0.5 });
  assert.equal(shot.verdict, "HIT");
  const moved = await world.move(ball, [105, 0], { mode: "BOUNCE", velocity: [1, 0], apply: true });
  assert.deepEqual([ball.x, moved.velocity.x], [-15, -1]);

  assert.equal((await world.describe()).world.bodies, 2);
  assert.equal((await world.listWorlds())[0].name, "all");
  assert.equal((await world.draw({ svg: true })).mediaType, "image/svg+xml");
  await world.drop();
  await assert.rejects(world.step(), { code: "DISCONNECTED" });
});

test("each kind of part lies where it is said to", async (t) => {
  const world = await open(t);
  world.put(1, { shape: rect(8, 8) });
  const picture = await world.draw({ width: 8 });
  const shapes = [
    circle(4, { x: 14 }),
    rect(4, 4, { x: 10 }),
    capsule([12, -9], { x: 12, y: 9 }, 2),
    segment([10, -9], [10, 9]),
    polygon([
      [10, -9],
      [19, 0],
      [10, 9],
    ]),
    polyline([
      [19, -9],
      [10, -9],
      [10, 9],
    ]),
    mask([".#"], { y: -1, cellWidth: 10, cellHeight: 2 }),
    mask({ width: 8, height: 1, data: Uint8Array.of(0b0010_0000) }, { x: 8, y: -0.5 }),
    png(picture.data, { x: 10, y: -0.5 }),
  ];
  for (const shape of shapes) {
    world.put(1, { shape });
    assert.equal((await world.raycast([0, 0], [40, 0]))[0].fraction, 0.25, JSON.stringify(shape));
  }
});

test("a tick is one request, and holds only what changed", async (t) => {
  const tap = await startTap(t, await startServer(t));
  const world = await open(t, tap.address);
  const shape = world.putShape(1, circle(1));
  const bodies = Array.from({ length: 500 }, (_, i) => world.put(i + 1, { shape, x: 9 * i }));
  await world.step();
  tap.sent.length = 0;

  bodies.forEach((body, i) => world.put(body.id, { shape, x: 9 * i }));
  bodies[7].x += 8;
  const [{ contacts }, hits] = await Promise.all([world.step(), world.raycast([-9, 0], [0, 0])]);
  assert.deepEqual([contacts[0].a, contacts[0].b, hits[0].body], [8, 9, 1]);
  assert.equal(tap.sent.length, 1);
  assert.equal(tap.sent[0].length, 1 + tap.sent[0][0], "one frame, of under 128 bytes");
});

test("changes and calls keep their order within a round trip", async (t) => {
  const world = await open(t);
  const body = world.put(1, { shape: circle(1) });
  const first = world.move(body, [10, 0], { apply: true });
  body.angle = 1; // must not bring the old position with it
  const second = world.move(body, [10, 0], { apply: true });
  await Promise.all([first, second]);
  assert.equal(body.x, 20);

  const third = world.move(body, [10, 0], { apply: true });
  body.teleport(20, 0);
  const [, [seen]] = await Promise.all([third, world.getBodies()]);
  assert.deepEqual([body.x, seen.pose.x], [20, 20]);
});

test("moves take one value for all, or one for each", async (t) => {
  const world = await open(t);
  const ground = world.put(9, { shape: rect(100, 2), y: 4 });
  world.put(8, { shape: circle(1), x: 3, sensor: true });
  const [a, b] = [0, 10].map((x, i) => world.put(i + 1, { shape: rect(2, 2), x }));
  const up = [0, -1];
  const deltas = [
    [[5, 0], { x: 1, y: 1 }, { x: 2 }],
    { x: Float64Array.of(5, 1, 2), y: [0, 1, 0] },
  ];
  for (const delta of deltas) {
    const moved = await world.moves([a, 99, b.id], delta, {
      up,
      velocity: [7, 0],
      snap: [0, 0, 5],
    });
    assert.deepEqual([...moved.x, ...moved.y], [5, 0, 12, 0, 0, 2]);
    assert.deepEqual([...moved.velocityX, ...moved.floor], [7, 0, 7, 0, 0, ground.id]);
    assert.deepEqual([...moved.flags], [0, collide.MoveFlag.NO_BODY, 0]);
    assert.deepEqual([moved.sensors, a.x], [[{ a: 1, b: 8 }], 0]);
  }
  await world.moves([a, b, a], [1, 0], { up, snap: 5, apply: true });
  assert.deepEqual([a.x, a.y, b.x, b.y], [2, 2, 11, 2]);
  assert.deepEqual((await world.moves([], [])).x, []);

  world.remove(b);
  const heir = world.put(b.id, { shape: circle(1), y: -50 });
  await world.moves([b], [1, 0], { apply: true });
  for (const [field, delta, options] of [
    ["moves.delta_x", []],
    ["moves.delta", [1, 2, 3]],
    ["moves.delta[1]", [[1, 0], null]],
    ["moves.delta_y[0]", [1, NaN]],
    ["moves.snap", [1, 0], { snap: [1] }],
    ["moves.ride[1]", [1, 0], { ride: [0, -1] }],
    ["moves.rules.step_wide", [1, 0], { stepWide: 1 }],
    ["moves.ids[1]", [1e9, 0]],
  ]) {
    const failing = world.moves([heir, a], delta, { ...options, apply: true });
    await assert.rejects(failing, { code: "INVALID", field });
  }
  assert.deepEqual([heir.x, (await world.getBodies({ ids: [heir.id] }))[0].pose.x], [0, 0]);
});

test("a platform carries its riders by the pose that was set before the call", async (t) => {
  const world = await open(t);
  const lift = world.put(9, { shape: rect(100, 2), y: 2 });
  const [one, ...others] = [0, 10, 20].map((x, i) => world.put(i + 1, { shape: rect(2, 2), x }));
  const rules = { up: [0, -1], apply: true };
  let floors = [lift, 0];
  await world.step();
  for (let tick = 0; tick < 3; tick++) {
    lift.x += 2;
    const calls = [
      world.moves(others, [0, 1], { ...rules, ride: floors }),
      world.move(one, [0, 1], { ...rules, ride: lift }),
      world.step(),
    ];
    [{ floor: floors }] = await Promise.all(calls);
  }
  assert.deepEqual([one.x, others[0].x, others[1].x], [6, 16, 24]);
});

test("after any changes the server has what the bodies say", async (t) => {
  const server = await startServer(t, "--max-commands", "16", "--max-request-bytes", "2048");
  const world = await open(t, server.address);
  let seed = 1;
  const pick = (...items) => items[(seed = (seed * 48271) % 2147483647) % items.length];
  const shape = () => pick(1, 2, circle(3), rect(2, 5));
  const changes = [
    (body) => body.moveTo(pick(1, 2, 3), pick(4, 5)),
    (body) => body.teleport(pick(6, 7), 0),
    (body) => (body.angle = pick(0, 1, 2)),
    (body) => (body.shape = shape()),
    (body) => body.set({ flipX: pick(true, false), layer: pick("a", "b") }),
    (body) => body.set(pick({ scale: pick(1, 2) }, { flipY: pick(true, false) }, { sensor: true })),
    (body) => world.put(body.id, { shape: shape(), group: pick(0, 1) }),
    (body) => world.remove(body),
    (body) => world.move(body, [3, 0], { apply: true, filter: { layers: ["empty"] } }),
    (body) => world.moves([body, 1, 2, 1], [1, 2], { apply: true, filter: { layers: ["empty"] } }),
    () => world.step({ time: -1 }).catch(() => {}), // refused, so the changes behind it are skipped
  ];
  world.putShape(1, circle(1));
  world.putShape(2, circle(2));
  world.setLayers({ names: ["empty"] });
  await world.step();
  for (let round = 0; round < 200; round++) {
    const made = Array.from({ length: pick(1, 5, 40) }, () => {
      const id = pick(1, 2, 3, 4, 5, 6, 7);
      return pick(...changes)(world.bodies.get(id) ?? world.put(id, { shape: shape() }));
    });
    await Promise.allSettled(made);
    const theirs = (await world.getBodies()).map(({ id, pose, layer, group, sensor, ...body }) => {
      return { id, ...pose, layer, group, sensor, shape: body.shape || "rect" in body.parts[0] };
    });
    const ours = [...world.bodies].map(([id, { fields }]) => {
      const shape = Array.isArray(fields.shape) ? "rect" in fields.shape[0] : fields.shape;
      return { id, layer: "default", group: 0, sensor: false, ...fields, shape };
    });
    assert.deepEqual(
      theirs,
      ours.sort((a, b) => a.id - b.id),
    );
  }
});

test("an error has a code and a field, and fails only its own query", async (t) => {
  const world = await open(t);
  const body = world.put(1, { shape: circle(5) });
  const ray = (options) => world.raycast([-9, 0], [9, 0], options);
  const [wrong, right] = [ray({ filter: { layers: ["wals"] } }), ray()];
  await assert.rejects(wrong, { code: "NOT_FOUND", field: "raycast.filter.layers[0]" });
  assert.equal((await right).length, 1);
  await assert.rejects(ray({ at: 3 }), { name: "CollideError", code: "OUT_OF_HISTORY" });

  const invalid = (field) => ({ code: "INVALID", field });
  await assert.rejects(ray({ filtre: {} }), invalid("raycast.filtre"));
  await assert.rejects(ray({ filter: { ignore: [2, -1] } }), invalid("raycast.filter.ignore[1]"));
  await assert.rejects(world.raycast([0, NaN], [1, 1]), invalid("raycast.start.y"));
  await assert.rejects(world.move(body, [1, 1], { mode: "FLY" }), invalid("move.mode"));
  assert.throws(() => (body.x = undefined), invalid("x"));
  assert.throws(() => body.set({ x: 5, sensr: true }), invalid("sensr"));
  assert.throws(() => body.set({ layer: "\ud800" }), invalid("layer"));
  const rays = { startX: [0, 2e9], startY: [0, 0], endX: [0, 0], endY: [0, 0] };
  await assert.rejects(world.raycasts(rays), { code: "INVALID", index: 1 });
  assert.throws(() => world.put(0, { shape: circle(1) }), invalid("id"));
  assert.throws(() => world.put(2, {}), invalid("shape"));
  for (const probe of [undefined, null, 0, {}, { body: undefined }, { shape: [], x: 1 }]) {
    await assert.rejects(world.overlap(probe), invalid("probe"));
  }
  assert.equal(body.x, 0);
  world.remove(body);
  assert.throws(() => (body.x = 1), { code: "NOT_FOUND" });
});

test("a refused change fails the calls made with it, and is taken back", async (t) => {
  const world = await open(t);
  const bad = world.put(1, { shape: BOW_TIE });
  const good = world.put(2, { shape: world.putShape(1, circle(5)), x: 100 });
  const found = async () => (await world.overlap({ x: 104 })).map(({ b }) => b);
  const refusal = { code: "INVALID", body: 1, field: /parts\[0\]\.polygon/ };
  const first = assert.rejects(world.step(), refusal);
  await null; // the first is now in flight
  await Promise.all([first, assert.rejects(found(), refusal)]);
  assert.deepEqual([await found(), bad.alive], [[2], false]);

  const manyLayers = Array.from({ length: 70 }, (_, i) => `layer ${i}`);
  for (const [spoil, expected] of [
    [() => (good.shape = BOW_TIE), { code: "INVALID", body: 2 }],
    [() => (good.shape = 99), { code: "NOT_FOUND", body: 2 }],
    [() => good.set({ scale: -1 }), { code: "INVALID", body: 2 }],
    [() => good.set({ label: "x".repeat(999) }), { code: "LIMIT", body: 2 }],
    [() => world.putShape(1, circle(-1)), { code: "INVALID", shape: 1 }],
    [
      () => [2, 3, 4].map((id) => world.put(id, { shape: world.putShape(7, BOW_TIE) })),
      { code: "INVALID", shape: 7 },
    ],
    [() => world.configure({ tolerance: -1 }), { code: "INVALID" }],
    [() => world.setLayers({ names: manyLayers }), { code: "LIMIT" }],
  ]) {
    spoil();
    await assert.rejects(world.step(), expected);
    assert.deepEqual([await found(), good.shape, world.bodies.size], [[2], 1, 1], String(spoil));
  }
});

test("the example scenes answer as they do for the command line tool", async (t) => {
  const { address } = await startServer(t);
  const folder = join(ROOT, "client-examples/scenes");
  const files = readdirSync(folder).filter((name) => name.endsWith(".json"));
  assert.ok(files.length > 0);
  for (const file of files.map((name) => join(folder, name))) {
    const printed = execFileSync(join(BIN, "collide"), [
      "run",
      file,
      "--server",
      address,
      "--json",
    ]);
    const theirs = JSON.parse(printed).results.filter((result) => !result.done);
    const ours = await (await open(t, address)).load(file);
    const numbers = (results) =>
      results.map(({ stepped, contacts = stepped?.contacts, hits = {}, moved, pair, shot }) => [
        contacts?.contacts.map(({ a, b, depth }) => [a, b, depth]),
        hits.hits?.map(({ body, fraction }) => [body, fraction]),
        moved?.position,
        pair?.overlap,
        shot?.verdict.replace("VERDICT_", ""),
      ]);
    assert.deepEqual(numbers(ours), numbers(theirs), file);
  }
});

test("a scene loads however it was saved, and a bad one says why", async (t) => {
  const world = await open(t);
  const file = join(temporaryFolder(t), "é scene.JSON");
  const body = { id: "7", parts: [{ circle: { radius: "5" } }], one_way: { y: -1 } };
  const json = JSON.stringify({ commands: [{ put_bodies: { bodies: [body] } }] }, null, 1);
  const text = `\uFEFF${json.replaceAll("\n", "\r\n")}`;
  const utf16 = () => Buffer.from(text, "utf16le");
  const utf32 = () => Buffer.from(Uint32Array.from(text, (each) => each.codePointAt(0)).buffer);
  for (const bytes of [json, text, utf16(), utf16().swap16(), utf32(), utf32().swap32()]) {
    world.clear();
    writeFileSync(file, bytes);
    await world.load(file);
    assert.equal((await world.overlap({ x: 4 }))[0].b, 7);
  }
  const field = "commands[0].put_bodies.bodies[0].parts[0].circle.radios";
  await assert.rejects(world.load(Buffer.from(json.replace("radius", "radios"))), { field });
  await assert.rejects(world.load(Buffer.from(json.slice(0, -2))), { code: "INVALID" });
  await assert.rejects(world.load(Buffer.from(`// level 1\n${json}`)), { message: /begins with/ });
  const latin = Buffer.from(json.replace('"id"', '"label": "é", "id"'), "latin1");
  await assert.rejects(world.load(latin), { code: "INVALID", message: /line 7 is not UTF-8/ });
  await assert.rejects(world.load(new Uint8Array()), { message: /is empty/ });
  await assert.rejects(world.load(Uint8Array.of(0x78, 1)), { code: "INVALID" });
});

test("a saved world loads with its history", async (t) => {
  const { address } = await startServer(t);
  const [world, other] = [await open(t, address), await open(t, address)];
  const body = world.put(1, { shape: world.putShape(3, circle(5)), layer: "balls" });
  for (const x of [0, 10, 30]) {
    body.x = x;
    await world.step();
  }
  await other.load(await world.save({ history: true }));
  assert.deepEqual(await other.getBodies({ at: 1.5 }), await world.getBodies({ at: 1.5 }));
  assert.equal(other.bodies.get(1).x, 30);
  assert.equal((await other.step()).time, 3);
});

test("a reader follows the writer's frames, and cannot write", async (t) => {
  const { address } = await startServer(t);
  const writer = await open(t, address, { name: "live" });
  const reader = await open(t, address, { name: "live", readOnly: true });
  const seen = Promise.all([reader.awaitFrame(), reader.getBodies()]);
  writer.put(1, { shape: circle(1), x: 8 });
  await writer.step();
  assert.equal((await seen)[1][0].pose.x, 8);
  assert.throws(() => reader.remove(1), { code: "DENIED" });
  await assert.rejects(connect(address, { name: "live" }), { code: "CONFLICT" });
});

test("a bare session pipelines the protocol's own commands", async (t) => {
  const session = new Session((await startServer(t)).address);
  t.after(() => session.close());
  const times = Array.from({ length: 5000 }, (_, time) => time);
  const replies = await Promise.all(times.map((time) => session.run({ step: { time } })));
  assert.deepEqual(
    replies.map(([{ stepped }]) => stepped.time),
    times,
  );
  assert.equal((await session.run({ step: { time: 0 } }))[0].error.code, "CONFLICT");
});

test("TCP, ws:// and wss:// reach the server, with a token", async (t) => {
  const folder = temporaryFolder(t);
  const [key, cert, tokenFile] = ["key", "cert", "token"].map((name) => join(folder, name));
  const token = "a token for this test alone";
  writeFileSync(tokenFile, token);
  const [tcp, http] = [await freePort(), await freePort()];
  const listen = ["--listen", `127.0.0.1:${tcp}`, "--http", `127.0.0.1:${http}`];
  await startServer(t, ...listen, "--token-file", tokenFile);

  const request =
    "req -x509 -nodes -newkey ed25519 -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
  execFileSync("openssl", [...request.split(" "), "-keyout", key, "-out", cert], { stdio: "pipe" });
  const ca = readFileSync(cert);
  const front = tls.createServer({ key: readFileSync(key), cert: ca }, (client) => {
    const upstream = net.connect(http, "127.0.0.1");
    client.pipe(upstream).pipe(client);
    client.on("error", () => upstream.destroy());
    upstream.on("error", () => client.destroy());
  });
  await once(front.listen(0, "127.0.0.1"), "listening");
  t.after(() => front.close());
  const secure = `wss://127.0.0.1:${front.address().port}`;

  for (const [i, address] of [`127.0.0.1:${tcp}`, `ws://127.0.0.1:${http}`, secure].entries()) {
    for (const name of [undefined, `world-${i}`]) {
      const world = await open(t, address, { name, token, ca });
      const many = Array(50_000).fill(0);
      world.put(1, { shape: circle(1) });
      const hits = await world.raycasts({ startX: many, startY: many, endX: many, endY: many });
      assert.deepEqual([hits.body.length, hits.body.at(-1)], [50_000, 1]);
    }
    await assert.rejects(connect(address, { token: "wrong", ca }), { code: "DENIED" });
  }
  await assert.rejects(connect(secure, { token }), {
    code: "DISCONNECTED",
    message: /certificate/,
  });
  await assert.rejects(connect("localhost"), { code: "INVALID" });
});
