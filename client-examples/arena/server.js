// Lets players in: browsers over WebSocket, and the bot over its standard output.
import { spawn } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { extname } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

import { WebSocketServer } from "ws";

import { TICKS_A_SECOND } from "./game.js";
import { BALL, HEIGHT, PICKUP, PLAYER, WALLS, WIDTH } from "./level.js";

/** @import { Game, Player } from "./game.js" */
/** @import { Snapshot, Welcome } from "./public/messages.js" */

const MOST_PLAYERS = 16;
const MOST_UNSENT_BYTES = 1 << 20;

const PUBLIC = new URL("public/", import.meta.url);
/** @type {Record<string, string>} */
const TYPES = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript" };

/** @param {unknown} value */
function numberOf(value) {
  return Number.isFinite(value) ? Math.max(-1e9, Math.min(Number(value), 1e9)) : 0;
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
function obey(player, text) {
  let message;
  try {
    message = JSON.parse(text) ?? {};
  } catch {
    return;
  }
  const { run, aim, shot, ball } = message;
  player.input = { run: pointOf(run), aim: pointOf(aim) };
  if (shot) {
    const time = shot.time === undefined ? undefined : numberOf(shot.time);
    player.trigger = { aim: player.input.aim, target: numberOf(shot.target), time };
  } else if (ball) {
    player.trigger = "ball";
  }
}

/** @param {Game} game */
export function createArenaServer(game) {
  const files = new Set(readdirSync(PUBLIC));
  const http = createServer((request, response) => {
    const file = request.url?.split("?")[0].slice(1) || "index.html";
    if (files.has(file)) {
      response.writeHead(200, { "content-type": `${TYPES[extname(file)]}; charset=utf-8` });
      response.end(readFileSync(new URL(file, PUBLIC)));
    } else {
      response.writeHead(404).end();
    }
  });

  let guests = 0;
  const sockets = new WebSocketServer({ server: http, maxPayload: 1024 });
  sockets.on("error", () => {}); // the HTTP server's own, which its caller hears of
  sockets.on("connection", (socket) => {
    socket.on("error", () => socket.terminate());
    if (game.players.size >= MOST_PLAYERS) {
      return socket.close(1013, "The arena is full");
    }
    const player = game.join(`guest ${++guests}`);
    socket.on("message", (data) => obey(player, String(data)));
    socket.on("close", () => game.leave(player));
    /** @type {Welcome} */
    const welcome = {
      you: player.body.id,
      ticksASecond: TICKS_A_SECOND,
      level: { width: WIDTH, height: HEIGHT, walls: WALLS },
      shapes: { player: PLAYER, ball: BALL, pickup: PICKUP },
    };
    socket.send(JSON.stringify(welcome));
  });

  /** @param {Snapshot} snapshot */
  function broadcast(snapshot) {
    const text = JSON.stringify(snapshot);
    for (const socket of sockets.clients) {
      if (socket.bufferedAmount > MOST_UNSENT_BYTES) {
        socket.terminate();
      } else {
        socket.send(text);
      }
    }
  }
  return { http, broadcast };
}

/**
 * The bot is told nothing but its id. It reads the rest from collide.
 * @param {Game} game
 * @param {{ python: string, address: string, world: string }} options
 */
export function startBot(game, { python, address, world }) {
  const player = game.join("bot");
  const script = fileURLToPath(new URL("bot.py", import.meta.url));
  const bot = spawn(python, [script, address, world, String(player.body.id)], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  createInterface(bot.stdout).on("line", (line) => obey(player, line));
  bot.on("error", (error) => console.error(`There is no bot: ${error.message}`));
  bot.on("close", () => game.leave(player));
  return bot;
}
