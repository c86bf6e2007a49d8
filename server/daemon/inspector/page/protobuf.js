// Protobuf's binary encoding, driven by schema.js. A frame in JSON is several times the size, and
// too slow to write and parse for every tick of a large world.

import { MESSAGES } from "./schema.js";

/** @typedef {{type: string, name: string, number: number, repeated: boolean}} Field */
/** @typedef {{fields: Field[], byNumber: Field[], blank: Record<string, unknown>}} Layout */

const [VARINT, FIXED64, DELIMITED] = [0, 1, 2];

/** @type {Record<string, unknown>} */
const ZEROS = { uint: 0, fixed32: 0, double: 0, bool: false, string: "", bytes: new Uint8Array() };

// A list of these may come packed, as one delimited field.
const PACKABLE = new Set(["uint", "fixed32", "double", "bool"]);

// Stands for every repeated field that has no item.
/** @type {readonly unknown[]} */
const NONE = Object.freeze([]);

const utf8 = { encoder: new TextEncoder(), decoder: new TextDecoder() };

/** @param {string} declarations @returns {Layout} */
function layOut(declarations) {
  // Parts are left as bytes, so that they are decoded only when they change.
  const lazy = declarations.replace(/\bPart\[\]/, "bytes[]");
  const fields = [...lazy.matchAll(/(\w+)(\[\])? (\w+) (\d+)/g)].map(
    ([, type, brackets, name, number]) => ({ type, name, number: +number, repeated: !!brackets }),
  );
  /** @type {Field[]} */
  const byNumber = [];
  fields.forEach((field) => (byNumber[field.number] = field));
  const zeros = fields.map(({ type, name, repeated }) => [
    name,
    repeated ? NONE : (ZEROS[type] ?? null),
  ]);
  return { fields, byNumber, blank: Object.fromEntries(zeros) };
}

const LAYOUTS = new Map(Object.entries(MESSAGES).map(([name, text]) => [name, layOut(text)]));

/** @param {string} type */
function layoutOf(type) {
  return /** @type {Layout} */ (LAYOUTS.get(type));
}

/** @param {number} value @returns {number[]} */
function varint(value) {
  // An epoch has more bits than JavaScript's shifts do.
  return value < 128 ? [value] : [(value % 128) | 128, ...varint(Math.floor(value / 128))];
}

/** @param {Field} field @param {any} value @returns {number[]} */
function encodeField({ type, number }, value) {
  if (type === "uint" || type === "bool") {
    return [...varint((number << 3) | VARINT), ...varint(Number(value))];
  }
  if (type === "double") {
    const view = new DataView(new ArrayBuffer(8));
    view.setFloat64(0, value, true);
    return [...varint((number << 3) | FIXED64), ...new Uint8Array(view.buffer)];
  }
  const bytes = type === "string" ? utf8.encoder.encode(value) : encode(type, value);
  return [...varint((number << 3) | DELIMITED), ...varint(bytes.length), ...bytes];
}

/** @param {string} type @param {Record<string, unknown>} message */
export function encode(type, message) {
  const bytes = layoutOf(type).fields.flatMap((field) =>
    [message[field.name] ?? []].flat().flatMap((value) => encodeField(field, value)),
  );
  return Uint8Array.from(bytes);
}

class Reader {
  at = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  varint() {
    let value = 0;
    for (let weight = 1; ; weight *= 128) {
      const byte = this.view.getUint8(this.at++);
      value += (byte & 127) * weight;
      if (byte < 128) {
        return value;
      }
    }
  }

  double() {
    this.at += 8;
    return this.view.getFloat64(this.at - 8, true);
  }

  /** @param {number} wireType */
  skip(wireType) {
    const number = wireType === VARINT || wireType === DELIMITED ? this.varint() : 0;
    this.at += [0, 8, number, 0, 0, 4][wireType];
  }

  /** @param {string} type */
  value(type) {
    if (type === "double") {
      return this.double();
    }
    if (type === "fixed32") {
      return this.view.getUint32((this.at += 4) - 4, true);
    }
    const number = this.varint();
    if (type === "uint" || type === "bool") {
      return type === "bool" ? number !== 0 : number;
    }
    if (type === "string" || type === "bytes") {
      const bytes = this.bytes.subarray(this.at, (this.at += number));
      return type === "string" ? utf8.decoder.decode(bytes) : bytes;
    }
    return this.message(layoutOf(type), this.at + number);
  }

  /** @param {Layout} layout @param {number} end @returns {any} */
  message({ byNumber, blank }, end) {
    /** @type {any} */
    const message = { ...blank };
    while (this.at < end) {
      const tag = this.varint();
      const field = byNumber[tag >>> 3];
      if (!field) {
        this.skip(tag & 7);
      } else if (!field.repeated) {
        message[field.name] = this.value(field.type);
      } else {
        const items =
          message[field.name] === NONE ? (message[field.name] = []) : message[field.name];
        if (PACKABLE.has(field.type) && (tag & 7) === DELIMITED) {
          const size = this.varint();
          for (const last = this.at + size; this.at < last;) {
            items.push(this.value(field.type));
          }
        } else {
          items.push(this.value(field.type));
        }
      }
    }
    return message;
  }
}

/** Fields of bytes share memory with `bytes`. @param {string} type @param {Uint8Array} bytes */
export function decode(type, bytes) {
  return new Reader(bytes).message(layoutOf(type), bytes.length);
}
