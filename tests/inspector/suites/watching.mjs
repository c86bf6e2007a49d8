// What the page shows of a live world.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import {
  aim,
  click,
  countCommands,
  drag,
  moveHero,
  open,
  paints,
  put,
  shows,
  STEP,
  LEVEL,
} from "../driver.mjs";
import { eventually, ROOT } from "../support.mjs";

test("an empty server shows an example, which makes a world that then appears", async (t) => {
  const { server, page } = await open(t, { commands: [] });
  await shows(page, "#curtain", /No named worlds/);
  const [, url, body] = (await page.innerText("#example")).match(/^curl '(\S+)' -d '(.*)'$/s);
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

test("every kind of change reaches the page as a difference", async (t) => {
  const { server, page } = await open(t);
  await shows(page, "#time", /time 0/);
  await page.selectOption("#bodies", "2");
  const sent = await countCommands(server);
  const bar = { rect: { width: 60, height: 10 } };
  const wall = { id: 1, layer: "ground", fixed: true, label: "dug", keep_shape: true };
  const crater = { parts: [{ circle: { radius: 9 } }], pose: { x: 250, y: 150 } };
  await server.write(
    "match",
    { put_shapes: { shapes: [{ id: 2, parts: [bar] }] } },
    { set_poses: { ids: [2], shape: [2] } },
    { remove_shapes: { ids: [1] } },
    { remove_bodies: { ids: [3] } },
    put({ id: 4, layer: "new", parts: [bar], pose: { x: 120, y: 20 } }, wall),
    { edit_mask: { body: 1, brush: crater } },
    STEP,
  );
  await shows(page, "#details", /Shape\s+2.*rect 60 × 10/s);
  await shows(page, "#bodies", /^1\s+dug\s+2\s+hero\s+4\s+\(new\)$/);
  await paints(page, 150, 25);
  await paints(page, 195, 70, false);
  await paints(page, 250, 150, false);
  await paints(page, 350, 150);

  const turn = { ids: [2], angle: [Math.PI / 2], flip_x: [true] };
  await server.write("match", { set_poses: turn }, STEP);
  await shows(page, "#details", /90\.0°.*flip_x/s);
  await paints(page, 295, 30);
  assert.deepEqual([await sent("get_bodies"), await sent("get_shapes")], [0, 0]);
});

test("an edit shows on that body alone, in a mask that is finer than the screen", async (t) => {
  const data = Buffer.alloc((2000 / 8) * 900, 255).toString("base64");
  const parts = [{ circle: { radius: 1 } }, { mask: { bits: { width: 2000, height: 900, data } } }];
  const twins = [0, 1000].map((y, n) => ({ id: n + 1, shape: 1, pose: { y } }));
  const commands = [{ put_shapes: { shapes: [{ id: 1, parts }] } }, put(...twins), STEP];
  const { server, page } = await open(t, { commands });
  await paints(page, 1030, 1500);
  const brush = { parts: [{ circle: { radius: 150 } }], pose: { x: 1030, y: 1500 } };
  await server.write("match", { edit_mask: { body: 2, part: 1, brush } }, STEP);
  await paints(page, 970, 1450, false);
  await paints(page, 1090, 1560, false);
  await paints(page, 1230, 1500);
  await paints(page, 1030, 500);
  await server.write("match", { edit_mask: { body: 2, part: 1, brush, fill: true } }, STEP);
  await paints(page, 1030, 1500);
});

test("after many differences, the picture is the one that a whole frame gives", async (t) => {
  const data = Buffer.alloc((400 / 8) * 200, 255).toString("base64");
  const bits = { width: 400, height: 200, data };
  const grounds = [
    { id: 1, parts: [{ mask: { bits, smooth: true } }] },
    { id: 2, parts: [{ mask: { bits, y: 210 } }] },
    { id: 3, parts: [{ mask: { bits, x: 410, cell_width: 0.2, cell_height: 0.2 } }] },
  ];
  const { server, page } = await open(t, { commands: [put(...grounds), STEP] });
  await page.uncheck("#show-labels");
  // The craters lie near the seams between the page's tiles, which are 128 cells apart.
  for (let time = 1; time <= 9; time++) {
    await shows(page, "#time", new RegExp(`time ${time - 1}`));
    const [x, y] = [128 * (1 + (time % 3)) + 3 * time - 15, 100 + 5 * time];
    const dig = (body, pose) => ({
      edit_mask: {
        body,
        fill: time % 4 === 0,
        brush: { parts: [{ circle: { radius: 9 } }], pose },
      },
    });
    const small = { x: 410 + x / 5, y: y / 5, scale: 0.3 };
    await server.write("match", dig(1, { x, y }), dig(2, { x, y: y + 210 }), dig(3, small), STEP);
  }
  await shows(page, "#time", /time 9/);
  const picture = () => page.locator("#stage").evaluate((stage) => stage.toDataURL());
  const followed = await picture();
  await page.click("#pause");
  await shows(page, "#summary", /private copy/);
  assert.ok((await picture()) === followed);
});

test("it keeps up with a world that has forgotten the frame shown, or was rolled back", async (t) => {
  const commands = [{ configure: { history_frames: 1 } }, ...LEVEL, { savepoint: {} }];
  const { server, page } = await open(t, { commands });
  await shows(page, "#time", /time 0/);
  await aim(page, [250, 70], [390, 70]);
  await server.write("match", moveHero(330), STEP);
  await shows(page, "#answer", /HIT.*318, 70/s);
  await server.write("match", { rollback: {} }, moveHero(360), STEP);
  await shows(page, "#answer", /HIT.*348, 70/s);
  await paints(page, 360, 80);
});

test("a map that `collide run` has loaded is shown, and a game can still start at 0", async (t) => {
  const { server, page } = await open(t, { commands: [] });
  server.run("level", `${ROOT}/client-examples/scenes/level.tmx`);
  await shows(page, "#summary", /\d+ bodies · 1 frame/);
  await server.write("level", { step: { time: 0 } });
  await shows(page, "#time", /time 0/);
});

test("the demo has the contacts that its Step reports, the bullet's among them", async (t) => {
  const { server, page } = await open(t, { commands: [] });
  const { results } = JSON.parse(
    server.run("demo", `${ROOT}/client-examples/scenes/demo.json`, "--json"),
  );
  const { contacts } = results.findLast(({ stepped }) => stepped).stepped.contacts;
  const { a, fraction } = contacts.find(({ swept }) => swept);
  const met = new RegExp(`glass .*swept, at ${fraction.toPrecision(3).replace(/0+$/, "")} of`);
  await shows(page, "#contact-count", new RegExp(`^${contacts.length}$`));
  await page.selectOption("#bodies", String(a));
  await shows(page, "#details", met);

  // A jump back through the glass meets nothing.
  await server.write("demo", { set_poses: { ids: [a], x: [180], teleported: [a] } }, STEP);
  await shows(page, "#time", /time 2/);
  await shows(page, "#contact-count", /^2$/);
  await page.click("#earlier");
  await shows(page, "#details", met);
});

test("all of a body's parts can be read, and stay in place while it moves", async (t) => {
  const parts = Array.from({ length: 40 }, (_, n) => ({
    name: `p${n}`,
    circle: { x: n, radius: 1 },
  }));
  const { server, page } = await open(t, { commands: [put({ id: 2, parts }), STEP] });
  await page.selectOption("#bodies", "2");
  await shows(page, "#details", /p12: .*p39: circle/s);
  const list = page.locator("[data-key=Parts] dd");
  await list.press("End");
  const isAtEnd = (dd) => dd.scrollTop > 0 && dd.scrollTop + dd.clientHeight >= dd.scrollHeight - 1;
  await eventually(async () => assert.ok(await list.evaluate(isAtEnd)));
  await server.write("match", moveHero(5), STEP);
  await shows(page, "#details", /5, 0/);
  assert.ok(await list.evaluate(isAtEnd));
});
