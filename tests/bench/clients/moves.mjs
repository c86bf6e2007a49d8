// Times moves through the Node library; rows/clients.c has the rules.
import { createInterface } from "node:readline";

import { connect, MoveFlag } from "../../../client-examples/node/dist/index.js";

const [address, level, way] = process.argv.slice(2);
const world = await connect(address);
await world.load(level);
await world.step({ contacts: false });
const players = [...world.bodies.values()].filter((body) => body.fields.layer === "players");
const [there, back] = [3, -3].map((pace) => {
  return players.map(({ id }) => [pace * Math.cos(id), pace * Math.sin(id)]);
});

const tick = {
  async packed(deltas) {
    const { flags } = await world.moves(players, deltas, { apply: true });
    return flags.filter((each) => each & MoveFlag.HIT_WALL).length;
  },
  async single(deltas) {
    const moves = players.map((player, i) => world.move(player, deltas[i], { apply: true }));
    return (await Promise.all(moves)).filter((moved) => moved.hitWall).length;
  },
}[way];

let played = 0;
for await (const line of createInterface(process.stdin)) {
  const start = performance.now();
  let walls = 0;
  for (let ticks = Number(line); ticks > 0; ticks--) {
    walls += await tick(played++ % 64 < 32 ? there : back);
  }
  const seconds = (performance.now() - start) / 1000;
  const check = players.reduce((sum, player) => sum + Math.round(player.x), walls);
  console.log(seconds, check);
}
await world.close();
