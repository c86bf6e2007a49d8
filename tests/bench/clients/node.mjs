// Times ticks through the Node library; rows/clients.c has the rules.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

import { circle, connect } from "../../../client-examples/node/dist/index.js";

const COUNT = 1000;

const [address, file] = process.argv.slice(2);
const positions = new Float64Array(new Uint8Array(readFileSync(file)).buffer);
const world = await connect(address);
const shape = world.putShape(1, circle(8));
const bodies = Array.from({ length: COUNT }, (_, i) => world.put(i + 1, { shape }));

let frame = 0;
for await (const line of createInterface(process.stdin)) {
  const start = performance.now();
  let found = 0;
  for (let ticks = Number(line); ticks > 0; ticks--) {
    bodies.forEach((body, i) => body.moveTo(positions[frame + i], positions[frame + COUNT + i]));
    found += (await world.step({ packed: true })).contacts.a.length;
    frame = (frame + 2 * COUNT) % positions.length;
  }
  console.log((performance.now() - start) / 1000, found);
}
await world.close();
