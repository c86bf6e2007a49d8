// Real servers for the tests, and a tap on the wire to them.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import net from "node:net";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../../", import.meta.url));
export const BIN = join(process.env.COLLIDE_BUILD ?? join(ROOT, "build"), "bin");

export function temporaryFolder(t) {
  const folder = mkdtempSync(join(tmpdir(), "collide-"));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** The first truthy value that `probe` gives. */
export async function eventually(probe, what) {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await sleep(10)) {
    const value = await probe();
    if (value) {
      return value;
    }
  }
  throw new Error(`gave up waiting for ${what}`);
}

export async function freePort() {
  const probe = net.createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await new Promise((resolve) => probe.close(resolve));
  return port;
}

async function accepts(path) {
  const socket = net.connect(path);
  const accepted = await once(socket, "connect").catch(() => false);
  socket.destroy();
  return accepted;
}

/** collided on a private Unix socket, until the test ends. */
export async function startServer(t, ...flags) {
  const path = join(temporaryFolder(t), "socket");
  const quiet = ["--log-level", "error", ...(flags.includes("--http") ? [] : ["--http", "off"])];
  let child;
  const server = {
    path,
    address: `unix:${path}`,
    async start() {
      const options = { stdio: ["ignore", "ignore", "inherit"] };
      child = spawn(
        join(BIN, "collided"),
        ["--listen", server.address, ...quiet, ...flags],
        options,
      );
      await eventually(() => accepts(path), "the server to listen");
    },
    async kill() {
      if (child.kill("SIGKILL")) {
        await once(child, "exit");
      }
    },
  };
  t.after(server.kill);
  await server.start();
  return server;
}

/** Stands between a client and a server. It keeps what the client writes. */
export async function startTap(t, server) {
  const path = join(temporaryFolder(t), "tap");
  const tap = { address: `unix:${path}`, sent: [] };
  const sockets = [];
  const listener = net.createServer((client) => {
    const upstream = net.connect(server.path);
    sockets.push(client, upstream);
    client.on("data", (bytes) => tap.sent.push(bytes) && upstream.write(bytes));
    upstream.pipe(client);
    upstream.on("close", () => client.destroy());
    [client, upstream].forEach((socket) => socket.on("error", () => {}));
  });
  await once(listener.listen(path), "listening");
  t.after(() => {
    listener.close();
    sockets.forEach((socket) => socket.destroy());
  });
  return tap;
}

const MEDIA_TYPES = { "": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };

/** A web site of a folder and some more `pages`. It keeps what it has `served`, and was `posted`. */
export async function serveFiles(folder, pages) {
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, site.url);
    if (request.method === "POST") {
      site.posted = await buffer(request);
      return response.end();
    }
    const body = pages[pathname] ?? (await readFile(join(folder, pathname)).catch(() => {}));
    if (body === undefined) {
      return response.writeHead(404).end();
    }
    site.served.set(pathname, body);
    response.writeHead(200, { "content-type": MEDIA_TYPES[extname(pathname)] }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  const site = { url, served: new Map(), close: () => server.close().closeAllConnections() };
  return site;
}
