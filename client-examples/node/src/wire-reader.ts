// Reads protobuf's binary format into plain objects. Bytes that are no such message throw.
import type { Field, Fields, Message } from "./schema.js";
import { WireType, wireTypeOf } from "./wire-writer.js";

/**
 * A `result` has every field, as zero if it was left out, and names for its enums. A `scene` has
 * only what was written, since there unset differs from zero. A `file` is a scene that marks with
 * `$unknowns` each message that has a field which the protocol does not.
 */
export type Form = "result" | "scene" | "file";

const LONGEST_VARINT = 10;
const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

export class Reader {
  readonly #bytes: Uint8Array;
  readonly #view: DataView;
  #position = 0;
  #end: number; // of the message or list that is being read

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.#end = bytes.length;
  }

  /** Passes over so many bytes, and returns where they begin. */
  #take(count: number): number {
    const start = this.#position;
    if (count > this.#end - start) {
      throw new RangeError(`the value at byte ${start} is cut short`);
    }
    this.#position += count;
    return start;
  }

  varint(): number {
    let value = 0;
    for (let i = 0, weight = 1; i < LONGEST_VARINT; i++, weight *= 0x80) {
      const byte = this.#bytes[this.#take(1)]!;
      value += (byte & 0x7f) * weight;
      if (byte < 0x80) {
        return value;
      }
    }
    throw new RangeError(`the number before byte ${this.#position} is too long`);
  }

  #span(): Uint8Array {
    return this.#bytes.subarray(this.#take(this.varint()), this.#position);
  }

  /** Confines reading to the value whose length comes next. Returns the end to go back to. */
  #enter(): number {
    const outer = this.#end;
    const start = this.#take(this.varint());
    this.#end = this.#position;
    this.#position = start;
    return outer;
  }

  #skip(wireType: number): void {
    if (wireType === WireType.VARINT) {
      this.varint();
    } else if (wireType === WireType.LENGTH) {
      this.#span();
    } else if (wireType === WireType.EIGHT_BYTES || wireType === WireType.FOUR_BYTES) {
      this.#take(wireType === WireType.EIGHT_BYTES ? 8 : 4);
    } else {
      throw new RangeError(`there is no wire type ${wireType}`);
    }
  }

  /** A message that comes twice is merged with the `earlier` one. */
  #value(field: Field, form: Form, earlier?: unknown): unknown {
    if (field.message) {
      const outer = this.#enter();
      const inner = field.type === "Request" ? "scene" : form;
      const message = this.message(field.message, inner, earlier as Fields | undefined);
      this.#end = outer;
      return message;
    }
    switch (field.type) {
      case "double":
        return this.#view.getFloat64(this.#take(8), true);
      case "fixed32":
        return this.#view.getUint32(this.#take(4), true);
      case "string":
        return utf8.decode(this.#span());
      case "bytes":
        return this.#span();
      case "bool":
        return this.varint() !== 0;
    }
    const number = this.varint();
    return (form === "result" && field.enum?.names[number]) || number;
  }

  /** Thousands of these come each tick, so they get loops of their own. */
  #column(width: 4 | 8): number[] {
    const view = this.#view;
    const length = this.varint();
    const start = this.#take(length);
    if (length % width !== 0) {
      throw new RangeError(`the list at byte ${start} is cut short`);
    }
    const items = new Array<number>(length / width);
    for (let i = 0, at = start; i < items.length; i++, at += width) {
      items[i] = width === 8 ? view.getFloat64(at, true) : view.getUint32(at, true);
    }
    return items;
  }

  #packed(field: Field, form: Form): unknown[] {
    if (field.type === "double" || field.type === "fixed32") {
      return this.#column(field.type === "double" ? 8 : 4);
    }
    const outer = this.#enter();
    const items = [];
    while (this.#position < this.#end) {
      items.push(this.#value(field, form));
    }
    this.#end = outer;
    return items;
  }

  message(type: Message, form: Form, message = form === "result" ? type.blank!() : {}): Fields {
    while (this.#position < this.#end) {
      const tag = this.varint();
      const field = type.byNumber[Math.floor(tag / 8)];
      const wireType = tag & 7;
      if (!field) {
        this.#skip(wireType);
        if (form === "file") {
          message.$unknowns = true;
        }
      } else if (wireType === wireTypeOf(field) && !field.repeated) {
        message[field.name] = this.#value(field, form, field.message && message[field.name]);
      } else if (wireType === wireTypeOf(field)) {
        ((message[field.name] ??= []) as unknown[]).push(this.#value(field, form));
      } else if (wireType === WireType.LENGTH && field.repeated) {
        const earlier = message[field.name] as unknown[] | undefined;
        const items = this.#packed(field, form);
        message[field.name] = earlier?.length ? earlier.concat(items) : items;
      } else {
        throw new RangeError(`${type.name}.${field.name} has the wrong wire type`);
      }
    }
    return message;
  }
}
