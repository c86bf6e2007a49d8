import { check } from "./codec.js";
import type { Edits } from "./edits.js";
import { isEqual } from "./equal.js";
import { CollideError } from "./error.js";
import type * as input from "./generated/input.js";
import type * as output from "./generated/output.js";
import { type Shape, shapeFields } from "./shapes.js";

export interface BodyFields
  extends input.Pose, Omit<input.Body, "id" | "shape" | "parts" | "pose" | "keepShape"> {
  shape?: Shape;
}

/** @internal What the server has yet to hear about a body, a bit each. */
export const Stale = {
  POSITION: 1,
  ANGLE: 2,
  SHAPE: 4, // from one uploaded shape to another
  FLIP_X: 8,
  JUMP: 16,
  FIELDS: 32, // those outside the pose
  POSE: 64, // the parts of it that SetPoses cannot carry
  GEOMETRY: 128, // with FIELDS: the put must carry its shape, and its edits must follow
} as const;

/** @internal */
export const PLACEMENT = Stale.POSITION | Stale.ANGLE | Stale.FLIP_X | Stale.POSE;
/** @internal */
export const EVERYTHING = PLACEMENT | Stale.FIELDS | Stale.GEOMETRY | Stale.SHAPE;

/** @internal */
export type Owner = (body: Body) => void;

/** @internal All of a body that only the server can judge. */
export interface Traits {
  fields: input.Body;
  scale: number;
  edits?: Edits;
  unknown: number;
}

const LARGEST = 1e9;

function checkNumber(field: string, value: number): number {
  if (typeof value !== "number" || !(Math.abs(value) <= LARGEST)) {
    throw new CollideError("INVALID", `expected a number within ±1e9, not ${value}`, field);
  }
  return value;
}

/** A body of a world. Changing it costs nothing: the changes go with the world's next call. */
export class Body {
  readonly id: number;
  readonly #pose = { x: 0, y: 0, angle: 0, scale: 1, flipX: false, flipY: false };
  #fields: input.Body = {};
  #owner?: Owner;
  #placings = 0; // how many positions it has been given
  #movesInFlight = 0;

  /** @internal */
  stale = 0;
  /** @internal Of a copied level's body: the bits of `Stale` whose values the game has never given. */
  unknown = 0;
  /** @internal The level's body whose place it is to take, until the server has agreed. */
  replaces?: Body;
  /** @internal What the server last took. */
  accepted?: Traits;
  /** @internal Set once an edit has been sent for the shape that it has. */
  edits?: Edits;

  /** @internal `owner` hears of the first change since `stale` was last cleared. */
  constructor(id: number, owner: Owner) {
    this.id = id;
    this.#owner = owner;
  }

  get x(): number {
    return this.#pose.x;
  }

  set x(x: number) {
    this.moveTo(x, this.y);
  }

  get y(): number {
    return this.#pose.y;
  }

  set y(y: number) {
    this.moveTo(this.x, y);
  }

  /** In radians, from +x towards +y. */
  get angle(): number {
    return this.#pose.angle;
  }

  set angle(angle: number) {
    if (checkNumber("angle", angle) !== this.#pose.angle) {
      this.markDirty(Stale.ANGLE);
      this.#pose.angle = angle;
    }
  }

  /** As it was given. For the cells of an edited mask, ask `getBodies`. */
  get shape(): Shape {
    return this.edits?.base?.parts || this.#fields.shape || (this.#fields.parts ?? []);
  }

  /** To animate a body, give it the id of one uploaded shape after another. */
  set shape(shape: Shape) {
    this.set({ shape });
  }

  /** False once it has been removed; changing it then throws. */
  get alive(): boolean {
    return this.#owner !== undefined;
  }

  /** A copy of all that it has been given. */
  get fields(): BodyFields {
    const fields = { ...this.#fields, ...this.#pose, shape: this.shape };
    delete fields.parts;
    return structuredClone(fields);
  }

  /** Gives it a new position, to which it is taken to have travelled in a straight line. */
  moveTo(x: number, y: number): this {
    checkNumber("x", x);
    checkNumber("y", y);
    if (x !== this.#pose.x || y !== this.#pose.y || this.#movesInFlight > 0) {
      this.markDirty(Stale.POSITION);
      this.#placings++;
      this.#pose.x = x;
      this.#pose.y = y;
    }
    return this;
  }

  /** Gives it a new position with no path: the past has it nowhere in between. */
  teleport(x = this.x, y = this.y): this {
    this.moveTo(x, y).markDirty(Stale.JUMP);
    return this;
  }

  /** Changes the fields that are named. If one is wrong, it throws and changes none. */
  set(changes: BodyFields): this {
    return this.assign(changes, this.#fields);
  }

  /** @internal Replaces all its fields but its shape. */
  update(changes: BodyFields): this {
    const { shape, parts } = this.#fields;
    return this.assign(changes, { shape, parts });
  }

  /** @internal The fields outside the pose that `changes` does not name become those of `base`. */
  assign(changes: BodyFields, base: input.Body): this {
    const { x, y, angle, scale, flipX, flipY, shape, ...rest } = changes;
    const { pose, ...given } = check<input.Body>("Body", {
      ...rest,
      ...shapeFields(shape),
      pose: { x, y, angle, scale, flipX, flipY },
    });
    if (given.keepShape !== undefined) {
      throw new CollideError(
        "INVALID",
        "`set` keeps the shape unless it is given one",
        "keepShape",
      );
    }
    if (given.id !== undefined && given.id !== this.id) {
      throw new CollideError("INVALID", "a body keeps its id", "id");
    }
    const wanted = { ...this.#pose, ...pose };
    for (const field of ["x", "y", "angle", "scale"] as const) {
      checkNumber(field, wanted[field]);
    }

    const newShape = shape === undefined ? {} : { shape: undefined, parts: undefined };
    this.#setFields({ ...base, ...newShape, ...given });
    if (shape !== undefined && this.edits) {
      this.markDirty(Stale.FIELDS | Stale.GEOMETRY);
      this.edits = undefined;
    }
    // Only a whole pose can carry these two, and it brings the position with it.
    const isWhole = wanted.flipY !== this.#pose.flipY || wanted.scale !== this.#pose.scale;
    if (isWhole || x !== undefined || y !== undefined) {
      this.moveTo(wanted.x, wanted.y);
    }
    this.angle = wanted.angle;
    this.markDirty(wanted.flipX === this.#pose.flipX ? 0 : Stale.FLIP_X);
    this.markDirty(isWhole ? Stale.POSE : 0);
    Object.assign(this.#pose, wanted);
    return this;
  }

  #setFields(fields: input.Body): void {
    const old = this.#fields;
    const names = Object.keys({ ...old, ...fields }) as (keyof input.Body)[];
    for (const name of names.filter((name) => !isEqual(old[name], fields[name]))) {
      const geometry = name === "shape" || name === "parts" ? Stale.GEOMETRY : 0;
      const isFrame = name === "shape" && old.shape && fields.shape;
      this.markDirty(isFrame ? Stale.SHAPE : Stale.FIELDS | geometry);
    }
    this.#fields = fields;
  }

  /** @internal */
  markDirty(bits: number): void {
    if (!this.#owner) {
      throw new CollideError("NOT_FOUND", `body ${this.id} has been removed`);
    }
    if (this.stale === 0 && bits !== 0) {
      this.#owner(this);
    }
    this.stale |= bits;
  }

  /** @internal The server is about to move it. Returns what `endMove` needs. */
  beginMove(): number {
    this.#movesInFlight++;
    return this.#placings;
  }

  /** @internal It ends up where the move did, unless it has been given a later position. */
  endMove(placings: number, reached?: output.Vec2): void {
    this.#movesInFlight--;
    if (reached && this.#placings === placings) {
      this.#pose.x = reached.x;
      this.#pose.y = reached.y;
      this.unknown &= ~Stale.POSITION;
    }
  }

  /** @internal A level's body of which nothing is known, and for which nothing is under way. */
  get isIdle(): boolean {
    return this.unknown === EVERYTHING && this.#movesInFlight === 0 && !this.edits?.base;
  }

  /** @internal The game has given these values, which may be unknown so far. */
  learn(bits: number): void {
    this.markDirty(bits & this.unknown);
    this.unknown &= ~bits;
  }

  /** @internal */
  get traits(): Traits {
    return {
      fields: this.#fields,
      scale: this.#pose.scale,
      edits: this.edits,
      unknown: this.unknown,
    };
  }

  /** @internal */
  set traits({ fields, scale, edits, unknown }: Traits) {
    this.unknown |= unknown & ~PLACEMENT;
    this.markDirty(Stale.FIELDS | Stale.GEOMETRY | (scale === this.#pose.scale ? 0 : Stale.POSE));
    this.edits = edits;
    this.#fields = fields;
    this.#pose.scale = scale;
  }

  /** @internal */
  setOwner(owner?: Owner): void {
    this.#owner = owner;
    this.stale = 0;
  }

  /** @internal */
  get pose(): Readonly<Required<input.Pose>> {
    return this.#pose;
  }

  /** @internal What a put says. With no pose, the server leaves it where it is. */
  message(stale: number): input.Body {
    const pose = stale & Stale.POSE && !(this.unknown & PLACEMENT) ? this.#pose : undefined;
    const { shape, parts, ...fields } = { ...this.#fields, id: this.id, pose };
    // Its own shape lacks its edits, some of which may still be unanswered.
    const isEdited = this.edits && !(stale & (Stale.GEOMETRY | Stale.SHAPE));
    if (isEdited || this.unknown & Stale.GEOMETRY) {
      return { ...fields, keepShape: true };
    }
    const own = this.edits?.base?.parts;
    return { ...fields, ...(own ? { parts: own } : { shape, parts }) };
  }
}
