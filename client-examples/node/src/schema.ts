// The protocol's messages and enums, linked to each other.
import { BLANKS, ENUMS, MESSAGES } from "./generated/schema.js";

export interface Enum {
  /** What all of its names begin with in the protocol. */
  prefix: string;
  /** Without that, by number. */
  names: string[];
}

export interface Field {
  name: string;
  number: number;
  type: string;
  repeated: boolean;
  /** The names of all the fields of its oneof, if it is in one. */
  oneof?: string[];
  message?: Message;
  enum?: Enum;
}

export interface Message {
  name: string;
  fields: Map<string, Field>;
  byNumber: (Field | undefined)[];
  /** For those that a result can hold: makes one with every field left out. */
  blank?(): Fields;
}

export type Fields = Record<string, unknown>;

const messages = new Map<string, Message>();

export function messageNamed(name: string): Message {
  const known = messages.get(name);
  if (known) {
    return known;
  }
  const message: Message = { name, fields: new Map(), byNumber: [], blank: BLANKS[name] };
  messages.set(name, message);
  const rows = MESSAGES[name]!;
  for (const [fieldName, number, type, label] of rows) {
    const repeated = label === "repeated";
    const rivals = label && !repeated ? rows.filter((row) => row[3] === label) : undefined;
    const field: Field = {
      name: fieldName,
      number,
      type,
      repeated,
      oneof: rivals?.map(([rival]) => rival),
      message: MESSAGES[type] && messageNamed(type),
      enum: ENUMS[type],
    };
    message.fields.set(fieldName, field);
    message.byNumber[number] = field;
  }
  return message;
}
