// Starts it all: collided unless one is named, the game, its web server and the bot.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { CollideError, connect } from "collide-client";

import { Game, TICKS_A_SECOND } from "./game.js";
import { createArenaServer, startBot } from "./server.js";

const {
  HOST = "127.0.0.1",
  PORT = "8080",
  COLLIDE_SERVER,
  COLLIDE_TOKEN_FILE,
  ARENA_WORLD = "arena",
  ARENA_PYTHON = "python3",
  ARENA_BOT = "on",
} = process.env;

/** @param {Error} error */
function quit(error) {
  console.error(`arena: ${error.message}`);
  return process.exit(1);
}

/** Returns its address. */
function startCollided() {
  const folder = mkdtempSync(join(tmpdir(), "arena-"));
  const address = `unix:${folder}/socket`;
  const collided = spawn("collided", ["--listen", address], {
    env: { COLLIDE_HTTP: "off", COLLIDE_LOG_LEVEL: "error", ...process.env },
    stdio: "inherit",
  });
  collided.on("error", () => quit(new Error("put collided on PATH, or set COLLIDE_SERVER")));
  process.on("exit", () => {
    collided.kill();
    rmSync(folder, { recursive: true, force: true });
  });
  return address;
}

process.on("SIGINT", () => process.exit());
process.on("SIGTERM", () => process.exit());

const address = COLLIDE_SERVER || startCollided();
const token = COLLIDE_TOKEN_FILE && readFileSync(COLLIDE_TOKEN_FILE, "utf8").trim();
const options = { name: ARENA_WORLD, token, takeOver: true, wait: true };
const world = await connect(address, options).catch(quit);
world.on("reset", () => console.log("collide is back; older shots cannot be judged"));

const game = new Game(world);
const { http, broadcast } = createArenaServer(game);
await once(http.listen(Number(PORT), HOST), "listening").catch(quit);
if (ARENA_BOT !== "off") {
  const bot = startBot(game, { python: ARENA_PYTHON, address, world: ARENA_WORLD });
  process.on("exit", () => bot.kill());
}
console.log(`Play at http://${HOST}:${Object(http.address()).port}/`);

// A tick that is late is not made up for: the game slows down rather than jumps.
for (let due = performance.now(); ; due = Math.max(due, performance.now())) {
  try {
    broadcast(await game.tick());
  } catch (error) {
    if (!(error instanceof CollideError)) {
      throw error;
    }
    if (error.code === "CONFLICT") {
      quit(error); // another arena has taken the world over
    }
    console.error(`A tick was lost: ${error.message}`);
  }
  due += 1000 / TICKS_A_SECOND;
  await sleep(Math.max(due - performance.now(), 0));
}
