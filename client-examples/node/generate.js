// Makes src/generated from the protocol: its descriptor, and the types of what codec.ts takes and
// gives.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import protobuf from "protobufjs";

const PROTO = new URL("../../proto/collide/v1/collide.proto", import.meta.url);
const OUT = new URL("src/generated/", import.meta.url);

/** Messages that a result always holds, as zeros if the server left them out. */
const ALWAYS_PRESENT = ["Vec2", "Feature", "Contact", "WorldInfo"];

/** @type {Record<string, string>} */
const SCALARS = { string: "string", bool: "boolean", bytes: "Uint8Array" };

/** @type {Record<string, string>} */
const ZEROS = { string: '""', bool: "false", bytes: "new Uint8Array()" };

/** @type {Record<string, string>} */
const SHORTHANDS = { Vec2: "Vec2 | readonly [number, number]", Moment: "Moment | number" };

/**
 * Every message and enum that `type` can hold, and itself.
 * @param {protobuf.Type | protobuf.Enum} type
 * @param {Set<protobuf.Type | protobuf.Enum>} found
 */
function reachable(type, found = new Set()) {
  found.add(type);
  for (const { resolvedType } of type instanceof protobuf.Type ? type.fieldsArray : []) {
    if (resolvedType && !found.has(resolvedType)) {
      reachable(resolvedType, found);
    }
  }
  return found;
}

/** @param {protobuf.Field} field */
function typeName(field) {
  return field.resolvedType?.name ?? SCALARS[field.type] ?? "number";
}

/** @param {protobuf.Field} field */
function inputMember(field) {
  const name = typeName(field);
  if (field.repeated) {
    return `${field.name}?: ${name === "number" ? "ArrayLike<number>" : `readonly ${name}[]`}`;
  }
  return `${field.name}?: ${SHORTHANDS[name] ?? name}`;
}

/** @param {protobuf.Field} field */
function outputMember(field) {
  const name = typeName(field);
  if (field.repeated) {
    return `${field.name}: ${name}[]`;
  }
  const isMessage = field.resolvedType instanceof protobuf.Type;
  const optional = field.partOf || (isMessage && !ALWAYS_PRESENT.includes(name));
  return `${field.name}${optional ? "?" : ""}: ${name}`;
}

/** @param {protobuf.Enum} type */
function enumOf(type) {
  const prefix = type.valuesById[0].replace("UNSPECIFIED", "");
  const names = Object.assign([], type.valuesById).map((name) => String(name).slice(prefix.length));
  return { prefix, names };
}

/**
 * Its name, number and type, and then "repeated" or the name of its oneof.
 * @param {protobuf.Field} field
 */
function rowOf(field) {
  if (
    !field.resolvedType &&
    !/^(double|fixed32|uint32|uint64|bool|string|bytes)$/.test(field.type)
  ) {
    throw new Error(`wire-reader.ts and wire-writer.ts know no ${field.type}`);
  }
  const label = field.repeated ? "repeated" : field.partOf?.name;
  return [field.name, field.id, field.resolvedType?.name ?? field.type, ...(label ? [label] : [])];
}

/**
 * @param {protobuf.Type | protobuf.Enum} type
 * @param {(field: protobuf.Field) => string} member
 */
function declaration(type, member) {
  /** @param {{ comment: string | null }} commented */
  const doc = ({ comment }) => (comment ? `/** ${comment.replace(/^-+ .*\n*/, "")} */\n` : "");
  if (type instanceof protobuf.Enum) {
    const names = enumOf(type).names.slice(1);
    return `export type ${type.name} = ${names.map((name) => `"${name}"`).join(" | ")};`;
  }
  const members = type.fieldsArray.map((field) => `  ${doc(field)}${member(field)};\n`);
  return `${doc(type)}export interface ${type.name} {\n${members.join("")}}`;
}

/**
 * The source of a result whose every field was left out. A literal is by far the quickest way to
 * make an object.
 * @param {protobuf.Type} type
 * @returns {string}
 */
function blankOf(type) {
  const members = type.fieldsArray.flatMap((field) => {
    const held = field.resolvedType;
    if (field.repeated) {
      return `${field.name}: []`;
    }
    if (field.partOf || (held instanceof protobuf.Type && !ALWAYS_PRESENT.includes(held.name))) {
      return [];
    }
    if (held) {
      const zero = held instanceof protobuf.Type ? blankOf(held) : `"${enumOf(held).names[0]}"`;
      return `${field.name}: ${zero}`;
    }
    return `${field.name}: ${ZEROS[field.type] ?? 0}`;
  });
  return `{ ${members.join(", ")} }`;
}

const { root } = protobuf.parse(readFileSync(PROTO, "utf8"), { alternateCommentMode: true });
root.resolveAll();

/**
 * @param {string} top
 * @param {(field: protobuf.Field) => string} member
 */
function declarations(top, member) {
  return [...reachable(root.lookupType(top))].map((type) => declaration(type, member)).join("\n");
}

mkdirSync(OUT, { recursive: true });
writeFileSync(new URL("input.ts", OUT), declarations("Request", inputMember));
writeFileSync(new URL("output.ts", OUT), declarations("Response", outputMember));

/** @type {Record<string, object>} */
const messages = {};
/** @type {Record<string, object>} */
const enums = {};
for (const type of reachable(root.lookupType("Response"), reachable(root.lookupType("Request")))) {
  if (type instanceof protobuf.Enum) {
    enums[type.name] = enumOf(type);
  } else {
    messages[type.name] = type.fieldsArray.map(rowOf);
  }
}
// A scene within a result has only what was written.
const blanks = [...reachable(root.lookupType("Response"), new Set([root.lookupType("Request")]))]
  .filter((type) => type instanceof protobuf.Type)
  .map((type) => `  ${type.name}: () => (${blankOf(type)}),\n`);
writeFileSync(
  new URL("schema.ts", OUT),
  `export const BLANKS: Record<string, () => Record<string, unknown>> = {\n${blanks.join("")}};
export const MESSAGES: Record<string, [string, number, string, string?][]> = ${JSON.stringify(messages)};
export const ENUMS: Record<string, { prefix: string; names: string[] }> = ${JSON.stringify(enums)};
`,
);
