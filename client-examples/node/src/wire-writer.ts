// Writes protobuf's binary format. It trusts its values, which codec.ts has checked.
import type { Field, Fields, Message } from "./schema.js";

export const WireType = { VARINT: 0, EIGHT_BYTES: 1, LENGTH: 2, FOUR_BYTES: 5 } as const;

export function wireTypeOf({ type, message }: Field): number {
  if (message || type === "string" || type === "bytes") {
    return WireType.LENGTH;
  }
  if (type === "double") {
    return WireType.EIGHT_BYTES;
  }
  return type === "fixed32" ? WireType.FOUR_BYTES : WireType.VARINT;
}

const USUAL_CAPACITY = 1 << 16;
const KEPT_CAPACITY = 1 << 22;
const LONGEST_NUMBER = 8;
const utf8 = new TextEncoder();

class Writer {
  #bytes = new Uint8Array(USUAL_CAPACITY);
  #view = new DataView(this.#bytes.buffer);
  #size = 0;

  /** Gives what `write` has written. */
  collect(write: () => void): Uint8Array {
    this.#size = 0;
    write();
    const written = this.#bytes.slice(0, this.#size);
    if (this.#bytes.length > KEPT_CAPACITY) {
      this.#resize(USUAL_CAPACITY);
    }
    return written;
  }

  #resize(capacity: number): void {
    const old = this.#bytes.subarray(0, capacity);
    this.#bytes = new Uint8Array(capacity);
    this.#bytes.set(old);
    this.#view = new DataView(this.#bytes.buffer);
  }

  #reserve(count: number): void {
    if (this.#size + count > this.#bytes.length) {
      this.#resize(2 * (this.#size + count));
    }
  }

  /** Below 2^53. */
  varint(value: number): void {
    this.#reserve(LONGEST_NUMBER);
    for (; value >= 0x80; value = Math.floor(value / 0x80)) {
      this.#bytes[this.#size++] = value | 0x80;
    }
    this.#bytes[this.#size++] = value;
  }

  #span(bytes: Uint8Array): void {
    this.varint(bytes.length);
    this.#reserve(bytes.length);
    this.#bytes.set(bytes, this.#size);
    this.#size += bytes.length;
  }

  /** Leaves a byte for the length of what follows, which is mostly enough. */
  #beginLength(): number {
    this.varint(0);
    return this.#size;
  }

  #endLength(start: number): void {
    const length = this.#size - start;
    if (length < 0x80) {
      this.#bytes[start - 1] = length;
      return;
    }
    const more = Math.floor((31 - Math.clz32(length)) / 7);
    this.#reserve(more);
    this.#bytes.copyWithin(start + more, start, this.#size);
    this.#size = start - 1;
    this.varint(length);
    this.#size += length;
  }

  #value({ type, message }: Field, value: unknown): void {
    if (message) {
      const start = this.#beginLength();
      this.message(message, value as Fields);
      this.#endLength(start);
    } else if (type === "double") {
      this.#reserve(8);
      this.#view.setFloat64(this.#size, value as number, true);
      this.#size += 8;
    } else if (type === "fixed32") {
      this.#reserve(4);
      this.#view.setUint32(this.#size, value as number, true);
      this.#size += 4;
    } else if (type === "string" || type === "bytes") {
      this.#span(typeof value === "string" ? utf8.encode(value) : (value as Uint8Array));
    } else {
      this.varint(Number(value));
    }
  }

  #field(field: Field, value: unknown): void {
    this.varint((field.number << 3) | wireTypeOf(field));
    this.#value(field, value);
  }

  #list(field: Field, items: ArrayLike<unknown>): void {
    if (wireTypeOf(field) === WireType.LENGTH) {
      for (let i = 0; i < items.length; i++) {
        this.#field(field, items[i]);
      }
    } else if (items.length > 0) {
      this.varint((field.number << 3) | WireType.LENGTH);
      const start = this.#beginLength();
      for (let i = 0; i < items.length; i++) {
        this.#value(field, items[i]);
      }
      this.#endLength(start);
    }
  }

  message(type: Message, message: Fields): void {
    for (const name in message) {
      const field = type.fields.get(name)!;
      const value = message[name];
      if (value === undefined) {
        continue;
      }
      if (field.repeated) {
        this.#list(field, value as ArrayLike<unknown>);
      } else if (value || field.oneof) {
        this.#field(field, value);
      }
    }
  }
}

const writer = new Writer();

export function encode(type: Message, message: object): Uint8Array {
  return writer.collect(() => writer.message(type, message as Fields));
}

/** What goes in front of a message on a stream. */
export function encodeLength(length: number): Uint8Array {
  return writer.collect(() => writer.varint(length));
}
