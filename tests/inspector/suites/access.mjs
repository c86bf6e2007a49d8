// Tokens, links, and a server that is not there.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";

import { aim, moveHero, open, press, shows, STEP, LEVEL } from "../driver.mjs";

const TOKENS = { token: "the-writers-own-token", "read-token": "a-token-for-watching" };

/** With no click: the field has the focus. */
async function signIn(page, token) {
  await page.locator("#token:focus").waitFor();
  await page.keyboard.type(token);
  await press(page, "Enter");
}

test("the page needs no token, and its data needs only the read token", async (t) => {
  const { page } = await open(t, { tokens: TOKENS, commands: [] });
  await shows(page, "#curtain", /needs a token/);
  await signIn(page, "a guess");
  await shows(page, "#curtain", /refused/);
  await signIn(page, TOKENS["read-token"]);

  await shows(page, "#curtain", /No named worlds.*Set TOKEN/s);
  const command = `${await page.innerText("#example")} --silent --fail --noproxy '*'`;
  execFileSync("sh", ["-c", command], { env: { ...process.env, TOKEN: TOKENS.token } });
  await shows(page, "#summary", /2 bodies/);
  await page.click("#pause");
  await shows(page, "#summary", /private copy/);
});

test("a token for one world shows that world, pauses it, and shows no other", async (t) => {
  const { server, page } = await open(t, {
    tokens: TOKENS,
    commands: [...LEVEL, moveHero(140), STEP],
  });
  await server.write("another-tenant", ...LEVEL);
  await signIn(page, server.tokenFor("match", "--read-only"));
  await shows(page, "#time", /time 1/);
  assert.doesNotMatch(await page.content(), /another-tenant/);
  await press(page, "ArrowLeft");
  await aim(page, [250, 70], [390, 70]);
  await shows(page, "#answer", /HIT.*hero/s);
  await press(page, " ");
  await shows(page, "#answer", /MISS/);

  await page.goto(`${server.url}#another-tenant`);
  await shows(page, "#curtain", /only for the world "match"/);
});

test("a link with a bad name says what a name is", async (t) => {
  const { page } = await open(t, { hash: "#no good/name%" });
  await shows(page, "#curtain", /cannot be shown.*1 to 128/s);
  await page.selectOption("#world", "match");
  await shows(page, "#summary", /3 bodies/);
});

test("a server that has stopped answering is reported until it goes on", async (t) => {
  const { server, page } = await open(t);
  await shows(page, "#mode", /live/);
  server.process.kill("SIGSTOP");
  try {
    await shows(page, "#notice", /stopped answering/);
    await shows(page, "#mode", /stalled/);
    assert.doesNotMatch(await page.innerText("#summary"), /writer/);
  } finally {
    server.process.kill("SIGCONT");
  }
  await shows(page, "#mode", /live/);
  await page.locator("#notice").waitFor({ state: "hidden" });
});
