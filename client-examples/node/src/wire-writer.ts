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

const SLAB_BYTES = 1 << 18;
const LONGEST_NUMBER = 8;
const IS_LITTLE_ENDIAN = new Uint8Array(Uint16Array.of(1).buffer)[0] === 1;
const utf8 = new TextEncoder();

/** Of a number below 2^32. */
const varintLength = (value: number) => Math.floor((38 - Math.clz32(value | 1)) / 7);

/** Writes one result after another into a slab, since a buffer for each costs more than its bytes. */
class Writer {
  #slab = new Uint8Array(SLAB_BYTES);
  #view = new DataView(this.#slab.buffer);
  #start = 0; // of the result in hand
  #end = 0;

  /** Gives what has been written since the last call. */
  collect(): Uint8Array {
    const written = this.#slab.subarray(this.#start, this.#end);
    this.#start = this.#end;
    if (this.#slab.length > SLAB_BYTES) {
      this.#moveTo(SLAB_BYTES);
    }
    return written;
  }

  giveBack(last: Uint8Array): void {
    if (last.buffer === this.#slab.buffer && last.byteOffset + last.length === this.#end) {
      this.#start = this.#end = last.byteOffset;
    }
  }

  #moveTo(capacity: number): void {
    const begun = this.#slab.subarray(this.#start, this.#end);
    this.#slab = new Uint8Array(capacity);
    this.#slab.set(begun);
    this.#view = new DataView(this.#slab.buffer);
    this.#start = 0;
    this.#end = begun.length;
  }

  #reserve(count: number): void {
    if (this.#end + count > this.#slab.length) {
      this.#moveTo(Math.max(SLAB_BYTES, 2 * (this.#end - this.#start + count)));
    }
  }

  /** Below 2^53. */
  varint(value: number): void {
    this.#reserve(LONGEST_NUMBER);
    for (; value >= 0x80; value = Math.floor(value / 0x80)) {
      this.#slab[this.#end++] = value | 0x80;
    }
    this.#slab[this.#end++] = value;
  }

  /** Appends the parts, after the sum of their lengths. */
  span(parts: readonly Uint8Array[]): void {
    const length = parts.reduce((sum, part) => sum + part.length, 0);
    this.varint(length);
    this.#reserve(length);
    for (const part of parts) {
      this.#slab.set(part, this.#end);
      this.#end += part.length;
    }
  }

  /** Its length is known only afterwards. One byte is left for that, which is mostly enough. */
  #nested(type: Message, message: Fields): void {
    this.varint(0);
    const offset = this.#end - this.#start; // a position would not outlast a move to a new slab
    this.message(type, message);
    const length = this.#end - this.#start - offset;
    if (length < 0x80) {
      this.#slab[this.#start + offset - 1] = length;
      return;
    }
    this.#reserve(LONGEST_NUMBER);
    const begin = this.#start + offset;
    const more = varintLength(length) - 1;
    this.#slab.copyWithin(begin + more, begin, this.#end);
    this.#end = begin - 1;
    this.varint(length);
    this.#end += length;
  }

  #value({ type, message }: Field, value: unknown): void {
    if (message) {
      this.#nested(message, value as Fields);
    } else if (type === "double") {
      this.#reserve(8);
      this.#view.setFloat64(this.#end, value as number, true);
      this.#end += 8;
    } else if (type === "fixed32") {
      this.#reserve(4);
      this.#view.setUint32(this.#end, value as number, true);
      this.#end += 4;
    } else if (type === "string" || type === "bytes") {
      this.span([typeof value === "string" ? utf8.encode(value) : (value as Uint8Array)]);
    } else {
      this.varint(Number(value));
    }
  }

  #field(field: Field, value: unknown): void {
    this.varint((field.number << 3) | wireTypeOf(field));
    this.#value(field, value);
  }

  #packed({ type }: Field, items: ArrayLike<number>): void {
    if (type !== "double" && type !== "fixed32") {
      const numbers = Array.from(items, Number);
      this.varint(numbers.reduce((sum, number) => sum + varintLength(number), 0));
      numbers.forEach((number) => this.varint(number));
      return;
    }
    const Column = type === "double" ? Float64Array : Uint32Array;
    const width = Column.BYTES_PER_ELEMENT;
    if (IS_LITTLE_ENDIAN && items instanceof Column) {
      return this.span([new Uint8Array(items.buffer, items.byteOffset, items.byteLength)]);
    }
    this.varint(width * items.length);
    this.#reserve(width * items.length);
    for (let i = 0; i < items.length; i++, this.#end += width) {
      if (width === 8) {
        this.#view.setFloat64(this.#end, items[i]!, true);
      } else {
        this.#view.setUint32(this.#end, items[i]!, true);
      }
    }
  }

  #list(field: Field, items: ArrayLike<unknown>): void {
    if (wireTypeOf(field) === WireType.LENGTH) {
      for (let i = 0; i < items.length; i++) {
        this.#field(field, items[i]);
      }
    } else if (items.length > 0) {
      this.varint((field.number << 3) | WireType.LENGTH);
      this.#packed(field, items as ArrayLike<number>);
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

/** The bytes share their buffer with others, so copy any that are to be kept. */
export function encode(type: Message, message: object): Uint8Array {
  writer.message(type, message as Fields);
  return writer.collect();
}

/** The parts as one message of a stream, with its length in front. */
export function frame(parts: readonly Uint8Array[]): Uint8Array {
  writer.span(parts);
  return writer.collect();
}

/** Lets the room of the newest result be used again. */
export function giveBack(bytes: Uint8Array): void {
  writer.giveBack(bytes);
}
