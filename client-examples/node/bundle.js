// Completes dist: the browsers' bundle, and the engine.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

/** @param {string} path */
const here = (path) => fileURLToPath(new URL(path, import.meta.url));

/** @type {import("esbuild").Plugin} */
const browserPlatform = {
  name: "browser-platform",
  setup: ({ onResolve }) =>
    onResolve({ filter: /platform\/node\.js$/ }, () => ({
      path: here("dist/platform/browser.js"),
    })),
};

await build({
  entryPoints: [here("dist/index.js")],
  outfile: here("dist/browser.js"),
  bundle: true,
  format: "esm",
  target: "es2022",
  minify: true,
  plugins: [browserPlatform],
});

const engine = here("../../build/wasm/bin/engine.wasm");
writeFileSync(here("dist/engine.wasm"), existsSync(engine) ? readFileSync(engine) : "");
if (!existsSync(engine)) {
  console.warn("This build has no engine, so `local:` will fail. `./run npm` makes one that has.");
}
