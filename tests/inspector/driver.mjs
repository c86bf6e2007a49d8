// One browser for all of the tests, and ways to use the page as a person would.

import assert from "node:assert/strict";
import { after } from "node:test";

import { eventually, launchBrowser, Server } from "./support.mjs";

const browser = await launchBrowser();
after(() => browser.close());

export const STEP = { step: {} };
export const moveHero = (x) => ({ set_poses: { ids: [2], x: [x] } });
export const put = (...bodies) => ({ put_bodies: { bodies } });
const HERO_PARTS = [
  { name: "head", circle: { y: -30, radius: 12 } },
  { name: "body", rect: { x: -12, y: -18, width: 24, height: 48 } },
];
export const LEVEL = [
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

// A new tab costs more than most tests do. Each server is another origin, so nothing carries over.
const desktop = await browser.newPage({ viewport: { width: 1120, height: 640 } });

/** The test fails if the page throws, or asks another host. */
export async function visit(t, server, { hash = "", device } = {}) {
  const page = device ? await browser.newPage(device) : desktop;
  const faults = [];
  const listeners = Object.entries({
    pageerror: (error) => faults.push(error.message),
    dialog: (dialog) => faults.push(dialog.message()),
    request: (request) => request.url().includes(server.url) || faults.push(request.url()),
  });
  listeners.forEach(([event, listener]) => page.on(event, listener));
  t.after(async () => {
    listeners.forEach(([event, listener]) => page.off(event, listener));
    await (device ? page.close() : page.goto("about:blank"));
    await server.stop();
    assert.deepEqual(faults, []);
  });
  await page.goto(server.url + hash);
  return page;
}

/** A page on a server of its own, whose world "match" has run the commands. */
export async function open(t, { commands = LEVEL, tokens, flags, ...how } = {}) {
  const server = await Server.start(tokens, flags);
  if (commands.length > 0) {
    await server.write("match", ...commands);
  }
  return { server, page: await visit(t, server, how) };
}

export async function press(page, ...keys) {
  for (const key of keys) {
    await page.keyboard.press(key);
  }
}

/** Gives the ray or the shot its ends exactly. */
export async function aim(page, [x1, y1], [x2, y2]) {
  const fields = { "#start-x": x1, "#start-y": y1, "#end-x": x2, "#end-y": y2 };
  for (const [field, value] of Object.entries(fields)) {
    await page.fill(field, String(value));
  }
  await press(page, "Escape");
}

/** From now on, counts the commands that the server runs, by kind. */
export async function countCommands(server) {
  const read = async () => {
    const text = await (await fetch(`${server.url}metrics`)).text();
    return (kind) => Number(text.match(`commands_total{command="${kind}",code="ok"} (\\d+)`)[1]);
  };
  const before = await read();
  return async (kind) => (await read())(kind) - before(kind);
}

export function shows(page, selector, pattern) {
  return eventually(async () => assert.match(await page.innerText(selector), pattern));
}

/** The place in the window of a point of the world, found from the cursor's read-out. */
export async function locate(page, x, y) {
  const box = await page.locator("#stage").boundingBox();
  const [corner, apart] = [[box.x + 10, box.y + 10], Math.min(box.width, box.height) - 20];
  const read = async (offset) => {
    await page.mouse.move(corner[0] + offset, corner[1] + offset);
    return (await page.textContent("#cursor")).split(",").map(Number);
  };
  const [near, far] = [await read(0), await read(apart)];
  return [x, y].map((value, n) => corner[n] + (apart * (value - near[n])) / (far[n] - near[n]));
}

export async function click(page, x, y) {
  await page.mouse.click(...(await locate(page, x, y)));
}

export async function drag(page, from, to) {
  const [start, end] = [await locate(page, ...from), await locate(page, ...to)];
  await page.mouse.move(...start);
  await page.mouse.down();
  await page.mouse.move(...end, { steps: 3 });
  await page.mouse.up();
}

/** Waits until the stage has, or has not, more than its background at a point of the world. */
export async function paints(page, x, y, wanted = true) {
  const read = ([left, top]) => {
    const stage = document.getElementById("stage");
    const { x, y } = stage.getBoundingClientRect();
    return stage.getContext("2d").getImageData(left - x, top - y, 1, 1).data[2];
  };
  await eventually(async () =>
    assert.equal((await page.evaluate(read, await locate(page, x, y))) > 55, wanted),
  );
}
