import type * as input from "./generated/input.js";
import type * as output from "./generated/output.js";

const FIRST_CELL = 0x80; // in the first byte of Bits

/** What a body's masks were when the first of their cells changed. */
export interface Base {
  /** Those of its uploaded shape, which it no longer follows. */
  parts?: readonly input.Part[];
  /** Else, if it may have had a shape of a copied level: those that the game had put in their place. */
  shapes?: readonly input.Shape[];
  /** Among the first edits of all bodies. */
  order: number;
}

/**
 * All that has been done to a body's masks, as the newest cells of each tile that has changed. So
 * it takes no more memory than the masks do, however many edits there were.
 */
export class Edits {
  base?: Base;
  readonly #tiles = new Map<string, { part: number; patch: input.Patch }>();

  add(part: number, tiles: readonly output.Patch[]): void {
    for (const { x, y, bits } of tiles) {
      // The data is a view of a whole reply, which it would keep alive.
      const patch = { x, y, bits: { ...bits, data: Uint8Array.from(bits!.data) } };
      this.#tiles.set(`${part} ${x} ${y}`, { part, patch });
    }
  }

  /** What makes them again, to a body that has been put afresh. */
  commands(body: number): input.Command[] {
    const tiles = [...this.#tiles.values()];
    const [first] = tiles;
    if (first && this.base?.shapes) {
      // A body leaves its shared shape only when a cell changes, and its edits may have cancelled out.
      const { bits } = first.patch;
      const data = bits!.data!.map((byte, i) => (i === 0 ? byte ^ FIRST_CELL : byte));
      tiles.unshift({ ...first, patch: { ...first.patch, bits: { ...bits, data } } });
    }
    return tiles.map((tile) => ({ editMask: { body, ...tile } }));
  }
}
