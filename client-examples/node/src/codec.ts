// Plain objects to protobuf and back, driven by the protocol's descriptor.
//
// A misspelt field or a negative id must not reach the server as another question than was asked.
// So all that goes out is checked here first.
import { CollideError } from "./error.js";
import type * as input from "./generated/input.js";
import type * as output from "./generated/output.js";
import { type Enum, type Field, type Fields, type Message, messageNamed } from "./schema.js";
import { Reader } from "./wire-reader.js";
import { encode } from "./wire-writer.js";

/** Reads a bytes field that is given as text. */
export type BytesReader = (text: string) => Uint8Array;

const Request = messageNamed("Request");
const Response = messageNamed("Response");

const snakeCase = (name: string) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
const camelCase = (name: string) => name.replace(/_(.)/g, (_, next: string) => next.toUpperCase());

/** A value that cannot be sent. Each level adds its name on the way out. */
class Fault extends Error {
  path = "";
}

function passOn(error: unknown, name: string | number): never {
  if (error instanceof Fault) {
    error.path = (typeof name === "number" ? `[${name}]` : `.${snakeCase(name)}`) + error.path;
  }
  throw error;
}

function expected(what: string, value: unknown): never {
  const got = typeof value === "object" && value ? "an object" : (JSON.stringify(value) ?? value);
  throw new Fault(`expected ${what}, not ${typeof value === "number" ? value : got}`);
}

const isReal = (value: unknown) => Number.isFinite(value);
const isWhole = (value: unknown) => typeof value === "number" && value >>> 0 === value;

function checkEnum({ prefix, names }: Enum, value: unknown): number {
  const index = /^\d+$/.test(String(value)) ? Number(value) : undefined;
  const number = index ?? names.indexOf(String(value).replace(prefix, ""));
  return names[number] ? number : expected(`one of ${names.slice(1).join(", ")}`, value);
}

function checkValue(field: Field, value: unknown, readBytes?: BytesReader): unknown {
  if (field.type === "double" && isReal(value)) {
    return value;
  }
  if (field.message) {
    return checkMessage(field.message, value, readBytes);
  }
  if (field.enum) {
    return checkEnum(field.enum, value);
  }
  switch (field.type) {
    case "string":
      // Half a surrogate pair would be sent as U+FFFD, and so as another name.
      return typeof value === "string" && !/\p{Surrogate}/u.test(value)
        ? value
        : expected("a string of Unicode characters", value);
    case "bool":
      return typeof value === "boolean" ? value : expected("true or false", value);
    case "bytes":
      if (typeof value === "string" && readBytes) {
        return readBytes(value);
      }
      return value instanceof Uint8Array ? new Uint8Array(value) : expected("bytes", value);
  }
  const number = typeof value === "string" && value.trim() !== "" ? Number(value) : value;
  if (field.type === "double") {
    return isReal(number) ? number : expected("a finite number", value);
  }
  if (field.type === "uint64") {
    const isExact = Number.isSafeInteger(number) && (number as number) >= 0;
    return isExact ? number : expected("a whole number below 2^53", value);
  }
  return isWhole(number) ? number : expected("a whole number from 0 to 4294967295", value);
}

function checkList(field: Field, list: unknown, readBytes?: BytesReader): unknown[] {
  if (!Array.isArray(list) && !ArrayBuffer.isView(list)) {
    expected("an array", list);
  }
  // Thousands of numbers come this way each tick, and nearly all need no more than this.
  const isNumeric = ["double", "uint32", "fixed32"].includes(field.type);
  const isPlain = field.type === "double" ? isReal : isWhole;
  const items = Array.from(list as unknown[]);
  for (let i = 0; i < items.length; i++) {
    if (!isNumeric || !isPlain(items[i])) {
      try {
        items[i] = checkValue(field, items[i], readBytes);
      } catch (error) {
        passOn(error, i);
      }
    }
  }
  return items;
}

function expandShorthand(type: Message, value: unknown): unknown {
  if (type.name === "Moment" && typeof value === "number") {
    return { time: value };
  }
  if (type.name === "Vec2" && Array.isArray(value)) {
    return value.length === 2 ? { x: value[0], y: value[1] } : expected("[x, y]", value);
  }
  // Whatever has a position is a point: a body, or a game's own object.
  if (type.name === "Vec2" && value instanceof Object && "x" in value && "y" in value) {
    return { x: value.x, y: value.y };
  }
  return value;
}

/** The field that a key names, if `message` has room for it. */
function fieldFor(type: Message, key: string, message: Fields): Field {
  const field = type.fields.get(key) ?? type.fields.get(camelCase(key));
  if (!field) {
    throw new Fault(`a ${type.name} has only ${[...type.fields.keys()].join(", ")}`);
  }
  // Without a oneof, only the other spelling of its name can be there already.
  const rivals = field.oneof ?? (message[field.name] === undefined ? undefined : [field.name]);
  const rival = rivals && Object.keys(message).find((name) => rivals.includes(name));
  if (rival) {
    throw new Fault(`cannot be given together with ${rival}`);
  }
  return field;
}

function checkMessage(type: Message, given: unknown, readBytes?: BytesReader): Fields {
  const value = expandShorthand(type, given);
  if (typeof value !== "object" || value === null || Array.isArray(value)) {
    expected(`an object (a ${type.name})`, value);
  }
  if ("$unknowns" in value) {
    throw new Fault(`this ${type.name} has a field that the protocol does not`);
  }
  const message: Fields = {};
  for (const key of Object.keys(value)) {
    const item = (value as Fields)[key];
    if (item === undefined || item === null) {
      continue;
    }
    try {
      const field = fieldFor(type, key, message);
      message[field.name] = (field.repeated ? checkList : checkValue)(field, item, readBytes);
    } catch (error) {
      passOn(error, key);
    }
  }
  return message;
}

/**
 * A deep copy of a message of the named type, with its shorthands written out. It also takes the
 * protobuf JSON mapping. Throws INVALID at the first value that does not fit.
 */
export function check<T>(type: string, value: T, readBytes?: BytesReader): T {
  try {
    return checkMessage(messageNamed(type), value, readBytes) as T;
  } catch (error) {
    throw error instanceof Fault
      ? new CollideError("INVALID", error.message, error.path.slice(1))
      : error;
  }
}

/** A Request of one command. Joined end to end, such requests are one with all their commands. */
export function encodeCommand(command: input.Command): Uint8Array {
  return encodeChecked(check("Command", command));
}

/** The same for a command that is made of values that have been checked already. */
export function encodeChecked(command: input.Command): Uint8Array {
  return encode(Request, { commands: [command] });
}

export function encodeScene(scene: input.Request): Uint8Array {
  return encode(Request, scene).slice();
}

export function decodeResponse(bytes: Uint8Array): output.Response {
  return new Reader(bytes).message(Response, "result") as unknown as output.Response;
}

/** Marks the fields that it does not know, for `check` to refuse. */
export function decodeScene(bytes: Uint8Array): input.Request {
  return new Reader(bytes).message(Request, "file");
}
