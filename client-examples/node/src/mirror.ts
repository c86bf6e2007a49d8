// The world as its caller has described it, and the commands that bring the server up to date.
//
// What is here is the truth. A change that the server did not take, for whatever reason, is stale
// again, and goes out before the next query: no query is answered in a world that lacks it.
// One that the server refuses is first taken back, so that it fails only the calls made with it.
import { Body, type BodyFields, Stale, type Traits } from "./body.js";
import { addInRuns, type Change, drain, type Effect, type Sink } from "./change.js";
import { check } from "./codec.js";
import { type Base, Edits } from "./edits.js";
import { isEqual } from "./equal.js";
import { CollideError } from "./error.js";
import type * as input from "./generated/input.js";
import { Level } from "./level.js";
import { moversOf, reachedBy } from "./moves.js";
import { PoseGroups, setPoses } from "./poses.js";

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
    bodies: [] as Body[],
    removedBodies: new Set<number>(),
    shapes: new Set<number>(),
  };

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
    const body = new Body(checkId(id), (changed) => this.#stale.bodies.push(changed));
    body.assign(fields, {}).markDirty(WHOLE);
    this.#meetBody(id);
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

  #forget(id: number): void {
    this.bodies.get(id)?.disown();
    this.bodies.delete(id);
  }

  /** For a checked command of the game's that is about to be queued. */
  effectOf(command: input.Command): Effect | undefined {
    const movers = moversOf(command);
    if (movers) {
      return this.#movesEffect(movers);
    }
    if (command.editMask) {
      return this.#editEffect(command.editMask);
    }
    const level = this.#level;
    if (command.setPoses && level) {
      const { ids, ...pose } = command.setPoses;
      return { taken: () => Object.assign(level.original(ids![0]!).pose, pose), undo: () => false };
    }
  }

  /** Whether the server may have a body of that id which is not held here. */
  #isForeign(id: number): boolean {
    const level = this.#level;
    return !this.bodies.has(id) && (level ? !level.bodies.hidden.has(id) : this.follows);
  }

  #movesEffect(ids: readonly number[]): Effect {
    const level = this.#level;
    const bodies = ids.map((id) => this.bodies.get(id));
    const placings = bodies.map((body) => body?.beginMove());
    const isBlind = ids.some((id, i) => !bodies[i] && this.#isForeign(id));
    return {
      taken: (result) =>
        bodies.forEach((body, i) => {
          const reached = reachedBy(result, i);
          if (body) {
            body.endMove(placings[i]!, reached);
          } else if (level && reached) {
            Object.assign(level.original(ids[i]!).pose, { x: [reached.x], y: [reached.y] });
          }
        }),
      undo() {
        bodies.forEach((body) => body?.alive && body.markDirty(Stale.POSITION));
        return !isBlind;
      },
      notTaken: () => bodies.forEach((body, i) => body?.endMove(placings[i]!)),
    };
  }

  #editEffect({ body: id = 0, part = 0 }: input.EditMask): Effect {
    const level = this.#level;
    const body = this.bodies.get(id);
    const isBlind = body ? this.#hasForeignShape(body) : this.#isForeign(id);
    const own = body && (body.edits ??= new Edits());
    return {
      taken: ({ edited }) => {
        const edits = edited!.cells > 0 ? (own ?? level?.original(id).edits) : undefined;
        if (edits) {
          edits.add(part, edited!.tiles);
          edits.base ??= this.#baseOf(body);
        }
        if (edits && body?.accepted) {
          body.accepted = { ...body.accepted, edits };
        }
      },
      undo() {
        if (body?.alive && body.edits === own && !isBlind) {
          body.markDirty(Stale.FIELDS | Stale.GEOMETRY);
        }
        return !isBlind;
      },
    };
  }

  /** Whether the cells that its edits start from are not held here. */
  #hasForeignShape({ shape, edits }: Body): boolean {
    return typeof shape === "number" && (edits?.base !== undefined || !this.#shapes.has(shape));
  }

  /** By what the server has taken so far. With no `body`, of one of the level's. */
  #baseOf(body?: Body): Base {
    const order = this.#firstEdits++;
    const id = body?.accepted?.fields.shape;
    const parts = id ? this.#accepted.shapes.get(id)?.parts : undefined;
    if (parts || (body && !id)) {
      return { order, parts };
    }
    const shapes = [...this.#accepted.shapes.values()];
    return { order, shapes: shapes.filter((shape) => this.#level?.shapes.mayHave(shape.id!)) };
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

  removeShape(id: number): void {
    for (const body of this.bodies.values()) {
      if (body.shape === id) {
        throw new CollideError("CONFLICT", `body ${body.id} still has shape ${id}`);
      }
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
    this.bodies.forEach((body) => body.disown());
    this.bodies.clear();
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
    this.#level?.markAllDirty();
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
      this.#level.takePoses(sink);
      this.#replayOnLevel(this.#level, sink);
    }
    const shapes = drain(stale.shapes);
    shapes.forEach((id) => this.#shapes.has(id) && sink.add(this.#shapeChange(id)));
    const posed = this.#takeBodies(sink);
    shapes.forEach((id) => this.#shapes.has(id) || sink.add(this.#shapeChange(id)));
    posed?.forEach((group, bits) =>
      addInRuns(sink, group, (bodies) => ({
        command: { setPoses: setPoses(bodies, bits) },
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
   * comes for a moment: whatever the level has under that id, the game has replaced.
   */
  #nameLayersByBodies(sink: Sink): void {
    for (const [layer, id] of [...this.#layers].filter(([, id]) => id !== 0)) {
      const body = { id, layer, parts: [{ circle: { radius: 1 } }] };
      sink.add({ command: { putBodies: { bodies: [body] } } });
      this.#stale.removedBodies.add(id);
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
    const level = this.#level;
    return {
      command: { removeBodies: { ids } },
      taken: () => level && ids.forEach((id) => level.originals.delete(id)),
      notTaken: () => ids.forEach((id) => this.#stale.removedBodies.add(id)),
    };
  }

  /**
   * Makes again the edits that started from the level's cells. They go in their first order, each
   * among the shapes of its time, since a level's shape cannot be had back once it is replaced.
   */
  #replayOnLevel(level: Level, sink: Sink): void {
    const replays: { base: Base; add(): void }[] = [];
    for (const [id, { edits }] of level.take(level.stale.edits)) {
      const add = () =>
        edits.commands(id).forEach((edit) => level.replay(id, edit, level.stale.edits, sink));
      replays.push(...(edits.base ? [{ base: edits.base, add }] : []));
    }
    for (const body of this.#stale.bodies) {
      const base = body.stale & Stale.GEOMETRY && body.alive ? body.edits?.base : undefined;
      if (base?.shapes) {
        replays.push({ base, add: () => this.#takePut(body, sink) });
      }
    }
    for (const { base, add } of replays.sort((a, b) => a.base.order - b.base.order)) {
      for (const shape of base.shapes!) {
        sink.add({ command: { putShapes: { shapes: [shape] } } });
        this.#stale.shapes.add(shape.id!);
      }
      add();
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

  /** Adds all that the server may refuse, and returns the rest. */
  #takeBodies(sink: Sink): PoseGroups | undefined {
    const bodies = this.#stale.bodies;
    if (bodies.length === 0) {
      return;
    }
    this.#stale.bodies = [];
    const posed = new PoseGroups();
    const reshaped: Body[] = [];
    for (const body of bodies) {
      if (body.stale & WHOLE && body.alive) {
        this.#takePut(body, sink);
      }
      const stale = body.alive ? body.stale : 0;
      body.stale = 0;
      if (stale & Stale.SHAPE) {
        reshaped.push(body);
      }
      if (stale & ~Stale.SHAPE) {
        posed.add(body, stale & ~Stale.SHAPE);
      }
    }
    addInRuns(sink, reshaped, (run) => this.#shapesChange(run));
    return posed;
  }

  /** A command for each body, so that a refusal names it. What a put cannot carry stays stale. */
  #takePut(body: Body, sink: Sink): void {
    const { traits, stale } = body;
    const { layer } = traits.fields;
    const level = this.#level;
    const clears = this.#clears;
    const message = body.message(stale);
    const notTaken = () => body.alive && body.markDirty(stale);
    body.stale &= stale & Stale.POSE ? Stale.JUMP : ~(WHOLE | Stale.SHAPE);
    sink.add({
      command: { putBodies: { bodies: [message] } },
      taken: () => {
        body.accepted = traits;
        level?.originals.delete(body.id);
        if (this.#clears === clears) {
          this.#rememberLayer(layer, body.id);
        }
      },
      refused: (error) => {
        error.body = body.id;
        this.#takeBackBody(body, traits);
      },
      notTaken,
    });
    for (const command of message.keepShape ? [] : (body.edits?.commands(body.id) ?? [])) {
      sink.add({ command, notTaken });
    }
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
          this.#takeBackBody(bodies[index]!, traits[index]!);
        }
      },
      notTaken: () => bodies.forEach((body) => body.alive && body.markDirty(Stale.SHAPE)),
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
