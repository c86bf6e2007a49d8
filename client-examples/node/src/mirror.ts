// The world as its caller has described it, and the commands that bring the server up to date.
//
// What is here is the truth. A change that the server did not take, for whatever reason, is stale
// again, and goes out before the next query: no query is answered in a world that lacks it.
// One that the server refuses is first taken back, so that it fails only the calls made with it.
import { Body, type BodyFields, EVERYTHING, Stale, type Traits } from "./body.js";
import { addInRuns, type Change, drain, type Sink } from "./change.js";
import { check } from "./codec.js";
import type { Base } from "./edits.js";
import { isEqual } from "./equal.js";
import { CollideError } from "./error.js";
import type * as input from "./generated/input.js";
import { Level, placementIn } from "./level.js";
import { groupByStale, setPoses, StaleBodies } from "./poses.js";

const WHOLE = Stale.FIELDS | Stale.POSE | Stale.GEOMETRY;

export class Mirror {
  readonly bodies = new Map<number, Body>();
  readonly #shapes = new Map<number, input.Shape>();
  #settings: input.Configure = {};
  #matrix?: input.SetLayers;
  // A layer outlives its bodies, and a filter may still name it. Each has its first body's id, or 0.
  readonly #layers = new Map<string, number>();
  #level?: Level; // while the world starts as a copy
  #firstEdits = 0;
  #clears = 0;
  /** It takes updates, whose bodies and times only the server knows. */
  follows = false;

  // What the server last took, to go back to.
  readonly #accepted = {
    shapes: new Map<number, input.Shape>(),
    settings: {} as input.Configure,
    matrix: undefined as input.SetLayers | undefined,
  };

  readonly #stale = {
    whole: new Set<"clear" | "settings" | "matrix" | "layers">(),
    bodies: new StaleBodies(),
    removedBodies: new Set<number>(),
    shapes: new Set<number>(),
  };

  readonly #owner = (changed: Body) => this.#stale.bodies.add(changed);

  constructor(startsAsCopy: boolean) {
    this.#level = startsAsCopy ? new Level() : undefined;
  }

  get isCopy(): boolean {
    return this.#level !== undefined;
  }

  /** Whether its next changes begin with a Clear. */
  get isClearing(): boolean {
    return this.#stale.whole.has("clear");
  }

  put(id: number, fields: BodyFields): Body {
    if (fields.shape === undefined) {
      throw new CollideError("INVALID", "a body needs one", "shape");
    }
    const live = this.bodies.get(id);
    if (live) {
      return live.assign(fields, {});
    }
    const body = new Body(checkId(id), this.#owner);
    body.assign(fields, {}).markDirty(WHOLE);
    this.#meetBody(id);
    body.replaces = this.#forget(id);
    this.bodies.set(id, body);
    return body;
  }

  remove(id: number): void {
    this.#meetBody(checkId(id));
    this.#level?.bodies.hide(id);
    this.#stale.removedBodies.add(id);
    this.#forget(id);
  }

  #meetBody(id: number): void {
    if (this.#level && !this.bodies.has(id) && !this.#stale.removedBodies.has(id)) {
      this.#level.bodies.meet(id);
    }
  }

  #meetShape(id: number): void {
    if (this.#level && !this.#shapes.has(id) && !this.#stale.shapes.has(id)) {
      this.#level.shapes.meet(id);
    }
  }

  #forget(id: number): Body | undefined {
    const body = this.bodies.get(id) ?? this.#level?.originals.get(id);
    body?.setOwner();
    this.bodies.delete(id);
    this.#level?.originals.delete(id);
    return body;
  }

  /** In a copy, an id that is not here is taken for one of the level's. */
  find(id: number): Body | undefined {
    const level = this.#level;
    const known = this.bodies.get(id) ?? level?.originals.get(id);
    if (
      known ||
      !level ||
      !id ||
      level.bodies.hidden.has(id) ||
      this.#stale.removedBodies.has(id)
    ) {
      return known;
    }
    const body = new Body(checkId(id), this.#owner);
    body.unknown = EVERYTHING;
    body.accepted = body.traits;
    level.originals.set(id, body);
    return body;
  }

  #live(id: number, field: string): Body {
    const body = this.find(id);
    if (!body) {
      throw new CollideError("NOT_FOUND", `there is no body ${id}`, field);
    }
    return body;
  }

  /** Sets those of a body's pose and shape that are given. */
  place(id: number, fields: BodyFields): Body {
    const body = this.#live(id, "set_poses.ids");
    const learnt = placementIn(body, fields);
    body
      .set(fields)
      .learn(learnt | (fields.shape === undefined ? 0 : Stale.GEOMETRY | Stale.SHAPE));
    return body;
  }

  /** Replaces all of a body's fields but its shape. */
  update(id: number, fields: BodyFields): void {
    const body = this.#live(id, "keep_shape");
    const learnt = placementIn(body, fields);
    body.update(fields).learn(learnt | Stale.FIELDS);
  }

  /** A level's body may not even exist, so it is kept only for what is known of it. */
  release(body: Body): void {
    if (body.isIdle && body.alive) {
      this.#forget(body.id);
    }
  }

  hasShape(id: number): boolean {
    return this.#shapes.has(id);
  }

  /** @internal What a body's first edit starts from, by what the server has taken so far. */
  baseOf({ fields, unknown }: Traits): Base {
    const order = this.#firstEdits++;
    const shared = this.#accepted.shapes.get(fields.shape ?? 0);
    if (fields.parts || (shared && unknown === 0)) {
      return { order, parts: shared?.parts };
    }
    // Without its other fields, a level's body can be given only an uploaded shape.
    const mayBeIt = ({ id }: input.Shape) => id === shared?.id || this.#level?.shapes.mayHave(id!);
    return { order, shapes: [...this.#accepted.shapes.values()].filter(mayBeIt) };
  }

  putShape(shape: input.Shape): void {
    const id = checkId(shape.id);
    const checked = check("Shape", shape);
    if (!isEqual(checked, this.#shapes.get(id))) {
      this.#meetShape(id);
      this.#shapes.set(id, checked);
      this.#stale.shapes.add(id);
    }
  }

  #userOf(shape: number): Body | undefined {
    for (const body of this.bodies.values()) {
      if (body.shape === shape) {
        return body;
      }
    }
  }

  removeShape(id: number): void {
    const user = this.#userOf(id);
    if (user) {
      throw new CollideError("CONFLICT", `body ${user.id} still has shape ${id}`);
    }
    this.#meetShape(checkId(id));
    this.#level?.shapes.hide(id);
    this.#stale.shapes.add(id);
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
    this.follows = false;
    this.#stale.whole.add("clear");
  }

  /** Leaves the server's world as it is. Only the settings stay. */
  forgetAll(): void {
    this.bodies.forEach((body) => body.setOwner());
    this.bodies.clear();
    this.#level?.originals.forEach((body) => body.setOwner());
    this.#shapes.clear();
    this.#layers.clear();
    this.#clears++;
    this.#accepted.shapes.clear();
    this.#stale.removedBodies.clear();
    this.#stale.shapes.clear();
    this.#matrix = this.#accepted.matrix = this.#level = undefined;
  }

  /** For an empty world, or a new copy. No change may be waiting. */
  markAllDirty(): void {
    const stale = this.#stale;
    stale.whole.add("settings").add("matrix").add("layers");
    stale.removedBodies = new Set(this.#level?.bodies.hidden);
    stale.shapes = new Set([...this.#shapes.keys(), ...(this.#level?.shapes.hidden ?? [])]);
    this.bodies.forEach((body) => body.markDirty(WHOLE));
    this.#level?.originals.forEach((body) => body.markDirty(EVERYTHING));
    this.#level?.bodies.markAllDirty();
    this.#level?.shapes.markAllDirty();
  }

  /**
   * In an order in which no body lacks its shape. Poses come last, so that a LIMIT on them holds up
   * nothing that would make room.
   */
  takeChanges(sink: Sink): void {
    const stale = this.#stale;
    this.#level?.bodies.takeQuestions(sink);
    this.#level?.shapes.takeQuestions(sink);
    this.#takeWholeChanges(sink);
    addInRuns(sink, drain(stale.removedBodies), (ids) => this.#removal(ids));
    if (this.#level) {
      this.#replayOnLevel(sink);
    }
    const shapes = drain(stale.shapes);
    shapes.forEach((id) => this.#shapes.has(id) && sink.add(this.#shapeChange(id)));
    const posed = this.#takeBodies(sink);
    shapes.forEach((id) => this.#shapes.has(id) || sink.add(this.#shapeChange(id)));
    posed?.forEach((group, bits) =>
      addInRuns(sink, group, (bodies) => ({
        command: { setPoses: setPoses(bodies, bits) },
        refused: (error) => this.#blame(bodies[error.index ?? -1], error),
        notTaken: () => bodies.forEach((body) => body.alive && body.markDirty(bits)),
      })),
    );
  }

  #takeWholeChanges(sink: Sink): void {
    const { whole } = this.#stale;
    if (whole.delete("clear")) {
      sink.add({ command: { clear: {} }, notTaken: () => whole.add("clear") });
    }
    const settings = this.#settings;
    if (whole.delete("settings") && Object.keys(settings).length > 0) {
      sink.add({
        command: { configure: settings },
        taken: () => (this.#accepted.settings = settings),
        refused: () => {
          this.#settings = this.#settings === settings ? this.#accepted.settings : this.#settings;
        },
        notTaken: () => whole.add("settings"),
      });
    }
    const isNew = whole.delete("layers");
    if (whole.delete("matrix") && (this.#matrix || (!this.#level && this.#layers.size > 0))) {
      sink.add(this.#matrixChange(this.#matrix));
    } else if (isNew) {
      this.#nameLayersByBodies(sink);
    }
  }

  /**
   * A copy keeps its level's matrix, so only bodies can name its layers. Each layer's first body
   * is in it for a moment. The game has since put, changed or removed whatever has that id.
   */
  #nameLayersByBodies(sink: Sink): void {
    for (const [layer, id] of [...this.#layers].filter(([, id]) => id !== 0)) {
      const keepShape = this.#level!.originals.has(id);
      const parts = keepShape ? [] : [{ circle: { radius: 1 } }];
      sink.add({ command: { putBodies: { bodies: [{ id, layer, keepShape, parts }] } } });
      if (!keepShape) {
        this.#stale.removedBodies.add(id);
      }
    }
  }

  #rememberLayer(name: string | undefined, body: number): void {
    if (name && !this.#layers.has(name)) {
      this.#layers.set(name, body);
    }
  }

  #matrixChange(matrix?: input.SetLayers): Change {
    const { names = [], only = [], never = [] } = matrix ?? {};
    const named = [...names, ...[...only, ...never].flatMap(({ a, b }) => [a, b])];
    return {
      command: {
        setLayers: { names: [...new Set([...this.#layers.keys(), ...names])], only, never },
      },
      taken: () => {
        this.#accepted.matrix = matrix;
        named.forEach((name) => this.#rememberLayer(name, 0));
      },
      refused: () => {
        this.#matrix = this.#matrix === matrix ? this.#accepted.matrix : this.#matrix;
      },
      notTaken: () => this.#stale.whole.add("matrix"),
    };
  }

  #removal(ids: number[]): Change {
    return {
      command: { removeBodies: { ids } },
      notTaken: () => ids.forEach((id) => this.#stale.removedBodies.add(id)),
    };
  }

  /**
   * Makes again the edits that started from the level's cells. They go in their first order, each
   * among the shapes of its time, since a level's shape cannot be had back once it is replaced.
   */
  #replayOnLevel(sink: Sink): void {
    const baseOf = (body: Body) => body.edits?.base;
    const bodies = this.#stale.bodies.all.filter(
      (body) => body.stale & Stale.GEOMETRY && body.alive && baseOf(body)?.shapes,
    );
    for (const body of new Set(bodies.sort((a, b) => baseOf(a)!.order - baseOf(b)!.order))) {
      for (const shape of baseOf(body)!.shapes!) {
        sink.add({ command: { putShapes: { shapes: [shape] } } });
        this.#stale.shapes.add(shape.id!);
      }
      this.#takePut(body, sink);
    }
  }

  #shapeChange(id: number): Change {
    const shape = this.#shapes.get(id);
    const accepted = this.#accepted.shapes;
    return {
      command: shape ? { putShapes: { shapes: [shape] } } : { removeShapes: { ids: [id] } },
      taken: () => (shape ? accepted.set(id, shape) : accepted.delete(id)),
      withdraw: () => {
        const isOurs = !this.follows && !this.#level?.shapes.mayHave(id) && !this.#userOf(id);
        if (isOurs) {
          this.removeShape(id);
        }
        return isOurs;
      },
      stake: () =>
        shape && this.#shapes.get(id) === shape && accepted.get(id) !== shape
          ? stakeIn(accepted.get(id))
          : undefined,
      refused: (error) => {
        error.shape = id;
        if (this.#shapes.get(id) === shape) {
          this.#takeBackShape(id);
        }
      },
      notTaken: () => {
        const isOurs = this.#shapes.has(id) || accepted.has(id);
        if (isOurs || this.#level?.shapes.hidden.has(id)) {
          this.#stale.shapes.add(id);
        }
      },
    };
  }

  #takeBackShape(id: number): void {
    const accepted = this.#accepted.shapes.get(id);
    if (!this.#shapes.has(id)) {
      this.#level?.shapes.hidden.delete(id); // it was its removal that was refused
    }
    if (accepted) {
      this.#shapes.set(id, accepted);
    } else if (this.#shapes.delete(id) && !this.#level?.shapes.mayHave(id)) {
      // Each of its bodies would be refused in turn.
      this.bodies.forEach((body) => body.shape === id && this.#takeBackBody(body, body.traits));
    }
  }

  /** A body that has been changed again since gets another try. */
  #takeBackBody(body: Body, refused: Traits): void {
    if (!body.alive || !areAlike(body.traits, refused)) {
      return;
    }
    if (body.accepted) {
      body.traits = body.accepted;
      return;
    }
    this.#forget(body.id);
    if (body.replaces) {
      this.#level?.originals.set(body.id, body.replaces);
      body.replaces.setOwner(this.#owner);
      body.replaces.markDirty(EVERYTHING);
    }
  }

  /** For a change that can be at fault only if the level has no such body. */
  #blame(body: Body | undefined, error: CollideError): void {
    error.body = body?.id;
    if (body?.alive && body.unknown !== 0 && error.code !== "LIMIT") {
      this.#forget(body.id);
    }
  }

  /** Adds all that the server may refuse, and returns the rest. */
  #takeBodies(sink: Sink): Map<number, Body[]> | undefined {
    if (this.#stale.bodies.isEmpty) {
      return;
    }
    const bodies = this.#stale.bodies.take();
    const reshaped: Body[] = [];
    for (const body of bodies) {
      if (body.stale & WHOLE) {
        this.#takePut(body, sink);
      }
      if (body.stale & Stale.SHAPE) {
        reshaped.push(body);
      }
      body.stale &= ~(body.unknown | Stale.SHAPE);
    }
    addInRuns(sink, reshaped, (run) => this.#shapesChange(run));
    return groupByStale(bodies);
  }

  /** A command for each body, so that a refusal names it. What a put cannot carry stays stale. */
  #takePut(body: Body, sink: Sink): void {
    const { stale, unknown } = body;
    const notTaken = () => body.alive && body.markDirty(stale);
    const message = body.message(stale);
    body.stale &= message.pose ? Stale.JUMP : ~(WHOLE | Stale.SHAPE);
    if (!(unknown & Stale.FIELDS)) {
      sink.add({ ...this.#putChange(body, message), notTaken });
    } else if (!message.keepShape) {
      sink.add({ ...this.#shapesChange([body]), notTaken });
    }
    const isAfresh = unknown & Stale.GEOMETRY ? stale & Stale.GEOMETRY : !message.keepShape;
    for (const command of isAfresh ? (body.edits?.commands(body.id) ?? []) : []) {
      sink.add({ command, refused: (error) => this.#blame(body, error), notTaken });
    }
  }

  #putChange(body: Body, message: input.Body): Change {
    const { traits } = body;
    const clears = this.#clears;
    return {
      command: { putBodies: { bodies: [message] } },
      taken: () => {
        body.accepted = traits;
        body.replaces = undefined;
        if (this.#clears === clears) {
          this.#rememberLayer(message.layer, body.id);
        }
      },
      withdraw: () => {
        const isOurs = body.alive && !this.follows && !this.#level?.bodies.mayHave(body.id);
        if (isOurs) {
          this.remove(body.id);
        }
        return isOurs;
      },
      stake: () =>
        body.alive && areAlike(body.traits, traits) && !areAlike(body.accepted, traits)
          ? stakeIn(body.accepted)
          : undefined,
      refused: (error) => {
        error.body = body.id;
        if (error.code === "NOT_FOUND" && body.unknown & Stale.GEOMETRY) {
          this.#blame(body, error);
        }
        this.#takeBackBody(body, traits);
      },
    };
  }

  #shapesChange(bodies: Body[]): Change {
    const traits = bodies.map((body) => body.traits);
    const shape = bodies.map((body) => body.shape as number);
    return {
      command: { setPoses: { ids: bodies.map((body) => body.id), shape } },
      taken: () => traits.forEach((each, i) => (bodies[i]!.accepted = each)),
      refused: (error) => {
        const { index } = error;
        if (index !== undefined) {
          error.body = bodies[index]!.id;
          if (isEqual(traits[index]!.fields, bodies[index]!.accepted?.fields)) {
            this.#blame(bodies[index], error);
          }
          this.#takeBackBody(bodies[index]!, traits[index]!);
        }
      },
      notTaken: () => bodies.forEach((body) => body.alive && body.markDirty(Stale.SHAPE)),
    };
  }
}

function areAlike(a: Traits | undefined, b: Traits): boolean {
  return a !== undefined && isEqual([a.fields, a.scale], [b.fields, b.scale]);
}

function stakeIn(accepted: object | undefined): "new" | "changed" {
  return accepted ? "changed" : "new";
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
