// Measures the inspector on a world of moving bodies: node tests/inspector/frame-rate.mjs [BODIES]

import { setTimeout as sleep } from "node:timers/promises";

import { launchBrowser, Server } from "./support.mjs";

const COUNT = Number(process.argv[2] ?? 10_000);
const SECONDS = 5;
const TICK_MS = 50;

const ids = Array.from({ length: COUNT }, (_, n) => n + 1);
const columns = Math.ceil(Math.sqrt(COUNT * 1.5));
const shapes = [
  { circle: { radius: 8 } },
  { rect: { x: -7, y: -7, width: 14, height: 14 } },
  { capsule: { x1: -5, x2: 5, radius: 5 } },
  { polygon: { points: [-8, 6, 0, -9, 8, 6, 0, 2] } },
].map((part, n) => ({ id: n + 1, parts: [part] }));

function posesAt(tick) {
  const sway = (id, rate) => Math.round(1000 * Math.sin(id * rate + tick / 20)) / 100;
  const x = ids.map((id) => 36 * (id % columns) + 1.5 * sway(id, 12.9));
  const y = ids.map((id) => 36 * Math.floor(id / columns) + 1.5 * sway(id, 78.2));
  return { set_poses: { ids, x, y, angle: ids.map((id) => sway(id, 1)) } };
}

/** Runs in the page. Zooms a little at every frame, so that each one is painted anew. */
async function measure(seconds) {
  const stage = document.getElementById("stage");
  const times = new Set();
  const gaps = [];
  const started = await new Promise(requestAnimationFrame);
  for (let last = started; last < started + 1000 * seconds;) {
    const deltaY = gaps.length % 2 ? 2 : -2;
    stage.dispatchEvent(new WheelEvent("wheel", { deltaY, clientX: 400, clientY: 300 }));
    const now = await new Promise(requestAnimationFrame);
    gaps.push(now - last);
    times.add(document.getElementById("time").textContent);
    last = now;
  }
  gaps.sort((a, b) => a - b);
  return {
    frames: gaps.length,
    "frames/s": Math.round(gaps.length / seconds),
    "p95 frame, ms": Math.round(gaps[Math.floor(0.95 * gaps.length)]),
    "ticks shown/s": Math.round((times.size - 1) / seconds),
  };
}

const server = await Server.start();
const browser = await launchBrowser();
try {
  const bodies = ids.map((id) => ({ id, shape: 1 + (id % 4), layer: `layer ${id % 3}` }));
  await server.write("swarm", { put_shapes: { shapes } }, { put_bodies: { bodies } }, posesAt(0), {
    step: {},
  });
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  await page.goto(server.url);
  await page.getByLabel("layer 2").waitFor();

  const devtools = await browser.newBrowserCDPSession();
  const cpuSeconds = async () => {
    const { processInfo } = await devtools.send("SystemInfo.getProcessInfo");
    return processInfo.reduce((sum, { cpuTime }) => sum + cpuTime, 0);
  };
  const sample = async () => {
    const before = await cpuSeconds();
    const { frames, ...row } = await page.evaluate(measure, SECONDS);
    return {
      ...row,
      "CPU ms/frame": Math.round((1000 * ((await cpuSeconds()) - before)) / frames),
    };
  };

  await sample(); // lets the page's code be compiled
  const results = {};
  let tick = 0;
  for (const view of ["all", "zoomed 3x"]) {
    results[`${view}, still`] = await sample();
    const live = sample();
    for (const end = Date.now() + 1000 * SECONDS; Date.now() < end;) {
      await Promise.all([server.write("swarm", posesAt(++tick), { step: {} }), sleep(TICK_MS)]);
    }
    results[`${view}, live`] = await live;
    await page.mouse.move(500, 400);
    await page.mouse.wheel(0, -400 * Math.log2(3));
  }
  console.table(results);
} finally {
  await browser.close();
  await server.stop();
}
