// What a mirror knows of the level that its world was copied from: only what the game has changed,
// which is all that must be done again to a new copy.
import { type Body, type BodyFields, PLACEMENT, Stale } from "./body.js";
import { addInRuns, drain, type Sink } from "./change.js";
import { CollideError } from "./error.js";

/** Which of the ids of bodies, or of shapes, that the game has put or removed are the level's. */
export class Origins {
  /** Those that are to be removed from each new copy. */
  readonly hidden = new Set<number>();
  readonly #query: "getBodies" | "getShapes";
  readonly #isCertain = new Map<number, boolean>(); // has every id that may be the level's
  readonly #unasked = new Set<number>();

  constructor(query: "getBodies" | "getShapes") {
    this.#query = query;
  }

  mayHave(id: number): boolean {
    return this.#isCertain.has(id);
  }

  /** For an id that the game is about to put or remove, and that is none of its own so far. */
  meet(id: number): void {
    if (!this.mayHave(id)) {
      this.#isCertain.set(id, false);
      this.#unasked.add(id);
    }
  }

  hide(id: number): void {
    if (this.mayHave(id)) {
      this.hidden.add(id);
    }
  }

  /** An id whose question had no answer can be asked about again only in a new copy. */
  markAllDirty(): void {
    this.#isCertain.forEach((isCertain, id) => isCertain || this.#unasked.add(id));
  }

  /** These must go before the changes to those ids. */
  takeQuestions(sink: Sink): void {
    addInRuns(sink, drain(this.#unasked), (ids) => ({
      command: { [this.#query]: { ids } },
      taken: ({ bodies, shapes }) => {
        (bodies?.bodies ?? shapes!.shapes).forEach(({ id }) => this.#isCertain.set(id, true));
        for (const id of ids.filter((id) => !this.#isCertain.get(id))) {
          this.#isCertain.delete(id);
          this.hidden.delete(id);
        }
      },
    }));
  }
}

export class Level {
  readonly bodies = new Origins("getBodies");
  readonly shapes = new Origins("getShapes");
  /** Those of its bodies that the game has placed, changed, moved or edited. */
  readonly originals = new Map<number, Body>();
}

/** The bits of `Stale` for those values of a pose that are given. A level's body cannot take them all alone. */
export function placementIn(
  { unknown }: Body,
  { x, y, angle, flipX, flipY, scale }: BodyFields,
): number {
  const given = (bit: number, ...values: unknown[]) => (values.includes(undefined) ? 0 : bit);
  const bits =
    given(Stale.POSITION, x, y) |
    given(Stale.ANGLE, angle) |
    given(Stale.FLIP_X, flipX) |
    given(Stale.POSE, flipY, scale);
  const missing = unknown & PLACEMENT & ~bits;
  if (missing & Stale.POSITION && (x ?? y) !== undefined) {
    throw new CollideError("INVALID", "a copied body takes x and y together", "pose");
  }
  if (missing && (flipY ?? scale) !== undefined) {
    throw new CollideError(
      "INVALID",
      "a copied body takes scale and flipY only in a whole pose",
      "pose",
    );
  }
  return bits;
}
