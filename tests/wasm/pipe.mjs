// As tests/engine/pipe, for the npm package's engine. The argument is "node" or "chromium".
import { readFileSync } from "node:fs";
import { join } from "node:path";

import { launchBrowser } from "../inspector/support.mjs";
import { ROOT, serveFiles } from "../node/support.mjs";

const DIST = join(ROOT, "client-examples/node/dist");

// It runs in the page too, so it uses nothing else of this file. An empty request starts a new engine.
async function answerAll([module, input]) {
  const { Engine } = await import(module);
  const bytes = input ?? new Uint8Array(await (await fetch("/input")).arrayBuffer());
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  const output = [];
  let engine = await Engine.start();
  for (let start = 4; start <= bytes.length;) {
    const size = view.getUint32(start - 4, true);
    engine = size === 0 ? await Engine.start() : engine;
    const reply = engine.call([bytes.subarray(start, start + size)]);
    output.push(Uint32Array.of(reply.length), reply);
    start += size + 4;
  }
  const body = new Blob(output);
  return input ? body : void (await fetch("/output", { method: "POST", body }));
}

async function inChromium(input) {
  // The modules of which the browsers' bundle is made, since that does not export the engine.
  const imports = {
    "/platform/node.js": "/platform/browser.js",
    events: "data:text/javascript,export class EventEmitter {}",
  };
  const page = `<script type="importmap">${JSON.stringify({ imports })}</script>`;
  const site = await serveFiles(DIST, { "/": page, "/input": input });
  const browser = await launchBrowser();
  try {
    const tab = await browser.newPage();
    await tab.goto(site.url);
    await tab.evaluate(answerAll, ["/engine.js"]);
    return site.posted;
  } finally {
    await browser.close();
    site.close();
  }
}

async function inNode(input) {
  return Buffer.from(await (await answerAll([join(DIST, "engine.js"), input])).arrayBuffer());
}

process.stdout.write(
  await { node: inNode, chromium: inChromium }[process.argv[2]](readFileSync(0)),
);
