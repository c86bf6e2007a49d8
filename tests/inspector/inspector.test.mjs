// The inspector, used as a person would use it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";

import { eventually, launchBrowser, Server } from "./support.mjs";

const browser = await launchBrowser();
after(() => browser.close());

const STEP = { step: {} };
const moveHero = (x) => ({ set_poses: { ids: [2], x: [x] } });
const put = (...bodies) => ({ put_bodies: { bodies } });
const HERO_PARTS = [
  { name: "head", circle: { y: -30, radius: 12 } },
  { name: "body", rect: { x: -12, y: -18, width: 24, height: 48 } },
];
const LEVEL = [
  { put_shapes: { shapes: [{ id: 1, parts: HERO_PARTS }] } },
  put(
    {
      id: 1,
      layer: "ground",
      fixed: true,
      parts: [{ mask: { cell_width: 100, cell_height: 100, text: { rows: ["#...", "####"] } } }],
    },
    { id: 2, layer: "players", label: "hero", shape: 1, pose: { x: 300, y: 60 } },
    {
      id: 3,
      layer: "crates",
      label: "crate",
      parts: [{ rect: { x: 180, y: 50, width: 30, height: 55 } }],
    },
  ),
  STEP,
];

/** A page on a server of its own. The test fails if the page throws, or asks another host. */
async function open(t, { commands = LEVEL, tokens } = {}) {
  const server = await Server.start(tokens);
  const page = await browser.newPage({ viewport: { width: 1000, height: 600 } });
  const faults = [];
  t.after(async () => {
    await page.close();
    await server.stop();
    assert.deepEqual(faults, []);
  });
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(dialog.message()));
  page.on("request", (request) => request.url().includes(server.url) || faults.push(request.url()));
  if (commands.length > 0) {
    await server.write("match", ...commands);
  }
  await page.goto(server.url);
  return { server, page };
}

function shows(page, selector, pattern) {
  return eventually(async () => assert.match(await page.innerText(selector), pattern));
}

/** The place in the window of a point of the world, found from the cursor's read-out. */
async function locate(page, x, y) {
  const read = async (at) => {
    await page.mouse.move(at, at);
    return (await page.innerText("#cursor")).split(",").map(Number);
  };
  const [near, far] = [await read(100), await read(500)];
  return [x, y].map((value, n) => 100 + (400 * (value - near[n])) / (far[n] - near[n]));
}

async function click(page, x, y) {
  await page.mouse.click(...(await locate(page, x, y)));
}

async function drag(page, from, to) {
  const [start, end] = [await locate(page, ...from), await locate(page, ...to)];
  await page.mouse.move(...start);
  await page.mouse.down();
  await page.mouse.move(...end, { steps: 3 });
  await page.mouse.up();
}

/** Waits until the stage has, or has not, more than its background at a point of the world. */
async function paints(page, x, y, wanted = true) {
  const read = ([left, top]) => {
    const stage = document.getElementById("stage");
    return stage.getContext("2d").getImageData(left, top - stage.getBoundingClientRect().top, 1, 1)
      .data[2];
  };
  await eventually(async () =>
    assert.equal((await page.evaluate(read, await locate(page, x, y))) > 55, wanted),
  );
}

test("an empty server shows an example, which makes a world that then appears", async (t) => {
  const { server, page } = await open(t, { commands: [] });
  await shows(page, "#curtain", /No named worlds/);
  const [, url, body] = (await page.innerText("#example")).match(/^curl (\S+) -d '(.*)'$/s);
  await fetch(url, { method: "POST", body });
  await shows(page, "#summary", /2 bodies/);
  await shows(page, "#contact-count", /^1$/);

  await server.write("unstepped", ...LEVEL.slice(0, -1));
  await page.selectOption("#world", "unstepped");
  await shows(page, "#curtain", /no frame yet/);
  await server.write("unstepped", STEP);
  await shows(page, "#layers", /players/);
  await server.write("unstepped", STEP, { clear: {} });
  await shows(page, "#curtain", /no frame yet/);
  await server.write("unstepped", ...LEVEL);
  await page.locator("#curtain").waitFor({ state: "hidden" });
});

test("a smooth mask shows the outline that queries meet, and its edits", async (t) => {
  const rows = Array.from({ length: 20 }, (_, j) => "#".repeat(j + 1));
  const mask = { cell_width: 20, cell_height: 20, smooth: true, text: { rows } };
  const commands = [put({ id: 1, parts: [{ mask }] }), STEP];
  const { server, page } = await open(t, { commands });
  // Either side of the slope: in an empty cell, and in a solid one.
  await paints(page, 222, 218);
  await paints(page, 238, 222, false);
  await click(page, 110, 310);
  await shows(page, "#details", /smooth mask 20 × 20/);
  const brush = { parts: [{ circle: { radius: 50 } }], pose: { x: 110, y: 310 } };
  await server.write("match", { edit_mask: { body: 1, brush } }, STEP);
  await paints(page, 110, 310, false);
});

test("it follows a world's poses and shapes, and shows the body that is clicked", async (t) => {
  const { server, page } = await open(t);
  await shows(page, "#time", /time 0/);
  await paints(page, 50, 50);
  await paints(page, 150, 50, false);
  await click(page, 300, 70);
  await shows(page, "#details", /hero.*players.*300, 60.*head: circle, r 12/s);

  await server.write("match", moveHero(140), STEP);
  await shows(page, "#details", /140, 60/);
  await paints(page, 140, 70);
  await paints(page, 300, 70, false);

  await server.write(
    "match",
    { put_shapes: { shapes: [{ id: 1, parts: [{ circle: { radius: 7 } }] }] } },
    STEP,
  );
  await shows(page, "#details", /r 7/);
  await click(page, 195, 70);
  await shows(page, "#details", /crate.*1, depth 5/s);
});

test("the wheel zooms about the cursor, a drag pans, and Fit undoes both", async (t) => {
  const { page } = await open(t);
  await shows(page, "#time", /time 0/);
  const isAt = (x, y, [left, top]) =>
    eventually(async () => {
      const found = await locate(page, x, y);
      assert.ok(Math.hypot(found[0] - left, found[1] - top) < 3, `${found} is not ${[left, top]}`);
    });
  const [a, b] = [await locate(page, 200, 100), await locate(page, 250, 100)];
  await page.mouse.move(...a);
  await page.mouse.wheel(0, -400);
  await isAt(250, 100, [2 * b[0] - a[0], a[1]]);
  await drag(page, [200, 100], [150, 80]);
  await isAt(250, 120, a);
  await page.click("#fit");
  await isAt(250, 100, b);
});

test("rays and shots are judged by the server, among the layers shown", async (t) => {
  const { page } = await open(t);
  await shows(page, "#time", /time 0/);
  await page.keyboard.press("r");
  await drag(page, [120, 70], [390, 70]);
  await shows(page, "#answer", /HIT.*crate \(3\).*180, /s);

  await page.keyboard.press("s");
  await click(page, 300, 70);
  await shows(page, "#answer", /BLOCKED.*hero \(2\).*crate/s);
  await page.getByLabel("crates").uncheck();
  await paints(page, 195, 85, false);
  await shows(page, "#answer", /HIT.*Part\s+body/s);

  await drag(page, [120, 10], [390, 10]);
  await shows(page, "#answer", /MISS.*Missed by\s+[78]/s);
  await page.fill("#forgiveness", "10");
  await shows(page, "#answer", /HIT.*head/s);
});

test("a pause holds the picture, and the past can be scrubbed and shot at", async (t) => {
  const { server, page } = await open(t, {
    commands: [...LEVEL, moveHero(330), STEP, moveHero(360), STEP],
  });
  await shows(page, "#time", /time 2/);
  await page.click("#pause");
  await page.locator("#timeline").fill("-2");
  await shows(page, "#time", /time 0/);
  await paints(page, 300, 70);
  await page.keyboard.press("s");
  await drag(page, [330, 0], [330, 90]);
  await shows(page, "#answer", /MISS/);
  await page.click("#later");
  await shows(page, "#answer", /HIT.*hero/s);

  await server.write("match", moveHero(140), STEP);
  await shows(page, "#summary", /4 frames/);
  await shows(page, "#time", /time 1/);
  await page.click("#pause");
  await shows(page, "#time", /time 3/);
});

test("frames that the server has forgotten can still be seen, but get no verdict", async (t) => {
  const { server, page } = await open(t, {
    commands: [{ configure: { history_frames: 2 } }, ...LEVEL],
  });
  for (let time = 0; time < 4; time++) {
    await shows(page, "#time", new RegExp(`time ${time}`));
    await server.write("match", moveHero(130), STEP);
  }
  await shows(page, "#time", /time 4/);
  await page.locator("#timeline").fill("-4");
  await shows(page, "#time", /time 0/);
  await paints(page, 300, 70);
  await page.keyboard.press("r");
  await drag(page, [120, 70], [390, 70]);
  await shows(page, "#answer", /no verdict.*history_frames/s);
});

test("a crowd of small bodies is painted at its poses", async (t) => {
  const corner = { polygon: { points: [0, 0, 20, 0, 20, 8, 8, 8, 8, 20, 0, 20] } };
  const bodies = Array.from({ length: 600 }, (_, n) => ({
    id: n + 1,
    shape: 1,
    pose: {
      x: 50 * (n % 30),
      y: 50 * Math.floor(n / 30),
      angle: (n % 2) * (Math.PI / 2),
      flip_y: n % 3 === 0,
    },
  }));
  const shapes = { put_shapes: { shapes: [{ id: 1, parts: [corner] }] } };
  const { page } = await open(t, { commands: [shapes, put(...bodies), STEP] });
  await shows(page, "#time", /time 0/);
  for (const { pose } of bodies.slice(310, 316)) {
    const at = (x, y) => {
      const flipped = pose.flip_y ? -y : y;
      return pose.angle ? [pose.x - flipped, pose.y + x] : [pose.x + x, pose.y + flipped];
    };
    await paints(page, ...at(15, 4));
    await paints(page, ...at(4, 15));
    await paints(page, ...at(16, 16), false);
  }
});

test("a downloaded scene rebuilds the world", async (t) => {
  const { server, page } = await open(t);
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
  assert.equal(download.suggestedFilename(), "match.json");
  await server.write("copy", ...JSON.parse(readFileSync(await download.path(), "utf8")).commands);
  assert.deepEqual(
    await server.write("copy", { get_bodies: {} }),
    await server.write("match", { get_bodies: {} }),
  );
});

test("a client's text stays text", async (t) => {
  const [label, layer, name] = [
    "<script>alert(1)</script>",
    "<img src=x onerror=alert(2)>",
    "<b>é",
  ];
  const { page } = await open(t, {
    commands: [put({ id: 1, label, layer, parts: [{ name, circle: { radius: 9 } }] }), STEP],
  });
  await shows(page, "#layers", /<img src=x onerror=alert\(2\)>/);
  await click(page, 0, 0);
  await shows(page, "#details", /<script>alert\(1\)<\/script>.*<b>é/s);
  await page.keyboard.press("r");
  await drag(page, [-10, 0], [0, 0]);
  await shows(page, "#answer", /<script>/);
  assert.equal(await page.locator("body :is(script, b, img[onerror])").count(), 0);
});

test("the page needs no token, and its data needs only the read token", async (t) => {
  const tokens = { token: "the-writers-own-token", "read-token": "a-token-for-watching" };
  const { page } = await open(t, { tokens });
  await shows(page, "#curtain", /needs a token/);
  await page.fill("#token", "a guess");
  await page.keyboard.press("Enter");
  await shows(page, "#curtain", /refused/);
  await page.fill("#token", tokens["read-token"]);
  await page.keyboard.press("Enter");
  await shows(page, "#summary", /3 bodies/);
  await paints(page, 300, 70);
});

test("a token for one world shows that world, and names no other", async (t) => {
  const { server, page } = await open(t, { tokens: { token: "the-writers-own-token" } });
  await server.write("another-tenant", STEP);
  await shows(page, "#curtain", /needs a token/);
  await page.fill("#token", server.tokenFor("match", "--read-only"));
  await page.keyboard.press("Enter");
  await shows(page, "#summary", /3 bodies/);
  await paints(page, 300, 70);
  assert.doesNotMatch(await page.content(), /another-tenant/);
  await page.goto(`${server.url}#another-tenant`);
  await shows(page, "#curtain", /refused/);
});

test("it carries on when the server comes back", async (t) => {
  const { server, page } = await open(t);
  await shows(page, "#summary", /3 bodies/);
  await server.halt();
  await shows(page, "#curtain", /out of reach/);
  await server.restart();
  await shows(page, "#curtain", /no such world/);
  await server.write("match", ...LEVEL.slice(0, -1), moveHero(140), STEP);
  await paints(page, 140, 70);
});
