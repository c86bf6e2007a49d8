// The library's reader and writer of protobuf, judged by protobuf.js.
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";

import { messageNamed } from "../../client-examples/node/dist/schema.js";
import { Reader } from "../../client-examples/node/dist/wire-reader.js";
import { encode } from "../../client-examples/node/dist/wire-writer.js";
import { ROOT } from "./support.mjs";

const protobuf = createRequire(join(ROOT, "client-examples/node/"))("protobufjs");
const root = protobuf.loadSync(join(ROOT, "proto/collide/v1/collide.proto")).resolveAll();

let seed = 1;
const below = (count) => (seed = (seed * 48271) % 2147483647) % count;
const oneOf = (...values) => values[below(values.length)];
// About each size at which a length takes another byte.
const length = () => (below(40) ? oneOf(1, 2, 15, 16, 127, 128) : oneOf(16383, 16384, 70000));

const VALUES = {
  double: () => oneOf(1e-310, -1.5, 1e9, Math.PI),
  fixed32: () => oneOf(1, 2 ** 31, 2 ** 32 - 1),
  uint32: () => oneOf(1, 127, 128, 2 ** 31, 2 ** 32 - 1),
  uint64: () => oneOf(1, 2 ** 32, 2 ** 53 - 1),
  bool: () => true,
  string: () => oneOf("a", "\ufeffé", "😀").repeat(length()),
  bytes: () => Buffer.alloc(length(), below(256)),
};

function invent(type) {
  const message = {};
  for (const field of type.fieldsArray.toSorted((a, b) => a.id - b.id)) {
    const held = field.resolvedType;
    const rivals = field.partOf?.oneof ?? [];
    if (below(Math.max(rivals.length, 2)) === 0 && !rivals.some((name) => name in message)) {
      const value = held ? () => (held.values ? 1 : invent(held)) : VALUES[field.type];
      const count = field.packed && !held && protobuf.types.packed[field.type] >= 0 ? length() : 2;
      message[field.name] = field.repeated ? Array.from({ length: count }, value) : value();
    }
  }
  return message;
}

test("random messages are the same bytes as protobuf.js writes, and are read back", () => {
  for (let round = 0; round < 1500; round++) {
    const name = oneOf("Request", "Response");
    const message = invent(root.lookupType(name));
    const bytes = Buffer.from(encode(messageNamed(name), message));
    assert.ok(bytes.equals(root.lookupType(name).encode(message).finish()));
    assert.deepEqual(new Reader(bytes).message(messageNamed(name), "scene"), message);
  }
});

test("a zero is written only where it differs from unset", () => {
  assert.equal(encode(messageNamed("Vec2"), { x: 0, y: undefined }).length, 0);
  assert.equal(encode(messageNamed("Step"), { time: 0 }).length, 9);
});

test("a list may come unpacked, a message in two halves, and an unknown field is passed over", () => {
  const read = (name, form, ...bytes) =>
    new Reader(Uint8Array.from(bytes)).message(messageNamed(name), form);
  assert.deepEqual(read("Filter", "file", 16, 5, 18, 2, 6, 7), { ignore: [5, 6, 7] });
  assert.deepEqual(read("Response", "result", 26, 2, 8, 1, 120, 9, 26, 3, 18, 1, 65), {
    id: 0,
    results: [],
    error: { ...read("Error", "result"), code: "INVALID", message: "A" },
  });
  assert.deepEqual(read("Filter", "file", 120, 9), { $unknowns: true });
  for (const broken of [
    [8],
    [26, 1, 8, 1],
    [26, 9],
    [13, 0, 0, 0, 0],
    [123],
    [26, 3, 18, 1, 255],
  ]) {
    assert.throws(() => read("Response", "result", ...broken), String(broken));
  }
});
