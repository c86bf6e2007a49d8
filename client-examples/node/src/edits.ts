import type * as input from "./generated/input.js";
import type * as output from "./generated/output.js";

/**
 * All that has been done to a body's masks, as the newest cells of each tile that has changed. So
 * it takes no more memory than the masks do, however many edits there were.
 */
export class Edits {
  /** Those of its uploaded shape at the first change, which it no longer follows. */
  parts?: readonly input.Part[];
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
    return Array.from(this.#tiles.values(), (tile) => ({ editMask: { body, ...tile } }));
  }
}
