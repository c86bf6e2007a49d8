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

/**
 * @param {protobuf.Type | protobuf.Enum} type
 * @param {(field: protobuf.Field) => string} member
 */
function declaration(type, member) {
  /** @param {{ comment: string | null }} commented */
  const doc = ({ comment }) => (comment ? `/** ${comment.replace(/^-+ .*\n*/, "")} */\n` : "");
  if (type instanceof protobuf.Enum) {
    const [zero, ...names] = Object.keys(type.values);
    const prefix = zero.length - "UNSPECIFIED".length;
    return `export type ${type.name} = ${names.map((name) => `"${name.slice(prefix)}"`).join(" | ")};`;
  }
  const members = type.fieldsArray.map((field) => `  ${doc(field)}${member(field)};\n`);
  return `${doc(type)}export interface ${type.name} {\n${members.join("")}}`;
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
writeFileSync(
  new URL("schema.ts", OUT),
  `export const ALWAYS_PRESENT = ${JSON.stringify(ALWAYS_PRESENT)};\n` +
    `export const SCHEMA: object = ${JSON.stringify(root.toJSON())};\n`,
);
