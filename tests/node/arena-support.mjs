// The arena as a process, and players for it that have no browser.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";

import { BIN, eventually, ROOT } from "./support.mjs";

export const ARENA = join(ROOT, "client-examples/arena/");
const WebSocket = createRequire(ARENA)("ws");

function spawnArena(t, settings, stderr, folder = ARENA) {
  const arena = spawn(process.execPath, [join(folder, "main.js")], {
    env: {
      ...process.env,
      PATH: BIN + delimiter + process.env.PATH,
      PYTHONPATH: join(BIN, "../python"),
      PORT: "0",
      COLLIDE_SERVER: "",
      ARENA_BOT: "off",
      ...settings,
    },
    stdio: ["ignore", "pipe", stderr],
  });
  const stop = () => arena.kill() && once(arena, "exit");
  t.after(stop);
  return { arena, stop };
}

export async function startArena(t, settings) {
  const { arena, stop } = spawnArena(t, settings, "inherit");
  const [line] = await once(createInterface(arena.stdout), "line");
  const url = line.match(/http:\S+/)[0];
  return { url, port: new URL(url).port, pid: arena.pid, stop };
}

/** The status and the complaint of an arena that does not start. */
export async function failureOf(t, settings, folder) {
  const { arena } = spawnArena(t, settings, "pipe", folder);
  const [[status], complaint] = await Promise.all([once(arena, "exit"), text(arena.stderr)]);
  return { status, complaint };
}

/** `until` gives the first snapshot from now on that satisfies it. `told` has them all. */
export async function joinBare(t, url) {
  const socket = new WebSocket(url.replace("http", "ws"));
  t.after(() => socket.terminate());
  const told = [];
  socket.on("error", () => {});
  socket.on("message", (data) => told.push(JSON.parse(data)));
  function until(holds) {
    const from = told.length;
    return eventually(() => told.slice(from).find(holds), holds);
  }
  const { me } = await until((snapshot) => snapshot.me);
  return { me, told, until, socket, send: (input) => socket.send(JSON.stringify(input)) };
}
