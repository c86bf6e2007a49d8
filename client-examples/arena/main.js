// Starts it all: collided unless one is named, the game, its web server and the bot.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { CollideError, connect, createSyncWorld } from "collide-client";

import { Game } from "./game.js";
import { TICK_MS } from "./public/rules.js";
import { admitGuests, createWebServer, startBot } from "./server.js";

const {
  HOST = "127.0.0.1",
  PORT = "8080",
  COLLIDE_SERVER,
  COLLIDE_TOKEN_FILE,
  ARENA_WORLD = "arena",
  ARENA_PYTHON = "python3",
  ARENA_BOT = "on",
} = process.env;

const RESTART_PAUSE_MS = 500;

/** @param {string} reason */
function quit(reason) {
  console.error(`arena: ${reason}`);
  return process.exit(1);
}

/** @param {string} what @returns {(error: Error) => never} */
const quitOver = (what) => (error) => quit(`${what}: ${error.message}`);

let isPlaying = false;

/** Keeps one running, and returns its address. */
function startCollided() {
  const folder = mkdtempSync(join(tmpdir(), "arena-"));
  const address = `unix:${folder}/socket`;
  const env = { COLLIDE_HTTP: "off", COLLIDE_LOG_LEVEL: "error", ...process.env };
  let collided = start();
  function start() {
    return spawn("collided", ["--listen", address], { env, stdio: "inherit" })
      .on("error", () => quit("put collided on PATH, or set COLLIDE_SERVER"))
      .on("exit", () => {
        if (!isPlaying) {
          quit("collided did not start");
        }
        console.error("collided has stopped; starting it again");
        setTimeout(() => (collided = start()), RESTART_PAUSE_MS);
      });
  }
  process.on("exit", () => {
    collided.kill();
    rmSync(folder, { recursive: true, force: true });
  });
  return address;
}

process.on("SIGINT", () => process.exit());
process.on("SIGTERM", () => process.exit());

// All that can fail comes before `connect`, which takes the world from any arena that has it.
const port = Number(PORT);
if (!Number.isInteger(port) || port < 0 || port > 65535) {
  quit(`PORT must be a number from 0 to 65535, not "${PORT}"`);
}
const token =
  COLLIDE_TOKEN_FILE &&
  (await readFile(COLLIDE_TOKEN_FILE, "utf8").catch(quitOver("COLLIDE_TOKEN_FILE"))).match(
    /\S(.*\S)?/,
  )?.[0];
await createSyncWorld().catch(() =>
  quit("browsers need the engine as WebAssembly, which this build lacks: `./run arena` makes it"),
);
const web = createWebServer();
await once(web.listen(port, HOST), "listening").catch(quitOver("HOST and PORT"));

const address = COLLIDE_SERVER || startCollided();
const options = { name: ARENA_WORLD, token, takeOver: true, wait: true };
const world = await connect(address, options).catch(quitOver(address));
world.on("reset", () => console.log("collide is back; older shots cannot be judged"));
isPlaying = true;

const game = new Game(world);
admitGuests(game, web);
// No other process can read a local world.
if (ARENA_BOT !== "off" && address !== "local:") {
  const bot = startBot(game, { python: ARENA_PYTHON, address, world: ARENA_WORLD });
  process.on("exit", () => bot.kill());
}
console.log(`Play at http://${HOST}:${Object(web.address()).port}/`);

// A tick that is late is not made up for: the game slows down rather than jumps.
for (let due = performance.now(); ; due = Math.max(due, performance.now())) {
  try {
    await game.tick();
  } catch (error) {
    if (!(error instanceof CollideError)) {
      throw error;
    }
    if (error.code === "CONFLICT") {
      quit(error.message); // another arena has taken the world over
    }
    console.error(`A tick was lost: ${error.message}`);
  }
  due += TICK_MS;
  await sleep(Math.max(due - performance.now(), 0));
}
