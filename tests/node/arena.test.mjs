// The arena as a process: how it starts, fails and recovers.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { createSyncWorld } from "../../client-examples/node/dist/index.js";
import { ARENA, failureOf, joinBare, startArena } from "./arena-support.mjs";
import { BIN, eventually, startServer, temporaryFolder } from "./support.mjs";

async function assertFails(t, settings, pattern, folder) {
  const { status, complaint } = await failureOf(t, settings, folder);
  assert.equal(status, 1);
  assert.match(complaint, pattern);
  assert.doesNotMatch(complaint, /^\s+at /m);
}

test("a bad setting gets one line that names it", async (t) => {
  const folder = temporaryFolder(t);
  for (const PORT of ["http", "65536", "-1", "80.5"]) {
    await assertFails(t, { PORT }, /^arena: PORT must be a number .*\n$/);
  }
  for (const COLLIDE_TOKEN_FILE of [join(folder, "missing"), folder]) {
    await assertFails(t, { COLLIDE_TOKEN_FILE }, /^arena: COLLIDE_TOKEN_FILE: .*\n$/);
  }
  await assertFails(t, { PATH: folder }, /^arena: put collided on PATH/);
  await assertFails(t, { COLLIDE_HTTP: "nowhere:at:all" }, /arena: collided did not start/);
});

test("with a library that lacks the engine, it says how to get one", async (t) => {
  const folder = temporaryFolder(t);
  const library = join(folder, "node_modules/collide-client");
  cpSync(ARENA, folder, { recursive: true, filter: (path) => !path.endsWith("node_modules") });
  mkdirSync(library, { recursive: true });
  for (const name of ["package.json", "dist"]) {
    cpSync(join(ARENA, "../node", name), join(library, name), { recursive: true });
  }
  symlinkSync(join(ARENA, "node_modules/ws"), join(folder, "node_modules/ws"));
  writeFileSync(join(library, "dist/engine.wasm"), "");
  await assertFails(t, {}, /^arena: .*WebAssembly.*`\.\/run arena`/, folder);
});

test("a second arena on a busy port leaves the first one its world", async (t) => {
  const token = join(temporaryFolder(t), "token");
  writeFileSync(token, "a-token-for-the-arena\n");
  const server = await startServer(t, "--token-file", token);
  const settings = { COLLIDE_SERVER: server.address, COLLIDE_TOKEN_FILE: token };
  const { url, port } = await startArena(t, settings);
  const player = await joinBare(t, url);
  await assertFails(t, { ...settings, PORT: port }, /^arena: HOST and PORT: .*EADDRINUSE/);
  const { time } = await player.until(() => true);
  await player.until((snapshot) => snapshot.time > time + 10);
});

test("it restarts the collided that it started, and the match goes on", async (t) => {
  const { url, pid } = await startArena(t);
  const player = await joinBare(t, url);
  const thrower = await joinBare(t, url);
  thrower.send({ aim: { x: 110, y: -100 }, grenade: true });
  await player.until(({ craters }) => craters > 0);
  const wallsOf = async ({ told }) => {
    const copy = await createSyncWorld();
    told.forEach(({ walls }) => copy.apply(Buffer.from(walls, "base64")));
    return [...copy.getBodies()];
  };
  const carved = await wallsOf(player);
  const child = () => Number(readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8"));
  for (let round = 1; round <= 2; round++) {
    const before = child();
    assert.ok(before > 0);
    process.kill(before, "SIGKILL");
    await player.until(() => child() > 0 && child() !== before);
    player.send({ number: round, run: { x: 1 }, ms: 100 });
    await player.until(({ me }) => me.x === player.me.x + 18 * round);
    assert.deepEqual(await wallsOf(player), carved);
  }
});

test("nonsense does nothing, in an arena with no server at all", async (t) => {
  const { url } = await startArena(t, { COLLIDE_SERVER: "local:", ARENA_BOT: "on" });
  const player = await joinBare(t, url);
  for (const nonsense of [
    "{",
    "null",
    '{"run":{"x":1},"ms":-50}',
    '{"run":{"x":"a"},"ms":9,"shot":{"target":-4.5,"time":1e99}}',
  ]) {
    player.socket.send(nonsense);
  }
  const { me } = await player.until(({ reports }) => reports[0]?.verdict === "TOO_OLD");
  assert.deepEqual(me, player.me);
});

test("the bot hunts a player, and both outlast collide's restart", async (t) => {
  const server = await startServer(t);
  const { url } = await startArena(t, { COLLIDE_SERVER: server.address, ARENA_BOT: "on" });
  const player = await joinBare(t, url);
  const isHit = ({ reports }) => reports.some(({ verdict }) => verdict === "HIT");
  await player.until((snapshot) => isHit(snapshot) && snapshot.me?.health < 100);
  await server.kill();
  await server.start();
  const { time } = await player.until(() => true);
  await player.until((snapshot) => snapshot.time > time + 30 && isHit(snapshot));
});

test("a recorded shot is found by the tag that its report gives", async (t) => {
  const folder = temporaryFolder(t);
  const player = await joinBare(t, (await startArena(t, { COLLIDE_RECORD: folder })).url);
  player.send({ aim: { x: 1, y: 0 }, shot: { target: 0 } });
  const [{ shooter, tick }] = (await player.until(({ reports }) => reports.length > 0)).reports;
  const replay = (...flags) => {
    const files = readdirSync(folder).map((name) => join(folder, name));
    return String(spawnSync(join(BIN, "collide"), ["replay", ...files, ...flags]).stdout);
  };
  const found = JSON.parse(await eventually(() => replay("--json", "--tag", `${shooter}-${tick}`)));
  assert.deepEqual([found.number, found.shooter, found.time], [1, shooter, tick - 1]);
  assert.match(replay("--verify"), /1 shot judged again, no differences/);
});
