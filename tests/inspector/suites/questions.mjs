// Rays and shots.

import { test } from "node:test";

import { aim, click, drag, open, paints, press, put, shows, STEP } from "../driver.mjs";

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

test("a shot stays a shot when another tool is picked up", async (t) => {
  const { page } = await open(t);
  await page.selectOption("#bodies", "2");
  await press(page, "s");
  await drag(page, [120, 70], [390, 70]);
  await shows(page, "#answer", /BLOCKED/);
  await press(page, "v");
  await page.getByLabel("crates").uncheck();
  await shows(page, "#answer", /HIT.*Target\s+hero/s);
  await page.getByLabel("crates").check();
  await shows(page, "#answer", /BLOCKED/);
});

test("a shot passes through a selected body whose layer is hidden", async (t) => {
  const { page } = await open(t);
  await page.selectOption("#bodies", "2");
  await press(page, "s");
  await aim(page, [250, 70], [390, 70]);
  await shows(page, "#answer", /HIT/);
  await page.getByLabel("players").uncheck();
  await shows(page, "#answer", /MISS/);
  await paints(page, 300, 85, false);

  await aim(page, [50, -20], [390, 150]);
  await shows(page, "#answer", /HIT/);
  for (const layer of ["default", "crates", "ground"]) {
    await page.getByLabel(layer).uncheck();
  }
  await shows(page, "#answer", /MISS/);
});

test("a past shot from a body since removed is judged, and ignores its group", async (t) => {
  const ball = (id, x, group) => ({
    id,
    group,
    label: `ball ${id}`,
    pose: { x },
    parts: [{ circle: { radius: 9 } }],
  });
  const balls = put(ball(1, 0, 7), ball(2, 50, 7), ball(3, 100, 0));
  const { page } = await open(t, {
    commands: [balls, STEP, { remove_bodies: { ids: [1] } }, STEP],
  });
  await page.selectOption("#bodies", "3");
  await press(page, "ArrowLeft", "s");
  await shows(page, "#time", /time 0/);
  await press(page, "f");
  await paints(page, 0, 0);
  await drag(page, [0, 0], [105, 0]);
  await shows(page, "#answer", /HIT.*Shooter\s+ball 1 .*Body\s+ball 3/s);
});

test("a ray can be made to stop at sensors and one-way bodies", async (t) => {
  const slab = (id, label, y, more) => ({
    id,
    label,
    parts: [{ rect: { y, width: 90, height: 9 } }],
    ...more,
  });
  const slabs = put(
    slab(1, "zone", 20, { sensor: true }),
    slab(2, "ledge", 50, { one_way: { y: -1 } }),
  );
  const { page } = await open(t, { commands: [slabs, STEP] });
  await shows(page, "#time", /time 0/);
  await aim(page, [40, 0], [40, 90]);
  await shows(page, "#answer", /MISS/);
  await page.getByLabel("One-way").check();
  await shows(page, "#answer", /HIT.*ledge/s);
  await page.getByLabel("Sensors").check();
  await shows(page, "#answer", /HIT.*zone/s);
});
