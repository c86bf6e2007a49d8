// A recording: its shots, and any of its moments.

import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";

import { aim, LEVEL, moveHero, paints, press, shows, STEP, visit } from "../driver.mjs";
import { eventually, Server } from "../support.mjs";

const folder = mkdtempSync(join(tmpdir(), "collide-"));
after(() => rmSync(folder, { recursive: true }));

/** The file of a match whose requests these are. */
async function record(name, ...requests) {
  const server = await Server.start({}, ["--record", folder]);
  for (const commands of requests) {
    await server.write(name, ...commands);
  }
  await server.stop();
  return join(
    folder,
    readdirSync(folder).find((file) => file.endsWith(`-${name}.rec`)),
  );
}

async function inspect(t, file, hash) {
  return visit(t, await Server.start({}, ["--inspect", file]), { hash });
}

const shot = (tag, more) => ({
  check_shot: { tag, target: 2, start: { x: 350, y: 0 }, end: { x: 350, y: 90 }, ...more },
});

// At time t the hero is at x = 100 + t. The shots are asked at the times that follow them.
const SHOTS = {
  150: [shot("from the crate", { from_body: 3, start: { x: 195, y: 70 }, end: { x: 390, y: 70 } })],
  200: [{ edit_mask: { body: 1, brush: { pose: { x: 250, y: 150 } } } }, shot("too early")],
  255: [shot("in flight", { end: { x: 350, y: 60 }, at: { time: 200 }, until: { time: 255 } })],
  280: [shot("rewound", { at: { time: 250.5 } }), moveHero(350), shot("in the present")],
  290: [{ remove_bodies: { ids: [3] } }],
};
const ticks = Array.from({ length: 299 }, (_, n) => [
  moveHero(101 + n),
  STEP,
  ...(SHOTS[n + 1] ?? []),
]);
let match;
const recordMatch = () => (match ??= record("match", [...LEVEL, ...ticks.flat()]));

test("a recorded shot is found, and shown as it was judged", async (t) => {
  const page = await inspect(t, await recordMatch(), "#shot=2");
  await shows(page, "#answer", /MISS.*Tag\s+too early.*Missed by\s+38/s);
  await shows(page, "#summary", /300 frames · 5 shots/);
  await paints(page, 250, 150, false);

  await press(page, "p");
  await shows(page, "#answer", /HIT.*from the crate.*Shooter\s+crate.*238, 70/s);
  await paints(page, 250, 150);
  await page.selectOption("#shots", "3");
  await shows(page, "#answer", /HIT.*in flight.*Judged at\s+200 to 255/s);
  await shows(page, "#time", /time 238/);

  await page.fill("#shot-tag", "in the present");
  await shows(page, "#shots", /^280\s+HIT.*in the present$/);
  await press(page, "Enter");
  await shows(page, "#answer", /HIT.*in the present/s);
  await shows(page, "#details", /350, 60/);
  await page.fill("#shot-tag", "");
  await page.selectOption("#shot-verdict", "MISS");
  await shows(page, "#shots", /^200\s+MISS.*too early$/);

  const marks = await page.locator("#marks").boundingBox();
  await page.mouse.click(marks.x + (marks.width * 200) / 299, marks.y + 5);
  await shows(page, "#answer", /too early/);
  await page.waitForURL(/#shot=2$/);
  const isMarked = (strip, time) =>
    strip.getContext("2d").getImageData((strip.width * time) / 299, 7, 1, 1).data[3] > 0;
  const marked = (time) => page.locator("#marks").evaluate(isMarked, time);
  assert.deepEqual([await marked(200), await marked(190)], [true, false]);
});

test("Enter waits for the search, and the list shows ids and whole tags", async (t) => {
  const tag = "player-1234567890-input-1234567890-rocket-1234567890";
  const file = await record("tags", [...LEVEL, shot("first"), shot(tag, { shooter: 3 })]);
  const page = await inspect(t, file);
  await shows(page, "#shots", /first.*MISS from #3 at #2 player/s);
  const fits = (option) => option.scrollWidth <= option.clientWidth;
  assert.ok(await page.locator("#shots option").last().evaluate(fits));

  let answer;
  const held = new Promise((resolve) => (answer = resolve));
  await page.route(/recording\/shots/, (route) => held.then(() => route.continue()));
  await page.fill("#shot-tag", tag);
  await press(page, "Enter");
  await page.evaluate(
    () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
  );
  answer();
  await shows(page, "#answer", new RegExp(tag));
});

test("a recorded shot can be put to other frames, and any moment can be questioned", async (t) => {
  const page = await inspect(t, await recordMatch(), "#shot=4");
  await shows(page, "#answer", /HIT.*Asked at\s+280.*Judged at\s+250.5/s);
  await shows(page, "#details", /350.5, 60/);
  await press(page, "ArrowLeft");
  await shows(page, "#time", /time 250$/);
  await press(page, ...Array(10).fill("PageUp"));
  await shows(page, "#time", /time 150$/);
  await shows(page, "#answer", /^Verdict\s+MISS\s+Target.*Missed by\s+88/s);
  await page.waitForURL(/#time=150$/);
  await page.locator("#shots").getByText("rewound").click();
  await shows(page, "#answer", /HIT.*Judged at\s+250.5/s);

  await page.locator("#timeline").fill("285.7");
  await aim(page, [120, 70], [230, 70]);
  await press(page, "r");
  await shows(page, "#answer", /HIT.*crate/s);
  await shows(page, "#time", /time 285$/);
  await press(page, " ");
  await shows(page, "#time", /time 299$/);
  await shows(page, "#pause", /Play/);
  await shows(page, "#answer", /MISS/);

  await page.goto(`${page.url().split("#")[0]}#shot=99`);
  await shows(page, "#notice", /Shot 99 cannot be shown/);
  await press(page, "Home");
  await shows(page, "#time", /time 0$/);
});

test("a damaged recording says what it lacks, and stepping crosses the gap", async (t) => {
  // Changes that do not compress, so that the file has whole frames to go on from.
  const noise = (n) => [1, 2, 3].map((id) => 100 * Math.sin(id * n));
  const stir = (n) => ({ set_poses: { ids: [1, 2, 3], x: noise(n), y: noise(n + 0.5) } });
  const more = Array.from({ length: 600 }, (_, n) => [stir(n), STEP]);
  const bytes = readFileSync(await record("long", [...LEVEL, ...more.flat()]));
  const file = join(folder, "damaged");
  const hole = Math.round(bytes.length / 4);
  writeFileSync(file, bytes.fill(0, hole, hole + 40).subarray(0, -60));
  const page = await inspect(t, file);
  await shows(page, "#shots-note", /A gap from \d+ to \d+.*It ends early/s);
  const [, from, to] = (await page.innerText("#shots-note")).match(/from (\d+) to (\d+)/);
  assert.ok(to - from > 1);
  const time = async () => Number((await page.innerText("#time")).replace("time", ""));
  await page.locator("#timeline").fill(from);
  await eventually(async () => assert.equal(await time(), Number(from)));
  await press(page, "ArrowRight");
  await eventually(async () => assert.ok((await time()) >= Number(to)));
  await press(page, "ArrowLeft", "ArrowLeft");
  await eventually(async () => assert.equal(await time(), from - 1));
});

test("playing stops where damage has left nothing to go on from", async (t) => {
  const bytes = readFileSync(await record("short", [...LEVEL, ...ticks.slice(0, 140).flat()]));
  const file = join(folder, "broken");
  const hole = Math.round(bytes.length / 2);
  writeFileSync(file, bytes.fill(0, hole, hole + 40));
  const page = await inspect(t, file);
  await page.click("#pause");
  await shows(page, "#notice", /damage has taken/);
  await shows(page, "#pause", /Play/);
});

test("of more shots than the server lists at once, those near the time are listed", async (t) => {
  const volley = (time) => [...Array(110).fill(shot(`volley ${time}`)), STEP];
  const file = await record("war", LEVEL, Array.from({ length: 100 }, (_, n) => volley(n)).flat());
  const page = await inspect(t, file);
  await shows(page, "#shots-note", /near this time/);
  await page.locator("#timeline").fill("99");
  await shows(page, "#shots", /volley 99/);
  await press(page, "n");
  await shows(page, "#answer", /Shot\s+10891/);
  await page.fill("#shot-tag", "volley 7");
  await eventually(async () => assert.equal(await page.locator("#shots option").count(), 110));
});
