// Plain objects to protobuf and back, driven by the protocol's descriptor.
//
// protobuf.js would drop a misspelt field and wrap a negative id, and the server would then answer
// another question than was asked. So all that goes out is checked here first.
import protobuf from "protobufjs/light.js";

import { CollideError } from "./error.js";
import type * as input from "./generated/input.js";
import type * as output from "./generated/output.js";
import { ALWAYS_PRESENT, SCHEMA } from "./generated/schema.js";

type Fields = Record<string, unknown>;

/** Reads a bytes field that is given as text. */
export type BytesReader = (text: string) => Uint8Array;

const root = protobuf.Root.fromJSON(SCHEMA as protobuf.INamespace);
root.resolveAll();
const Request = root.lookupType("Request");
const Response = root.lookupType("Response");
const Command = root.lookupType("Command");

const snakeCase = (name: string) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
const camelCase = (name: string) => name.replace(/_(.)/g, (_, next: string) => next.toUpperCase());

/** A value that cannot be sent. Each level adds its name on the way out. */
class Fault extends Error {
  path = "";
}

function within<T>(name: string | number, convert: () => T): T {
  try {
    return convert();
  } catch (error) {
    if (error instanceof Fault) {
      error.path = (typeof name === "number" ? `[${name}]` : `.${snakeCase(name)}`) + error.path;
    }
    throw error;
  }
}

function expected(what: string, value: unknown): never {
  const got = typeof value === "object" && value ? "an object" : (JSON.stringify(value) ?? value);
  throw new Fault(`expected ${what}, not ${typeof value === "number" ? value : got}`);
}

const isReal = (value: unknown) => Number.isFinite(value);
const isWhole = (value: unknown) => typeof value === "number" && value >>> 0 === value;

/** What all of an enum's names begin with. */
const prefixOf = (type: protobuf.Enum) => type.valuesById[0]!.replace("UNSPECIFIED", "");

function checkEnum(type: protobuf.Enum, value: unknown): string {
  const prefix = prefixOf(type);
  const names = Object.keys(type.values).map((name) => name.replace(prefix, ""));
  const name = (type.valuesById[value as number] ?? String(value)).replace(prefix, "");
  return names.includes(name) ? name : expected(`one of ${names.slice(1).join(", ")}`, value);
}

function checkValue(field: protobuf.Field, value: unknown, readBytes?: BytesReader): unknown {
  const type = field.resolvedType;
  if (type instanceof protobuf.Type) {
    return checkMessage(type, value, readBytes);
  }
  if (type instanceof protobuf.Enum) {
    return type.values[prefixOf(type) + checkEnum(type, value)];
  }
  switch (field.type) {
    case "string":
      return typeof value === "string" ? value : expected("a string", value);
    case "bool":
      return typeof value === "boolean" ? value : expected("true or false", value);
    case "bytes":
      if (typeof value === "string" && readBytes) {
        return readBytes(value);
      }
      return value instanceof Uint8Array ? Buffer.from(value) : expected("bytes", value);
  }
  const number = typeof value === "string" && value.trim() !== "" ? Number(value) : value;
  if (field.type === "double") {
    return isReal(number) ? number : expected("a finite number", value);
  }
  return isWhole(number) ? number : expected("a whole number from 0 to 4294967295", value);
}

function checkList(field: protobuf.Field, list: unknown, readBytes?: BytesReader): unknown[] {
  if (!Array.isArray(list) && !ArrayBuffer.isView(list)) {
    expected("an array", list);
  }
  // Thousands of numbers come this way each tick, and nearly all need no more than this.
  const isNumeric = ["double", "uint32", "fixed32"].includes(field.type);
  const isPlain = field.type === "double" ? isReal : isWhole;
  const items = Array.from(list as unknown[]);
  for (let i = 0; i < items.length; i++) {
    if (!isNumeric || !isPlain(items[i])) {
      items[i] = within(i, () => checkValue(field, items[i], readBytes));
    }
  }
  return items;
}

function expandShorthand(type: protobuf.Type, value: unknown): unknown {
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

function checkMessage(type: protobuf.Type, given: unknown, readBytes?: BytesReader): Fields {
  const value = expandShorthand(type, given);
  if (typeof value !== "object" || value === null || Array.isArray(value)) {
    expected(`an object (a ${type.name})`, value);
  }
  if ("$unknowns" in value) {
    throw new Fault(`this ${type.name} has a field that the protocol does not`);
  }
  const message: Fields = {};
  for (const [key, item] of Object.entries(value)) {
    if (item === undefined || item === null) {
      continue;
    }
    within(key, () => {
      const name = Object.hasOwn(type.fields, key) ? key : camelCase(key);
      const field = Object.hasOwn(type.fields, name) && type.fields[name];
      if (!field) {
        throw new Fault(`a ${type.name} has only ${Object.keys(type.fields).join(", ")}`);
      }
      const rival = (field.partOf?.oneof ?? [name]).find((other) => other in message);
      if (rival) {
        throw new Fault(`cannot be given together with ${rival}`);
      }
      message[name] = (field.repeated ? checkList : checkValue)(field, item, readBytes);
    });
  }
  return message;
}

/**
 * A deep copy of a message of the named type, with its shorthands written out. It also takes the
 * protobuf JSON mapping. Throws INVALID at the first value that does not fit.
 */
export function check<T>(type: string | protobuf.Type, value: T, readBytes?: BytesReader): T {
  try {
    const resolved = typeof type === "string" ? root.lookupType(type) : type;
    return checkMessage(resolved, value, readBytes) as T;
  } catch (error) {
    throw error instanceof Fault
      ? new CollideError("INVALID", error.message, error.path.slice(1))
      : error;
  }
}

/** A Request of one command. Joined end to end, such requests are one with all their commands. */
export function encodeCommand(command: input.Command): Uint8Array {
  return encodeChecked(check(Command, command));
}

/** The same for a command that is made of values that have been checked already. */
export function encodeChecked(command: input.Command): Uint8Array {
  return Request.encode({ commands: [command] }).finish();
}

export function encodeScene(scene: input.Request): Uint8Array {
  return Request.encode(scene).finish();
}

function plainValue(field: protobuf.Field, value: unknown): unknown {
  const type = field.resolvedType;
  if (type === Request) {
    return Request.toObject(value as protobuf.Message); // in a scene, unset differs from zero
  }
  if (type instanceof protobuf.Type) {
    return plainMessage(type, value as Fields);
  }
  if (type instanceof protobuf.Enum) {
    return type.valuesById[value as number]?.replace(prefixOf(type), "") ?? value;
  }
  return field.long ? Number(value) : value;
}

function plainMessage(type: protobuf.Type, message: Fields): Fields {
  const plain: Fields = {};
  for (const field of type.fieldsArray) {
    const held = field.resolvedType;
    const value = message[field.name];
    if (field.repeated) {
      const list = value as unknown[];
      plain[field.name] = held ? list.map((item) => plainValue(field, item)) : list.slice();
    } else if (Object.hasOwn(message, field.name)) {
      plain[field.name] = plainValue(field, value);
    } else if (field.partOf) {
      continue;
    } else if (!(held instanceof protobuf.Type)) {
      plain[field.name] = field.bytes ? new Uint8Array() : plainValue(field, value);
    } else if (ALWAYS_PRESENT.includes(held.name)) {
      plain[field.name] = plainMessage(held, held.create() as unknown as Fields);
    }
  }
  return plain;
}

export function decodeResponse(bytes: Uint8Array): output.Response {
  const response: unknown = plainMessage(Response, Response.decode(bytes) as unknown as Fields);
  return response as output.Response;
}

/** Keeps the fields that it does not know, for `check` to refuse. */
export function decodeScene(bytes: Uint8Array): input.Request {
  const reader = Object.assign(protobuf.Reader.create(bytes), { discardUnknown: false });
  return Request.decode(reader) as input.Request;
}
