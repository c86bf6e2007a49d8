// A paused world's frames, and what becomes of them.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { aim, drag, moveHero, open, paints, press, put, shows, STEP, LEVEL } from "../driver.mjs";

const THREE_FRAMES = [...LEVEL, moveHero(330), STEP, moveHero(360), STEP];

async function pause(page) {
  await page.click("#pause");
  await shows(page, "#summary", /private copy/);
}

test("every paused frame can be judged, long after the world has forgotten it", async (t) => {
  const commands = [{ configure: { history_frames: 3 } }, ...THREE_FRAMES];
  const { server, page } = await open(t, { commands });
  await pause(page);
  await server.write("match", moveHero(140), STEP, STEP, STEP, STEP);
  await page.locator("#timeline").fill("-2");
  await shows(page, "#time", /time 0/);
  await paints(page, 300, 70);
  await press(page, "s");
  await drag(page, [330, 0], [330, 90]);
  await shows(page, "#answer", /MISS/);
  await page.click("#later");
  await shows(page, "#answer", /HIT.*hero/s);

  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
  const scene = JSON.parse(readFileSync(await download.path(), "utf8"));
  assert.deepEqual(
    scene.commands.flatMap(({ step }) => step?.time ?? []),
    [0, 1, 2],
  );

  await page.click("#pause");
  await shows(page, "#time", /time 6/);
  await shows(page, "#answer", /MISS/);
  await server.write("match", moveHero(330), STEP);
  await shows(page, "#answer", /HIT/);
});

test("each frame is drawn with its own shapes and cells", async (t) => {
  const small = { put_shapes: { shapes: [{ id: 1, parts: [{ circle: { radius: 5 } }] }] } };
  const crater = { edit_mask: { body: 1, brush: { pose: { x: 250, y: 150 } } } };
  const { page } = await open(t, { commands: [...LEVEL, small, crater, STEP] });
  for (const [button, then] of [
    ["#earlier", true],
    ["#later", false],
  ]) {
    await page.click(button);
    await paints(page, 300, 85, then);
    await paints(page, 250, 150, then);
  }
});

test("stepping visits each real frame, however they are spaced", async (t) => {
  const { server, page } = await open(t);
  const series = [
    [
      [0, 1, 2, 3, 100],
      ["0", "1", "2", "3", "100"],
    ],
    [[0, 1, 2, 3, 4, 5].map((i) => i / 60), ["0", "0.0167", "0.0333", "0.05", "0.0667", "0.0833"]],
  ];
  for (const [times, labels] of series) {
    const ticks = times.flatMap((time, n) => [moveHero(300 + n), { step: { time } }]);
    await server.write("match", { clear: {} }, ...LEVEL.slice(0, -1), ...ticks);
    await page.selectOption("#bodies", "2");
    for (const [n, label] of [...labels.entries()].reverse()) {
      await shows(page, "#time", new RegExp(`^time ${label}$`));
      await shows(page, "#details", new RegExp(`${300 + n}, 60`));
      await press(page, "ArrowLeft");
    }
    await shows(page, "#time", /^time 0$/);
    await page.locator("#timeline").fill("-1");
    await shows(page, "#time", new RegExp(`^time ${labels.at(-2)}$`));
    await press(page, "Home", "ArrowRight", "ArrowRight");
    await shows(page, "#time", new RegExp(`^time ${labels[2]}$`));
    await press(page, " ");
    await shows(page, "#mode", /live/);
  }
});

test("the verdict is of the picture, though the world is cleared or the server restarts", async (t) => {
  const { server, page } = await open(t);
  const other = [...LEVEL.slice(0, -1), moveHero(140), STEP];
  await pause(page);
  await server.write("match", { clear: {} }, ...other);
  await aim(page, [250, 70], [390, 70]);
  await shows(page, "#answer", /HIT.*hero.*288, 70/s);
  await paints(page, 300, 85);

  await server.halt();
  await shows(page, "#curtain", /out of reach/);
  await server.restart();
  await shows(page, "#curtain", /no such world/);
  await server.write("match", ...other);
  await shows(page, "#mode", /live/);
  await shows(page, "#notice", /paused frames are gone/);
  await shows(page, "#answer", /MISS/);
  await paints(page, 300, 85, false);
  await paints(page, 140, 85);
});

test("a copy that gives way to its world is reported, and the page goes live", async (t) => {
  const terrain = (seed) => {
    const data = Buffer.alloc((1024 / 8) * 2048, seed).toString("base64");
    return [put({ id: 1, parts: [{ mask: { bits: { width: 1024, height: 2048, data } } }] }), STEP];
  };
  const commands = [{ configure: { history_frames: 1 } }, ...terrain(255)];
  const { server, page } = await open(t, { commands, flags: ["--max-world-bytes", "750KiB"] });
  await pause(page);
  await server.write("match", ...terrain(254), ...terrain(255));
  await shows(page, "#notice", /paused frames are gone.*to free memory/);
  await shows(page, "#time", /time 2/);
  await page.click("#notice");
  await page.locator("#notice").waitFor({ state: "hidden" });
});
