// Plays the arena in a real browser. With $SCREENSHOTS set to a folder, it leaves pictures there.
import assert from "node:assert/strict";
import { execSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";

import { BIN, eventually, ROOT, startServer } from "./support.mjs";

const { chromium } = createRequire(join(ROOT, ".ci/"))("playwright-core");
const WebSocket = createRequire(join(ROOT, "client-examples/arena/"))("ws");

async function startArena(t, settings) {
  const PATH = BIN + delimiter + process.env.PATH;
  const PYTHONPATH = join(BIN, "../python");
  const arena = spawn("node", [join(ROOT, "client-examples/arena/main.js")], {
    env: {
      ...process.env,
      PATH,
      PYTHONPATH,
      PORT: "0",
      COLLIDE_SERVER: "",
      ARENA_BOT: "off",
      ...settings,
    },
    stdio: ["ignore", "pipe", "inherit"],
  });
  t.after(() => arena.kill() && once(arena, "exit"));
  const [line] = await once(createInterface(arena.stdout), "line");
  return line.match(/http:\S+/)[0];
}

/** A player with no browser. `until` gives the first snapshot from now on that satisfies it. */
async function joinBare(t, url) {
  const socket = new WebSocket(url.replace("http", "ws"));
  t.after(() => socket.terminate());
  const messages = [];
  socket.on("message", (data) => messages.push(JSON.parse(data)));
  const { you } = await eventually(() => messages.shift(), "the welcome");
  const until = (holds) => eventually(() => messages.splice(0).find(holds), holds);
  const me = ({ players }) => players.find(({ id }) => id === you);
  return { you, me, until, socket, send: (message) => socket.send(JSON.stringify(message)) };
}

/** In the page: clicks on the dummy, in the very frame that shows it above the player. */
async function shootTheDummy() {
  const { shown } = await import("/client.js");
  const nextFrame = () => new Promise(requestAnimationFrame);
  const dummy = () => shown.view.players.find(({ name }) => name === "dummy");
  while (Math.abs(dummy().x - 560) > 90) {
    await nextFrame();
  }
  const canvas = document.querySelector("canvas");
  const box = canvas.getBoundingClientRect();
  const scale = box.width / shown.welcome.level.width;
  const [clientX, clientY] = [box.left + dummy().x * scale, box.top + dummy().y * scale];
  const [last, aimedAt, seenAt] = [shown.reports.at(-1), dummy(), shown.view.time];
  canvas.dispatchEvent(new PointerEvent("pointerdown", { clientX, clientY }));
  while (shown.reports.at(-1) === last) {
    await nextFrame();
  }
  const report = shown.reports.at(-1);
  return { ...report, aimedAt, age: report.tick - 1 - seenAt };
}

test("a browser runs into a wall, and under lag hits only with the rewind", async (t) => {
  const url = await startArena(t);
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? String(execSync("command -v chromium")).trim(),
    args: ["--disable-gpu", "--disable-background-networking", "--disable-component-update"],
  });
  t.after(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1420, height: 680 } });
  page.setDefaultTimeout(120_000);
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));
  await page.goto(url);
  const seen = () =>
    page.evaluate(async () => {
      const { view, welcome } = (await import("/client.js")).shown;
      return view && { time: view.time, ...view.players.find(({ id }) => id === welcome.you) };
    });
  const ticksPass = async (ticks) => {
    const { time } = await seen();
    await eventually(async () => (await seen()).time > time + ticks, "ticks to pass");
  };
  await eventually(async () => (await seen())?.y === 220, "the player to appear");

  // The cup's floor is at y = 290, and the feet are 21 below the position.
  await page.keyboard.down("KeyS");
  await eventually(async () => (await seen()).y > 268, "the player to reach the wall");
  await ticksPass(10);
  assert.ok(Math.abs((await seen()).y - 269) < 1e-6);
  await page.keyboard.up("KeyS");

  // A machine that stalls makes the lag other than was asked for; such a shot says nothing.
  async function shootWithLag(picture) {
    for (let attempt = 0; attempt < 20; attempt++) {
      await ticksPass(15);
      const report = await page.evaluate(shootTheDummy);
      if (process.env.SCREENSHOTS) {
        await page.screenshot({ path: join(process.env.SCREENSHOTS, picture) });
      }
      if (report.age >= 4.5 && report.age < 28) {
        return report;
      }
    }
    assert.fail("no shot had between 150 ms and a second of lag");
  }
  await page.getByRole("slider").fill("150");
  const rewound = await shootWithLag("rewound.png");
  assert.equal(rewound.verdict, "HIT");
  assert.ok(Math.abs(rewound.targetWas.x - rewound.aimedAt.x) < 1e-6);
  assert.match(await page.locator("#shots li").first().innerText(), /HIT body\s+rewound \d+ ms/);

  await page.getByRole("switch").uncheck();
  const present = await shootWithLag("not-rewound.png");
  assert.equal(present.verdict, "MISS");
  assert.ok(Math.abs(present.targetWas.x - present.aimedAt.x) > 30);
  assert.deepEqual(errors, []);
});

test("a ball bounces and hurts, the pickup heals, and nonsense does nothing", async (t) => {
  const url = await startArena(t);
  const [thrower, victim] = [await joinBare(t, url), await joinBare(t, url)];
  for (const nonsense of ["{", "null", '{"run":{"x":"a"},"shot":{"target":-4.5,"time":1e99}}']) {
    thrower.socket.send(nonsense);
  }
  await thrower.until(({ reports }) => reports[0]?.verdict === "TOO_OLD");

  // The victim runs along the bottom wall. A ball is thrown down at it, from the next spawn.
  const third = await joinBare(t, url);
  victim.send({ run: { x: 0, y: 1 } });
  await victim.until((snapshot) => victim.me(snapshot).y > 606);
  victim.send({ run: { x: 1, y: 0 } });
  await victim.until((snapshot) => victim.me(snapshot).x > 1096);
  third.send({ aim: { x: 1097, y: 640 }, ball: true });
  await victim.until((snapshot) => victim.me(snapshot).health === 65);

  thrower.send({ aim: { x: 560, y: 600 }, ball: true });
  await thrower.until(({ balls }) => balls[0]?.y < 200);

  // Along the wall and up to the pickup, in steps that a slow machine cannot overshoot for good.
  await victim.until((snapshot) => {
    const { x, y, health } = victim.me(snapshot);
    victim.send({ run: { x: 560 - x, y: Math.abs(560 - x) < 90 ? 500 - y : 0 } });
    return health === 100 && !snapshot.pickup;
  });
});

test("the bot hunts a player, and both outlast collide's restart", async (t) => {
  const server = await startServer(t);
  const player = await joinBare(
    t,
    await startArena(t, { COLLIDE_SERVER: server.address, ARENA_BOT: "on" }),
  );
  const isHit = ({ reports }) => reports.some(({ verdict }) => verdict === "HIT");
  await player.until(isHit);
  await server.kill();
  await server.start();
  const { time } = await player.until(() => true);
  await player.until((snapshot) => snapshot.time > time + 30 && isHit(snapshot));
});
