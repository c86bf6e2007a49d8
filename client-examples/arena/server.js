// Lets players in: browsers over WebSocket, and the bot over its standard output.
import { spawn } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { extname, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

import { WebSocketServer } from "ws";

import { LONGEST_INPUT_MS, MOST_UNANSWERED_INPUTS } from "./public/rules.js";

/** @import { Server } from "node:http" */
/** @import { Game, Player } from "./game.js" */

const MOST_PLAYERS = 16;
const MOST_UNSENT_BYTES = 1 << 20;

const PUBLIC = fileURLToPath(new URL("public/", import.meta.url));
/** @type {Record<string, string>} */
const TYPES = {
  ".html": "text/html; charset=utf-8",
  ".css": "text/css",
  ".js": "text/javascript",
  ".wasm": "application/wasm",
};

/** @param {unknown} value */
function numberOf(value, least = -1e9, most = 1e9) {
  return Number.isFinite(value) ? Math.max(least, Math.min(Number(value), most)) : 0;
}

/** @param {any} value */
function pointOf(value) {
  return { x: numberOf(value?.x), y: numberOf(value?.y) };
}

/**
 * Takes only numbers from a message, since anybody may have written it.
 * @param {Player} player
 * @param {string} text
 */
function receive(player, text) {
  let message;
  try {
    message = JSON.parse(text) ?? {};
  } catch {
    return;
  }
  const { number, run, ms, aim, shot, grenade } = message;
  const time = shot?.time === undefined ? undefined : numberOf(shot.time);
  if (player.inputs.length < MOST_UNANSWERED_INPUTS) {
    player.inputs.push({
      number: numberOf(number),
      run: pointOf(run),
      ms: numberOf(ms, 0, LONGEST_INPUT_MS),
      aim: pointOf(aim),
      shot: shot ? { target: numberOf(shot.target), time } : undefined,
      grenade: Boolean(grenade),
    });
  }
}

/** Serves the page, and the library with its engine beside it. */
export function createWebServer() {
  const { resolve } = createRequire(import.meta.url);
  const files = new Map(readdirSync(PUBLIC).map((name) => [name, join(PUBLIC, name)]))
    .set("collide.js", resolve("collide-client/browser"))
    .set("engine.wasm", resolve("collide-client/engine.wasm"));
  return createServer((request, response) => {
    const file = files.get(request.url?.split("?")[0].slice(1) || "index.html");
    if (file) {
      response.writeHead(200, { "content-type": TYPES[extname(file)] }).end(readFileSync(file));
    } else {
      response.writeHead(404).end();
    }
  });
}

/** @param {Game} game @param {Server} server */
export function admitGuests(game, server) {
  let guests = 0;
  new WebSocketServer({ server, maxPayload: 1024 }).on("connection", (socket) => {
    socket.on("error", () => socket.terminate());
    if (game.players.size >= MOST_PLAYERS) {
      return socket.close(1013, "The arena is full");
    }
    // Each update of the walls follows the one before, so a snapshot cannot be skipped.
    const player = game.join(`guest ${++guests}`, (snapshot) =>
      socket.bufferedAmount > MOST_UNSENT_BYTES
        ? socket.terminate()
        : socket.send(JSON.stringify(snapshot)),
    );
    socket.on("message", (data) => receive(player, String(data)));
    socket.on("close", () => game.leave(player));
  });
}

/**
 * The bot is told nothing but its id. It reads the rest from collide.
 * @param {Game} game
 * @param {{ python: string, address: string, world: string }} options
 */
export function startBot(game, { python, address, world }) {
  const player = game.join("bot");
  const script = fileURLToPath(new URL("bot.py", import.meta.url));
  const bot = spawn(python, [script, address, world, String(player.id)], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  createInterface(bot.stdout).on("line", (line) => receive(player, line));
  bot.on("error", (error) => console.error(`There is no bot: ${error.message}`));
  bot.on("close", () => game.leave(player));
  return bot;
}
