// The package as its users get it: installed in an empty folder, with no server on the path.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { launchBrowser } from "../inspector/support.mjs";
import { freePort, ROOT, serveFiles, startServer, temporaryFolder } from "./support.mjs";

const LIBRARY = join(ROOT, "client-examples/node");
const README = readFileSync(join(LIBRARY, "README.md"), "utf8");
const MOST_BYTES = 300_000;

const blocks = (language) =>
  [...README.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "gs"))].map(([, code]) => code);
const promisedBy = (code) => [...code.matchAll(/^ *console\.log.* \/\/ (.*)$/gm)].map((m) => m[1]);

const TYPE_CHECKS = `
import { circle, connect, createSyncWorld } from "collide-client";
const world = (await connect()).on("reset", () => {});
const pushes: number[] = (await world.step({ packed: true })).contacts.pushX;
const depth: number = (await world.overlap({ x: 1 }, { at: 3 }))[0].depth;
const x: number = (await createSyncWorld()).move(1, [1, 1]).position.x;
// @ts-expect-error only a SyncWorld answers at once
world.move(1, [1, 1]).position;
// @ts-expect-error there is no such option
world.raycast([0, 0], [1, 1], { maxHit: 2 });
// @ts-expect-error there is no such mode
world.move({ shape: circle(1) }, [1, 1], { mode: "FLY" });
`;

function emptyProject(t, variables = {}) {
  const cwd = temporaryFolder(t);
  const env = { ...process.env, NODE_TEST_CONTEXT: undefined, ...variables };
  const run = (program, ...words) =>
    execFileSync(program, words, { cwd, env, encoding: "utf8", stdio: "pipe" });
  const write = (name, text) => writeFileSync(join(cwd, name), text);
  write("package.json", '{ "type": "module" }');
  return {
    cwd,
    run,
    write,
    tool: (name, flags) => run(join(LIBRARY, "node_modules/.bin", name), ...flags.split(" ")),
    install: (what) => run("npm", "install", "--prefer-offline", "--no-audit", what),
    runExample(code, name = "example.js") {
      write(name, code);
      const printed = run("env", "PATH=", process.execPath, name);
      assert.deepEqual(printed.trimEnd().split("\n"), promisedBy(code));
      return name;
    },
  };
}

/** Packing builds anew, while other tests are reading the library. */
function copyOfSource(t, ...more) {
  const source = temporaryFolder(t);
  for (const path of ["proto", "client-examples/node", ...more]) {
    const filter = (file) => file !== join(LIBRARY, "dist");
    const options = { recursive: true, verbatimSymlinks: true, filter };
    cpSync(join(ROOT, path), join(source, path), options);
  }
  return source;
}

async function printedBy(t, browser, folder, page, count) {
  const site = await serveFiles(folder, { "/": page });
  t.after(site.close);
  const tab = await browser.newPage();
  const lines = [];
  await new Promise((resolve, reject) => {
    tab.on(
      "console",
      (line) => line.type() === "log" && lines.push(line.text()) === count && resolve(),
    );
    tab.on("pageerror", reject).goto(site.url).catch(reject);
  });
  return { lines, site };
}

test("the tarball", async (t) => {
  const { address } = await startServer(t);
  const project = emptyProject(t, { COLLIDE_SERVER: address });
  const source = join(copyOfSource(t, "build/wasm/bin/engine.wasm"), "client-examples/node");
  project.install(`./${project.run("npm", "pack", "--silent", source).trim()}`);
  const browser = await launchBrowser();
  t.after(() => browser.close());

  await t.test("runs its README's examples, and its types check them", () => {
    assert.match(blocks("js")[0], /"local:"/);
    const examples = blocks("js").map((code, i) => project.runExample(code, `${i}.js`));
    project.write("checks.ts", TYPE_CHECKS);
    // With no @types/node.
    const flags = "--noEmit --strict --allowJs --checkJs --target es2022 --module preserve";
    project.tool("tsc", `${flags} checks.ts ${examples.join(" ")}`);
    // Nor the types of the DOM.
    project.tool("tsc", `${flags} --lib es2020 checks.ts`);
  });

  await t.test("runs from a plain module script, and all that it loads is small", async (t) => {
    const [page] = blocks("html");
    const { lines, site } = await printedBy(t, browser, project.cwd, page, promisedBy(page).length);
    assert.deepEqual(lines, promisedBy(page));
    const size = [...site.served.values()].reduce((sum, body) => sum + gzipSync(body).length, 0);
    t.diagnostic(`${size} bytes, gzipped`);
    assert.equal(site.served.size, 3);
    assert.ok(size <= MOST_BYTES, `${size} bytes`);
  });

  await t.test("runs through a bundler, with local: and with a server", async (t) => {
    const http = `127.0.0.1:${await freePort()}`;
    project.write(
      "game.js",
      `import { circle, connect, loadEngine, png } from "collide-client";
      import engine from "collide-client/engine.wasm";
      await loadEngine(engine);
      console.log("ready");
      await new Promise((resolve) => (window.start = resolve));
      const found = [];
      for (const address of ["local:", "ws://${http}"]) {
        const world = await connect(address, { name: "match" });
        world.put(1, { shape: circle(10) });
        found.push((await world.raycast([-20, 0], [20, 0]))[0].fraction);
      }
      await connect("${http}").catch((error) => found.push(error.code));
      try { png("a.png"); } catch (error) { found.push(error.code); }
      console.log(found.join());`,
    );
    project.tool("esbuild", "game.js --bundle --format=esm --loader:.wasm=file --outdir=site");
    const page = '<script type="module" src="game.js"></script>';
    const { site } = await printedBy(t, browser, join(project.cwd, "site"), page, 1);
    await startServer(t, "--http", http, "--allow-origin", site.url);
    const tab = browser.contexts().at(-1).pages()[0];
    const printed = tab.waitForEvent("console", (line) => line.type() === "log");
    await tab.evaluate("start()");
    assert.equal((await printed).text(), "0.25,0.25,UNSUPPORTED,UNSUPPORTED");
  });
});

test("pnpm installs it from a git URL, and without the engine only local: fails", async (t) => {
  const { address } = await startServer(t);
  const project = emptyProject(t, { COLLIDE_SERVER: address });
  const source = copyOfSource(t, ".gitignore");
  const git = ["-C", source, "-c", "user.name=test", "-c", "user.email=test@example.com"];
  for (const words of [["init"], ["add", "."], ["commit", "--message", "All"]]) {
    project.run("git", ...git, ...words);
  }
  const commit = project.run("git", ...git, "rev-parse", "HEAD").trim();
  const allowed = `collide-client@git+file://${source}#${commit}&path:client-examples/node`;
  project.write("pnpm-workspace.yaml", JSON.stringify({ onlyBuiltDependencies: [allowed] }));
  const pnpm = join(ROOT, ".ci/node_modules/.bin/pnpm");
  const store = `--store-dir=${temporaryFolder(t)}`;
  project.run(pnpm, "add", store, `git+file://${source}#path:client-examples/node`);
  const [first] = blocks("js");
  project.runExample(first.replace('connect("local:")', "connect()"));
  assert.throws(() => project.runExample(first), /built without the engine: .*\.\/run npm/);
});
