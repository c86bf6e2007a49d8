// Plays the arena in a real browser. With $SCREENSHOTS set to a folder, it leaves pictures there.
// $ARENA_SECONDS lengthens the run along walls and craters.
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";

import { PLAYER, putPlayer, WALLS } from "../../client-examples/arena/public/rules.js";
import { LOOK } from "../../client-examples/arena/secrets.js";
import { createSyncWorld } from "../../client-examples/node/dist/index.js";
import { joinBare, startArena } from "./arena-support.mjs";
import { eventually, ROOT, startServer } from "./support.mjs";

const { chromium } = createRequire(join(ROOT, ".ci/"))("playwright-core");

const SECONDS = Number(process.env.ARENA_SECONDS ?? 12);
const CRATERS = [
  [165, 385],
  [235, 365],
  [315, 385],
];

async function openPage(t) {
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? String(execSync("command -v chromium")).trim(),
    args: ["--disable-gpu", "--disable-background-networking", "--disable-component-update"],
  });
  t.after(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1420, height: 680 } });
  page.setDefaultTimeout(120_000);
  return page;
}

/** `told` has every message that reaches the page, as the browser's network layer reports it. */
async function joinInBrowser(t, url) {
  const page = await openPage(t);
  const [errors, told] = [[], []];
  page.on("pageerror", (error) => errors.push(error));
  page.on("websocket", (socket) =>
    socket.on("framereceived", ({ payload }) => told.push(JSON.parse(payload))),
  );
  await page.goto(url);
  const view = () => page.evaluate(async () => (await import("/client.js")).view);
  const until = (holds) => eventually(() => view().then((v) => v && holds(v) && v), holds);
  const ticksPass = async (ticks) => {
    const { time } = await view();
    await until((later) => later.time > time + ticks);
  };
  const picture = (name) =>
    process.env.SCREENSHOTS && page.screenshot({ path: join(process.env.SCREENSHOTS, name) });
  await until(({ me }) => me);
  return { page, errors, told, until, ticksPass, picture };
}

async function pointAt(page, x, y) {
  const box = await page.locator("canvas").boundingBox();
  await page.mouse.move(box.x + (x * box.width) / 1120, box.y + (y * box.width) / 1120);
}

/** In the page: `steer` holds the keys for the angle that `choose` gives, until it gives none. */
async function installPilot() {
  const client = await import("/client.js");
  const nextFrame = () => new Promise(requestAnimationFrame);
  const press = (code, isDown) =>
    dispatchEvent(new KeyboardEvent(isDown ? "keydown" : "keyup", { code }));
  function hold(angle) {
    ["KeyD", "KeyS", "KeyA", "KeyW"].forEach((code, quarter) =>
      press(code, Math.cos(angle - (quarter * Math.PI) / 2) > 0.38),
    );
  }
  // Time is counted as the game counts it, so a slow machine runs as far as a quick one.
  async function steer(choose) {
    for (let [ms, last] = [0, await nextFrame()]; ;) {
      const angle = choose(client.view.me, ms);
      hold(angle);
      if (angle === undefined) {
        return;
      }
      const now = await nextFrame();
      [ms, last] = [ms + Math.min(now - last, 100), now];
    }
  }
  globalThis.pilot = {
    async run(...legs) {
      for (const [degrees, length] of legs) {
        await steer((_, ms) => (ms < length ? (degrees * Math.PI) / 180 : undefined));
      }
    },
    goTo: (x, y) =>
      steer((me) =>
        Math.hypot(x - me.x, y - me.y) > 20 ? Math.atan2(y - me.y, x - me.x) : undefined,
      ),
    /** How far the player on the screen has gone, one frame after a key. */
    async tap(code) {
      await nextFrame();
      const { x } = client.view.me;
      press(code, true);
      await nextFrame();
      press(code, false);
      return client.view.me.x - x;
    },
  };
}

/** Judges a page's messages in a copy of its own, and counts what the match had in it. */
async function audit(told, others) {
  const [copy, uncarved] = [await createSyncWorld(), await createSyncWorld()];
  const counts = { alongWalls: 0, alongCraters: 0, listed: 0, hidden: 0, hiddenShots: 0 };
  const truths = others.map((other) => new Map(other.told.map((s) => [s.time, s])));
  uncarved.apply(Buffer.from(told[0].walls, "base64"));
  for (const [i, snapshot] of told.entries()) {
    const { time, you, me, enemies, reports, scores, walls, ...rest } = snapshot;
    copy.apply(Buffer.from(walls, "base64"));
    assert.ok(copy.getBodies().every(({ layer }) => layer === "walls"));
    const { answered, craters, grenades, blasts, pickup, ...unknown } = rest;
    assert.deepEqual(unknown, {});
    assert.ok(scores.every((score) => String(Object.keys(score)) === "id,name,score"));
    assert.ok([answered, craters].every(Number.isInteger));

    // The others' own messages say where they were. One who has just spawned is not in the frame.
    const present = truths.filter((truth) => truth.get(time - 1)?.me && truth.get(time)?.me);
    const theirs = present.map((truth) => truth.get(time));
    [me, ...enemies, ...theirs.map((their) => their.me)].forEach((p) => putPlayer(copy, p));
    const things = [...grenades, ...blasts].map(({ x, y }) => ({ x, y, radius: 5 }));
    const ids = [...things, ...(pickup ? [{ ...pickup, radius: 16 }] : [])].map(
      ({ x, y, radius }, j) =>
        copy.put(1e6 + j, { x, y, shape: { circle: { radius } }, layer: "grenades" }).id,
    );
    const listed = [...copy.look({ ...LOOK, bodies: [you] }).target];
    const named = [...enemies.map(({ id }) => id), ...ids];
    assert.deepEqual(named.sort(), i === 0 ? [] : listed.sort(), `at ${time}`);
    assert.ok(reports.every(({ shooter }) => shooter === you || listed.includes(shooter)));
    for (const their of theirs) {
      const isListed = listed.includes(their.you);
      counts[isListed ? "listed" : "hidden"]++;
      counts.hiddenShots += !isListed && their.reports.some((r) => r.shooter === their.you);
    }

    const [wall] = copy.nearest({ shape: PLAYER, x: me.x, y: me.y }, { filter: WALLS });
    const gone = i && Math.hypot(me.x - told[i - 1].me.x, me.y - told[i - 1].me.y);
    if (wall.distance < 0.01) {
      const [{ depth = 0 } = {}] = uncarved.overlap({ shape: PLAYER, x: me.x, y: me.y });
      counts[depth > 3 ? "alongCraters" : "alongWalls"] += gone;
    }
  }
  return counts;
}

test("under lag, a run along walls and craters is predicted exactly, in fog", async (t) => {
  const { url } = await startArena(t);
  const { page, errors, told, until, picture } = await joinInBrowser(t, url);
  const [near, far] = [await joinBare(t, url), await joinBare(t, url)];
  await page.getByRole("slider").fill("150");
  await page.evaluate(installPilot);
  const pilot = (name, ...given) =>
    page.evaluate(([name, given]) => globalThis.pilot[name](...given), [name, given]);

  for (let i = 0; i < 5; i++) {
    assert.ok((await pilot("tap", "KeyD")) > 0);
    assert.ok((await pilot("tap", "KeyA")) < 0);
  }

  // The cup's floor is at y = 290, and the feet are 21 below the position.
  await pilot("run", [135, 1000]);
  await until(({ me }) => Math.abs(me.y - 269) < 1e-6);
  await pilot("goTo", 500, 190);
  await pilot("goTo", 400, 200);
  await pilot("goTo", 250, 215);

  // A crater that opened at its feet would be a true error, so it makes them from afar.
  for (const [x, y] of CRATERS) {
    const { craters } = await until(() => true);
    await pointAt(page, x, y);
    await page.mouse.down({ button: "right" });
    await page.mouse.up({ button: "right" });
    await until((view) => view.craters > craters);
  }
  await picture("crater.png");

  // Meanwhile the others shoot at the border, and one carves the other rock.
  const carve = { aim: { x: -110, y: -100 }, grenade: true };
  const noise = setInterval(() => {
    near.send({ aim: { x: -1 }, shot: {} });
    far.send(far.told.at(-1).craters < 4 ? carve : { aim: { x: 1 }, shot: {} });
  }, 700);
  t.after(() => clearInterval(noise));
  for (const end = Date.now() + SECONDS * 1000; Date.now() < end;) {
    // Down into each crater, up both of its sides, and out.
    for (const [x] of CRATERS) {
      await pilot("goTo", x, 310);
      await pilot("run", [90, 500], [180, 200], [0, 350], [180, 150], [270, 400]);
    }
    await picture("lap.png");
    // Along both arms of the corner above them.
    await pilot("goTo", 220, 215);
    await pilot("run", [225, 900], [135, 500], [45, 400]);
  }

  const error = await eventually(
    () =>
      page.evaluate(async () => {
        const { unanswered, error } = (await import("/client.js")).prediction;
        return unanswered.length === 0 && error;
      }),
    "the last input's answer",
  );
  const counts = await audit([...told], [near, far]);
  t.diagnostic(JSON.stringify({ snapshots: told.length, ...error, ...counts }));
  assert.equal(error.worst, 0);
  assert.ok(error.checked > 30);
  assert.equal(await page.locator("#worst").innerText(), "0 px");
  assert.ok(counts.alongWalls > 60 && counts.alongCraters > 60, "pixels run in contact");
  assert.ok(counts.listed > 0 && counts.hidden > 0 && counts.hiddenShots > 0);
  assert.deepEqual(errors, []);
});

/** In the page: clicks on the dummy, in the very frame that shows it above the player. */
async function shootTheDummy() {
  const client = await import("/client.js");
  const nextFrame = () => new Promise(requestAnimationFrame);
  const dummy = () => client.view.enemies.find(({ name }) => name === "dummy");
  while (!(Math.abs(dummy()?.x - 560) < 90)) {
    await nextFrame();
  }
  const canvas = document.querySelector("canvas");
  const box = canvas.getBoundingClientRect();
  const [aimedAt, seenAt, scale] = [dummy(), client.view.time, box.width / 1120];
  const [clientX, clientY] = [box.left + aimedAt.x * scale, box.top + aimedAt.y * scale];
  const isNew = ({ tick }) => tick > seenAt;
  canvas.dispatchEvent(new MouseEvent("mousedown", { clientX, clientY }));
  while (!client.view.reports.some(isNew) && client.view.time < seenAt + 60) {
    await nextFrame();
  }
  const report = client.view.reports.find(isNew);
  return { ...report, aimedAt, age: report?.tick - 1 - seenAt };
}

test("under lag, a shot hits only with the rewind", async (t) => {
  const { url } = await startArena(t);
  const { page, errors, ticksPass, picture } = await joinInBrowser(t, url);

  // A machine that stalls makes the lag other than was asked for; such a shot says nothing.
  async function shootWithLag(name) {
    for (let attempt = 0; attempt < 20; attempt++) {
      await ticksPass(15);
      const report = await page.evaluate(shootTheDummy);
      await picture(name);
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
  assert.ok(Math.abs(present.targetWas.x - present.aimedAt.x) > 20);
  assert.deepEqual(errors, []);
});

test("the right button throws while the left is held, and a death shows", async (t) => {
  const { url } = await startArena(t);
  const { page, told, ticksPass, picture } = await joinInBrowser(t, url);
  // It shows for under a second, which a slow machine's polling could miss.
  await page.locator("#death").evaluate((sign) => {
    const note = () => (globalThis.signOfDeath ||= sign.matches(".shown") && sign.textContent);
    new MutationObserver(note).observe(sign, { attributes: true, childList: true });
  });
  await pointAt(page, 560, 222);
  await page.mouse.down({ button: "left" });
  for (let blasts = 1; blasts <= 2; blasts++) {
    await ticksPass(15);
    await page.mouse.down({ button: "right" });
    await page.mouse.up({ button: "right" });
    await eventually(() => told.flatMap((s) => s.blasts).length === blasts, "a blast");
  }
  const sign = await eventually(() => page.evaluate("globalThis.signOfDeath"), "a sign of death");
  await picture("death.png");
  assert.equal(sign, "Killed by your own grenade");
  await page.locator("#death:not(.shown)").waitFor({ state: "attached" });
});

test("the page says when a server is down, and plays on when it is back", async (t) => {
  const server = await startServer(t);
  const settings = { COLLIDE_SERVER: server.address };
  const arena = await startArena(t, settings);
  const { page, errors, picture } = await joinInBrowser(t, arena.url);
  const says = (text) => page.getByText(text).waitFor();
  const plays = () => page.locator("#status").waitFor({ state: "hidden" });

  await server.kill();
  await says("Waiting for the server");
  await picture("waiting.png");
  await server.start();
  await plays();
  assert.deepEqual(errors, []);

  await arena.stop();
  await says("The server is down");
  await startArena(t, { ...settings, PORT: arena.port });
  await plays();

  await page.route("**/engine.wasm", (route) => route.fulfill({ status: 404 }));
  await page.reload();
  await says("needs collide's engine as WebAssembly");
});
