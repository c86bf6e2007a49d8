// The mouse, the keyboard and a phone.

import assert from "node:assert/strict";
import { test } from "node:test";

import { drag, locate, open, paints, press, put, shows, STEP, LEVEL } from "../driver.mjs";
import { eventually } from "../support.mjs";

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

test("the keyboard alone selects, pans, zooms and aims", async (t) => {
  const { page } = await open(t);
  const pan = (way, times) => press(page, ...Array(times).fill(`Shift+Arrow${way}`));
  const field = async (id) => Number(await page.inputValue(id));
  await shows(page, "#time", /time 0/);
  await press(page, "b");
  await page.locator("#body-search:focus").waitFor();
  await page.keyboard.type("crate");
  await press(page, "Enter");
  await shows(page, "#details", /crate/);
  await shows(page, "#bodies", /^3\s+crate$/);

  // From the crate's middle, to beyond the hero.
  await press(page, "c", "s", "Enter");
  await page.locator("#crosshair").waitFor();
  await pan("Right", 12);
  await shows(page, "#answer", /HIT.*Shooter\s+crate.*Body\s+hero/s);
  const [start, end] = [await field("#start-x"), await field("#end-x")];
  assert.equal(start, 195);
  await press(page, "+", "+");
  await pan("Left", 2);
  const expected = end - (end - start) / 12;
  await eventually(async () => assert.ok(Math.abs((await field("#end-x")) - expected) < 1));

  await press(page, "Enter", "v");
  await pan("Left", 3);
  await press(page, "Enter");
  await shows(page, "#details", /hero/);
  assert.ok(Math.abs((await field("#end-x")) - expected) < 1);

  await press(page, "?");
  await shows(page, "#help", /Shift\+arrows\s+Pan/);
  await press(page, "Escape", "Escape");
  await shows(page, "#answer", /^$/);
});

test("a control that was clicked leaves the keys alone, and one tabbed to has its own", async (t) => {
  const { page } = await open(t, { commands: [...LEVEL, STEP, STEP] });
  await page.click("#pause");
  await press(page, "ArrowLeft");
  await shows(page, "#time", /time 1/);
  await page.getByText("Ray", { exact: true }).click();
  await press(page, "ArrowLeft");
  await shows(page, "#time", /time 0/);
  assert.equal(await page.inputValue("#tools :checked"), "ray");

  for (const [control, mode] of [
    ["#fit", /live/],
    ["#fit", /paused/],
    ["#show-labels", /live/],
  ]) {
    await page.click(control);
    await press(page, " ");
    await shows(page, "#mode", mode);
  }
  assert.equal(await page.isChecked("#show-labels"), false);
  await page.click("#show-contacts");
  await press(page, "Tab", " ");
  await eventually(async () => assert.ok(await page.isChecked("#show-labels")));
  await shows(page, "#mode", /live/);
});

test("a body is found among more than the list holds, and brought into sight", async (t) => {
  const parts = [{ circle: { radius: 9 } }];
  const bodies = Array.from({ length: 300 }, (_, n) => ({ id: n + 1, parts, pose: { x: 30 * n } }));
  const { page } = await open(t, { commands: [put(...bodies), STEP] });
  await shows(page, "#bodies-note", /first 200/);
  await press(page, ...Array(8).fill("+"));
  await page.fill("#body-search", "299");
  await press(page, "Enter");
  await shows(page, "#details", /299.*8940, 0/s);
  await paints(page, 8944, 4);
});

/** Runs in the page. Names what is off the screen, is cut off, or lies on something else. */
function findMisfits() {
  const shown = [...document.querySelectorAll("header > *, footer > *, #tabs label")]
    .map((node) => ({ node, name: node.id || node.textContent, box: node.getBoundingClientRect() }))
    .filter(({ box }) => box.width > 0);
  const meet = (a, b) =>
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > 0.5 &&
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 0.5;
  return shown
    .filter(
      ({ node, box }) =>
        box.left < 0 ||
        box.right > innerWidth ||
        box.bottom > innerHeight ||
        node.scrollWidth > Math.ceil(box.width) ||
        shown.some((other) => other.node !== node && meet(box, other.box)),
    )
    .map(({ name }) => name);
}

for (const [width, height] of [
  [320, 568],
  [667, 340],
]) {
  test(`on a phone of ${width} × ${height}, all fits and a finger works it`, async (t) => {
    const device = { viewport: { width, height }, hasTouch: true, isMobile: true };
    const commands = [...LEVEL, { step: { time: 123456.789 } }];
    const { page } = await open(t, { commands, device });
    const isOnScreen = async (selector) => {
      const box = await page.locator(selector).boundingBox();
      assert.ok(box.x >= 0 && box.x + box.width <= width && box.y + box.height <= height, selector);
    };
    await shows(page, "#mode", /live/);
    assert.deepEqual(await page.evaluate(findMisfits), []);
    const stage = await page.locator("#stage").boundingBox();
    assert.ok(stage.width * stage.height > (width * height) / 3);
    assert.ok((await page.locator("#timeline").boundingBox()).width > 120);

    await page.touchscreen.tap(...(await locate(page, 300, 70)));
    await page.getByText("300, 60").waitFor();
    await isOnScreen("[data-key=Position] dd");

    await page.tap("#earlier");
    await shows(page, "#time", /time 0/);
    await page.getByText("Shot", { exact: true }).tap();
    const touch = await page.context().newCDPSession(page);
    const [from, to] = [await locate(page, 120, 70), await locate(page, 390, 70)];
    for (const [type, ...points] of [["touchStart", from], ["touchMove", to], ["touchEnd"]]) {
      const touchPoints = points.map(([x, y]) => ({ x, y }));
      await touch.send("Input.dispatchTouchEvent", { type, touchPoints });
    }
    await page.locator("#answer").getByText("BLOCKED").waitFor();
    await isOnScreen("[data-key=Verdict] dd");
    assert.deepEqual(await page.evaluate(findMisfits), []);
  });
}
