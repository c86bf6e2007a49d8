import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { ROOT, startServer, temporaryFolder } from "./support.mjs";

const LIBRARY = join(ROOT, "client-examples/node");

const TYPE_CHECKS = `
import { circle, connect } from "collide-client";
const world = await connect();
const pushes: number[] = (await world.step({ packed: true })).contacts.pushX;
const depth: number = (await world.overlap({ x: 1 }, { at: 3 }))[0].depth;
// @ts-expect-error there is no such option
world.raycast([0, 0], [1, 1], { maxHit: 2 });
// @ts-expect-error there is no such mode
world.move({ shape: circle(1) }, [1, 1], { mode: "FLY" });
`;

test("the installed package runs its README's examples, and its types check them", async (t) => {
  const { address } = await startServer(t);
  const cwd = temporaryFolder(t);
  const env = { ...process.env, COLLIDE_SERVER: address, NODE_TEST_CONTEXT: undefined };
  const run = (program, ...words) => execFileSync(program, words, { cwd, env, encoding: "utf8" });

  // From a copy, since packing builds anew while other tests are reading the library.
  const source = temporaryFolder(t);
  run("cp", "-r", join(ROOT, "proto"), source);
  run("mkdir", join(source, "client-examples"));
  run("cp", "-a", LIBRARY, join(source, "client-examples"));
  run("rm", "-r", join(source, "client-examples/node/dist"));
  const archive = run("npm", "pack", "--silent", join(source, "client-examples/node")).trim();
  writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');
  run("npm", "install", "--silent", "--prefer-offline", "--no-audit", `./${archive}`);

  const readme = readFileSync(join(cwd, "node_modules/collide-client/README.md"), "utf8");
  const examples = [...readme.matchAll(/```js\n(.*?)```/gs)].map(([, code], i) => {
    const promised = [...code.matchAll(/^console\.log.* \/\/ (.*)$/gm)].map(([, line]) => line);
    writeFileSync(join(cwd, `${i}.js`), code);
    assert.deepEqual(run("node", `${i}.js`).trimEnd().split("\n"), promised);
    return `${i}.js`;
  });
  assert.ok(examples.length >= 2);

  writeFileSync(join(cwd, "checks.ts"), TYPE_CHECKS);
  const flags = "--noEmit --strict --allowJs --checkJs --module nodenext --types node".split(" ");
  const types = ["--typeRoots", join(LIBRARY, "node_modules/@types")];
  run(join(LIBRARY, "node_modules/.bin/tsc"), ...flags, ...types, "checks.ts", ...examples);
});
