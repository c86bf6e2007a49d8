// What a mirror knows of the level that its world was copied from: only what the game has changed,
// which is all that must be done again to a new copy.
import { addInRuns, drain, type Sink } from "./change.js";
import { Edits } from "./edits.js";
import type * as input from "./generated/input.js";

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

/** What the game's answered calls have done to one of the level's bodies. */
interface Original {
  edits: Edits;
  pose: Pick<input.SetPoses, "x" | "y" | "angle" | "flipX">;
}

export class Level {
  readonly bodies = new Origins("getBodies");
  readonly shapes = new Origins("getShapes");
  readonly originals = new Map<number, Original>();
  /** The originals that a new copy has yet to hear about. */
  readonly stale = { edits: new Set<number>(), poses: new Set<number>() };

  original(id: number): Original {
    const original = this.originals.get(id) ?? { edits: new Edits(), pose: {} };
    this.originals.set(id, original);
    return original;
  }

  markAllDirty(): void {
    this.bodies.markAllDirty();
    this.shapes.markAllDirty();
    for (const id of this.originals.keys()) {
      this.stale.edits.add(id);
      this.stale.poses.add(id);
    }
  }

  /** The level may have lost a body, or its mask, since that was changed. */
  replay(id: number, command: input.Command, stale: Set<number>, sink: Sink): void {
    sink.add({
      command,
      refused: (error) => {
        error.body = id;
        if (error.code !== "LIMIT" || command.editMask) {
          this.originals.delete(id);
        }
      },
      notTaken: () => stale.add(id),
    });
  }

  /** Empties a set of `stale`, and gives those of its bodies that are still there. */
  take(stale: Set<number>): [number, Original][] {
    return drain(stale)
      .filter((id) => this.originals.has(id) && !this.bodies.hidden.has(id))
      .map((id) => [id, this.originals.get(id)!]);
  }

  /** These must go before a body of the game's takes an original's place. */
  takePoses(sink: Sink): void {
    for (const [id, { pose }] of this.take(this.stale.poses)) {
      this.replay(id, { setPoses: { ...pose, ids: [id] } }, this.stale.poses, sink);
    }
  }
}
