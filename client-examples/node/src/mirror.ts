// The world as its caller has described it, and the commands that bring the server up to date.
//
// What is here is the truth. A change that the server did not take, for whatever reason, is stale
// again, and goes out before the next query: no query is answered in a world that lacks it.
// One that the server refuses is first taken back, so that it fails only the calls made with it.
import { Body, type BodyFields, Stale, type Traits } from "./body.js";
import { check } from "./codec.js";
import { Edits } from "./edits.js";
import { isEqual } from "./equal.js";
import { CollideError } from "./error.js";
import type * as input from "./generated/input.js";
import type * as output from "./generated/output.js";

export interface Change {
  command: input.Command;
  taken?(): void;
  /** Takes it back, and tells `error` which body or shape it was. `notTaken` follows. */
  refused?(error: CollideError): void;
  notTaken(): void;
}

const WHOLE = Stale.FIELDS | Stale.POSE | Stale.GEOMETRY;

/** Empties a set, and returns what it held. */
function drain<T>(set: Set<T>): T[] {
  const items = [...set];
  set.clear();
  return items;
}

function setPoses(bodies: Body[], stale: number): input.SetPoses {
  const ids = bodies.map((body) => body.id);
  // An ordinary array would put each number in a box of its own.
  const x = new Float64Array(bodies.length);
  const y = new Float64Array(bodies.length);
  const angle = new Float64Array(bodies.length);
  bodies.forEach(({ pose }, i) => {
    x[i] = pose.x;
    y[i] = pose.y;
    angle[i] = pose.angle;
  });
  return {
    ids,
    ...(stale & Stale.POSITION && { x, y }),
    ...(stale & Stale.ANGLE && { angle }),
    ...(stale & Stale.SHAPE && { shape: bodies.map((body) => body.shape as number) }),
    ...(stale & Stale.FLIP_X && { flipX: bodies.map((body) => body.pose.flipX) }),
    ...(stale & Stale.JUMP && { teleported: ids }),
  };
}

export class Mirror {
  readonly bodies = new Map<number, Body>();
  readonly #shapes = new Map<number, input.Shape>();
  #settings: input.Configure = {};
  #matrix?: input.SetLayers;
  // A layer outlives its bodies, and a filter may still name it.
  readonly #layers = new Set<string>();
  // Only while the world starts as a copy: what has been taken out of that.
  #removedFromCopy?: { bodies: Set<number>; shapes: Set<number> };
  // And what has been done to its own bodies, by id.
  readonly #editsOfCopy = new Map<number, Edits>();

  // What the server last took, to go back to.
  readonly #accepted = {
    shapes: new Map<number, input.Shape>(),
    settings: {} as input.Configure,
    matrix: undefined as input.SetLayers | undefined,
  };

  readonly #stale = {
    whole: new Set<"clear" | "settings" | "matrix">(),
    bodies: [] as Body[],
    removedBodies: new Set<number>(),
    shapes: new Set<number>(),
    editsOfCopy: new Set<number>(),
  };

  constructor(startsAsCopy: boolean) {
    this.#removedFromCopy = startsAsCopy ? { bodies: new Set(), shapes: new Set() } : undefined;
  }

  put(id: number, fields: BodyFields): Body {
    if (fields.shape === undefined) {
      throw new CollideError("INVALID", "a body needs one", "shape");
    }
    const live = this.bodies.get(id);
    if (live) {
      return live.assign(fields, {});
    }
    const body = new Body(checkId(id), (changed) => this.#stale.bodies.push(changed));
    body.assign(fields, {}).markDirty(WHOLE);
    this.bodies.set(id, body);
    return body;
  }

  remove(id: number): void {
    this.#stale.removedBodies.add(checkId(id));
    this.#removedFromCopy?.bodies.add(id);
    this.#editsOfCopy.delete(id);
    this.#forget(id);
  }

  #forget(id: number): void {
    this.bodies.get(id)?.disown();
    this.bodies.delete(id);
  }

  /** For an edit that is about to be queued. Returns what remembers its answer. */
  follow({ body: id = 0, part = 0 }: input.EditMask): (edited: output.Edited) => void {
    const body = this.bodies.get(id);
    const edits = (body ? body.edits : this.#editsOfCopy.get(id)) ?? new Edits();
    if (body) {
      body.edits = edits;
    } else if (this.#removedFromCopy) {
      this.#editsOfCopy.set(id, edits);
    }
    return ({ cells, tiles }) => {
      edits.add(part, tiles);
      if (body?.accepted && cells > 0) {
        edits.parts ??= this.#accepted.shapes.get(body.accepted.fields.shape ?? 0)?.parts;
        body.accepted = { ...body.accepted, edits };
      }
    };
  }

  putShape(shape: input.Shape): void {
    const id = checkId(shape.id);
    const checked = check("Shape", shape);
    if (!isEqual(checked, this.#shapes.get(id))) {
      this.#shapes.set(id, checked);
      this.#stale.shapes.add(id);
    }
  }

  removeShape(id: number): void {
    for (const body of this.bodies.values()) {
      if (body.shape === id) {
        throw new CollideError("CONFLICT", `body ${body.id} still has shape ${id}`);
      }
    }
    this.#stale.shapes.add(checkId(id));
    this.#removedFromCopy?.shapes.add(id);
    this.#shapes.delete(id);
  }

  configure(settings: input.Configure): void {
    const given = Object.entries(check("Configure", settings)).filter(([, value]) => value !== 0);
    this.#settings = { ...this.#settings, ...Object.fromEntries(given) };
    this.#stale.whole.add("settings");
  }

  setLayers(matrix: input.SetLayers): void {
    this.#matrix = check("SetLayers", matrix);
    this.#stale.whole.add("matrix");
  }

  clear(): void {
    this.forgetAll();
    this.markAllDirty();
  }

  /** Leaves the server's world as it is. No change may be waiting, unless `markAllDirty` follows. */
  forgetAll(): void {
    this.bodies.forEach((body) => body.disown());
    this.bodies.clear();
    this.#shapes.clear();
    this.#layers.clear();
    this.#editsOfCopy.clear();
    this.#accepted.shapes.clear();
    this.#matrix = this.#accepted.matrix = this.#removedFromCopy = undefined;
  }

  /** For a server that may hold anything, or nothing. A copy must have been made afresh. */
  markAllDirty(): void {
    const stale = this.#stale;
    const removed = this.#removedFromCopy;
    stale.whole.add("settings").add("matrix");
    if (!removed) {
      stale.whole.add("clear");
    }
    stale.removedBodies = new Set(removed?.bodies);
    stale.shapes = new Set([...this.#shapes.keys(), ...(removed?.shapes ?? [])]);
    stale.editsOfCopy = new Set(this.#editsOfCopy.keys());
    this.bodies.forEach((body) => body.markDirty(WHOLE));
  }

  /** In an order that the server can follow. They must be encoded at once. */
  takeChanges(): Change[] {
    const shapes = drain(this.#stale.shapes);
    const putShapes = shapes.filter((id) => this.#shapes.has(id));
    const removedShapes = shapes.filter((id) => !this.#shapes.has(id));
    return [
      ...this.#wholeChanges(),
      ...this.#removals(),
      ...this.#replaysInCopy(),
      ...putShapes.map((id) => this.#shapeChange(id)),
      ...this.#bodyChanges(),
      ...removedShapes.map((id) => this.#shapeChange(id)),
    ];
  }

  *#wholeChanges(): Iterable<Change> {
    const { whole } = this.#stale;
    if (whole.delete("clear")) {
      yield { command: { clear: {} }, notTaken: () => this.markAllDirty() };
    }
    if (whole.delete("settings")) {
      const settings = this.#settings;
      yield {
        command: { configure: settings },
        taken: () => (this.#accepted.settings = settings),
        refused: () => {
          this.#settings = this.#settings === settings ? this.#accepted.settings : this.#settings;
        },
        notTaken: () => whole.add("settings"),
      };
    }
    // With no matrix of its own, a copy keeps its source's.
    if (whole.delete("matrix") && (this.#matrix || !this.#removedFromCopy)) {
      yield this.#matrixChange(this.#matrix);
    }
  }

  #matrixChange(matrix?: input.SetLayers): Change {
    const { names = [], only = [], never = [] } = matrix ?? {};
    const named = [...names, ...[...only, ...never].flatMap(({ a, b }) => [a, b])];
    return {
      command: { setLayers: { names: [...new Set([...this.#layers, ...names])], only, never } },
      taken: () => {
        this.#accepted.matrix = matrix;
        named.forEach((name) => name && this.#layers.add(name));
      },
      refused: () => {
        this.#matrix = this.#matrix === matrix ? this.#accepted.matrix : this.#matrix;
      },
      notTaken: () => this.#stale.whole.add("matrix"),
    };
  }

  *#removals(): Iterable<Change> {
    const ids = drain(this.#stale.removedBodies);
    if (ids.length > 0) {
      const notTaken = () => ids.forEach((id) => this.#stale.removedBodies.add(id));
      yield { command: { removeBodies: { ids } }, notTaken };
    }
  }

  *#replaysInCopy(): Iterable<Change> {
    for (const id of drain(this.#stale.editsOfCopy)) {
      for (const command of this.#editsOfCopy.get(id)?.commands(id) ?? []) {
        yield {
          command,
          // The level that is copied no longer has the mask that was edited.
          refused: (error) => {
            error.body = id;
            this.#editsOfCopy.delete(id);
          },
          notTaken: () => this.#stale.editsOfCopy.add(id),
        };
      }
    }
  }

  #shapeChange(id: number): Change {
    const shape = this.#shapes.get(id);
    const accepted = this.#accepted.shapes;
    return {
      command: shape ? { putShapes: { shapes: [shape] } } : { removeShapes: { ids: [id] } },
      taken: () => (shape ? accepted.set(id, shape) : accepted.delete(id)),
      refused: (error) => {
        error.shape = id;
        if (this.#shapes.get(id) === shape) {
          this.#takeBackShape(id);
        }
      },
      notTaken: () => {
        const isOurs = this.#shapes.has(id) || accepted.has(id);
        if (isOurs || this.#removedFromCopy?.shapes.has(id)) {
          this.#stale.shapes.add(id);
        }
      },
    };
  }

  #takeBackShape(id: number): void {
    const accepted = this.#accepted.shapes.get(id);
    this.#removedFromCopy?.shapes.delete(id);
    if (accepted) {
      this.#shapes.set(id, accepted);
    } else if (this.#shapes.delete(id)) {
      // Each of its bodies would be refused in turn.
      this.bodies.forEach((body) => body.shape === id && this.#takeBackBody(body, body.traits));
    }
  }

  /** A body that has been changed again since gets another try. */
  #takeBackBody(body: Body, refused: Traits): void {
    const { fields, scale } = body.traits;
    if (!body.alive || !isEqual([fields, scale], [refused.fields, refused.scale])) {
      return;
    }
    if (body.accepted) {
      body.traits = body.accepted;
    } else {
      this.#forget(body.id);
    }
  }

  /** A command for each body that is put, so that a refusal names it; poses go together. */
  *#bodyChanges(): Iterable<Change> {
    const posed = new Map<number, Body[]>();
    for (const body of this.#stale.bodies.splice(0)) {
      let stale = body.alive ? body.stale : 0;
      body.stale = 0;
      if (stale & WHOLE) {
        yield* this.#putChanges(body, stale);
        stale &= stale & Stale.POSE ? Stale.JUMP : ~(WHOLE | Stale.SHAPE);
      }
      if (stale !== 0) {
        const group = posed.get(stale) ?? [];
        if (group.push(body) === 1) {
          posed.set(stale, group);
        }
      }
    }
    for (const [stale, bodies] of posed) {
      yield this.#posesChange(bodies, stale);
    }
  }

  *#putChanges(body: Body, stale: number): Iterable<Change> {
    const { traits } = body;
    const { layer } = traits.fields;
    const message = body.message(stale);
    const notTaken = () => body.alive && body.markDirty(stale);
    yield {
      command: { putBodies: { bodies: [message] } },
      taken: () => {
        body.accepted = traits;
        this.#editsOfCopy.delete(body.id);
        if (layer) {
          this.#layers.add(layer);
        }
      },
      refused: (error) => {
        error.body = body.id;
        this.#takeBackBody(body, traits);
      },
      notTaken,
    };
    for (const command of message.keepShape ? [] : (body.edits?.commands(body.id) ?? [])) {
      yield { command, notTaken };
    }
  }

  /** Poses have been checked here. Only a shape's id can be refused. */
  #posesChange(bodies: Body[], stale: number): Change {
    const traits = stale & Stale.SHAPE ? bodies.map((body) => body.traits) : [];
    return {
      command: { setPoses: setPoses(bodies, stale) },
      taken: () => traits.forEach((each, i) => (bodies[i]!.accepted = each)),
      refused: (error) => {
        const index = Number(/shape\[(\d+)\]/.exec(error.field)?.[1]);
        if (traits[index]) {
          error.body = bodies[index]!.id;
          this.#takeBackBody(bodies[index]!, traits[index]);
        }
      },
      notTaken: () => bodies.forEach((body) => body.alive && body.markDirty(stale)),
    };
  }
}

function checkId(id: unknown): number {
  if (typeof id !== "number" || id >>> 0 !== id || id === 0) {
    throw new CollideError(
      "INVALID",
      `expected a whole number from 1 to 4294967295, not ${id}`,
      "id",
    );
  }
  return id;
}
