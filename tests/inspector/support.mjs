// Starts a real server, and a headless Chromium to look at it.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const ROOT = join(import.meta.dirname, "../..");
const BUILD = process.env.COLLIDE_BUILD ?? join(ROOT, "build");

const PATIENCE_MS = Number(process.env.COLLIDE_PATIENCE_MS ?? 30_000);

export function launchBrowser() {
  const { chromium } = createRequire(join(ROOT, ".ci/"))("playwright-core");
  const find = "command -v chromium || command -v chromium-browser";
  const executablePath = execFileSync("sh", ["-c", find], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu"] });
}

/** Runs the command-line tool, and returns what it printed. */
function collide(...words) {
  return execFileSync(join(BUILD, "bin/collide"), words, { encoding: "utf8" });
}

/** Waits until `probe` stops throwing. */
export async function eventually(probe) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await probe();
    } catch (error) {
      if (Date.now() > deadline) {
        throw error;
      }
      await sleep(30);
    }
  }
}

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

export class Server {
  /** `tokens` may have a "token" and a "read-token". */
  static async start(tokens = {}, flags = []) {
    const server = new Server();
    const address = `127.0.0.1:${await freePort()}`;
    server.folder = mkdtempSync(join(tmpdir(), "collide-"));
    server.url = `http://${address}/`;
    server.headers = tokens.token ? { Authorization: `Bearer ${tokens.token}` } : {};
    server.flags = ["--listen", `unix:${server.folder}/socket`, "--http", address, ...flags];
    for (const [name, token] of Object.entries(tokens)) {
      writeFileSync(join(server.folder, name), token);
      server.flags.push(`--${name}-file`, join(server.folder, name));
    }
    await server.restart();
    return server;
  }

  async restart() {
    this.process = spawn(join(BUILD, "bin/collided"), this.flags, { stdio: "ignore" });
    this.exited = once(this.process, "exit");
    await eventually(() => fetch(`${this.url}healthz`));
  }

  async halt() {
    this.process.kill();
    assert.deepEqual(await this.exited, [0, null]);
  }

  async stop() {
    await this.halt().finally(() => rmSync(this.folder, { recursive: true }));
  }

  /** A token for one world, signed by the server's own. */
  tokenFor(world, ...flags) {
    const command = ["token", "--token-file", join(this.folder, "token"), "--world", world];
    return collide(...command, ...flags).trim();
  }

  /** Plays a file into a world with `collide run`. */
  run(world, ...words) {
    return collide("run", "--server", `unix:${this.folder}/socket`, "--world", world, ...words);
  }

  /** Runs commands that must all succeed, as the world's writer. */
  async write(world, ...commands) {
    const request = { method: "POST", headers: this.headers, body: JSON.stringify({ commands }) };
    const { results, error } = await (await fetch(`${this.url}v1/worlds/${world}`, request)).json();
    assert.equal(error ?? results.find((result) => result.error), undefined);
    return results;
  }
}
