import type { Body, BodyFields } from "./body.js";
import { Channel, type ConnectOptions } from "./channel.js";
import { encodeScene } from "./codec.js";
import { Engine } from "./engine.js";
import { CollideError } from "./error.js";
import type * as input from "./generated/input.js";
import type * as output from "./generated/output.js";
import { Mirror } from "./mirror.js";
import { type MoveOptions, movesOf, type MovesOptions, type Points } from "./moves.js";
import type { Courier, Executor } from "./outbox.js";
import { platform } from "./platform/node.js";
import { type BodyRef, idOf, type Probe, probeOf } from "./probe.js";
import { applyChange, readScene, type Scene } from "./scene.js";
import { type Point, type Shape, shapeFields } from "./shapes.js";
import { SyncChannel } from "./sync-channel.js";
import { readUpdate, type ShareOptions, type Update } from "./update.js";

/** A result, with the time that the server used if the query was about the past. */
export type Timed<T> = T & { readonly time: number };

/** With `packed: true`, contacts come as parallel arrays, which is far quicker for thousands. */
export type ContactsFor<Options> = Options extends { packed: true }
  ? output.PackedContacts
  : output.Contact[];

export interface StepOptions extends input.ContactOptions {
  /** Ticks or seconds, always increasing. Unset, it is the last one plus 1, from 0. */
  time?: number;
  /** False only records the frame. */
  contacts?: boolean;
}

export interface Stepped<Contacts = output.Contact[]> {
  time: number;
  contacts: Contacts;
  ended: output.BodyPair[];
}

/** What a call gives: a promise, or in a SyncWorld the answer itself. */
export type Answer<Mode, T> = Mode extends "sync" ? T : Promise<T>;

/** A world in this process, whose calls return their answers, or throw, at once. */
export type SyncWorld = World<"sync">;

type Scope = Pick<input.Overlap, "filter" | "at">;
type ShotClaim = Omit<input.CheckShot, "shooter" | "target" | "start" | "end"> & {
  shooter?: BodyRef;
  target?: BodyRef;
  start: Point;
  end: Point;
};

const PLACED = ["x", "y", "angle", "flipX", "shape"];

/** As `{ ...options, ...rest }`, which V8 makes several times as slowly. */
const merged = <A, B>(options: A | undefined, rest: B) =>
  Object.assign({}, options, rest) as Omit<A, keyof B> & B;

function timed<T extends object>(result: T, time: number): Timed<T> {
  return Object.defineProperty(result, "time", { value: time }) as Timed<T>;
}

const hitsOf = ({ hits }: output.Result) => timed(hits!.hits, hits!.time);

function contactsOf<Options>(contacts?: output.Contacts): Timed<ContactsFor<Options>> {
  const found = contacts?.packed ?? contacts?.contacts ?? [];
  return timed(found as ContactsFor<Options>, contacts?.time ?? 0);
}

/**
 * A world on a server, or in this process. Changes are made at once here, and travel with the next
 * call. All the calls that are made before an `await` go in one round trip, and run in order.
 *
 * When the connection is lost, the calls that have no answer fail. The next one reconnects. If
 * the server no longer has the world, that is uploaded again, and emits `reset`: its history is gone.
 */
export class World<Mode extends "async" | "sync" = "async"> extends platform.Emitter<"reset"> {
  readonly #mirror: Mirror;
  readonly #readOnly: boolean;
  #courier!: Courier;

  private constructor(options: ConnectOptions) {
    super();
    this.#readOnly = options.readOnly ?? false;
    this.#mirror = new Mirror(Boolean(options.copyOf));
  }

  /** @internal */
  static async connect(address: string, options: ConnectOptions): Promise<World> {
    const world = new World(options);
    const channel = new Channel(address, options, world.#mirror, () => world.emit("reset"));
    world.#courier = channel;
    await channel.connect();
    return world;
  }

  /** @internal */
  static async createSync(): Promise<SyncWorld> {
    const world = new World<"sync">({});
    world.#courier = new SyncChannel(await Engine.start(), world.#mirror);
    return world;
  }

  /** Waits for the calls that have been made, and disconnects. A server's named world lingers. */
  close(): Answer<Mode, void> {
    return this.#answer((resolve) => this.#courier.close(resolve));
  }

  /** Deletes the world on the server, and disconnects. */
  drop(): Answer<Mode, void> {
    return this.#answer((resolve, reject) =>
      this.#courier.close(resolve, { resolve() {}, reject }),
    );
  }

  /**
   * Replaces the token. The next round trip shows it on a new connection, and resumes the world.
   * A private world keeps its connection, with which it would end.
   */
  setToken(token: string): void {
    this.#courier.setToken?.(token);
  }

  // Changes

  get #writable(): Mirror {
    if (this.#readOnly) {
      throw new CollideError("DENIED", "this world was opened with readOnly");
    }
    return this.#mirror;
  }

  /** The bodies that have been put through this object, by id. */
  get bodies(): ReadonlyMap<number, Body> {
    return this.#mirror.bodies;
  }

  /** Adds a body. On a live id it replaces that body's fields, and keeps the rest of its pose. */
  put(id: number, fields: BodyFields & { shape: Shape }): Body {
    return this.#writable.put(id, fields);
  }

  /** Replaces a live body's fields but for its shape, so that its mask keeps its edits. */
  update(body: BodyRef, fields: Omit<BodyFields, "shape">): void {
    if ("shape" in fields) {
      throw new CollideError("INVALID", "`update` keeps the shape; `put` replaces it", "shape");
    }
    this.#writable.update(idOf(body), fields);
  }

  remove(body: BodyRef): void {
    this.#writable.remove(idOf(body));
  }

  /** Uploads a shape for bodies to share, or replaces it in all that do. Returns its id. */
  putShape(id: number, parts: Exclude<Shape, number>): number {
    this.#writable.putShape({ id, ...shapeFields(parts) });
    return id;
  }

  removeShape(id: number): void {
    this.#writable.removeShape(id);
  }

  /** Replaces the collision matrix: `setLayers({ never: [["bullet", "bullet"]] })`. */
  setLayers(
    matrix: { names?: string[] } & { [key in "only" | "never"]?: [string, string][] },
  ): void {
    const pairs = (list?: [string, string][]) => list?.map(([a, b]) => ({ a, b }));
    this.#writable.setLayers({ ...matrix, only: pairs(matrix.only), never: pairs(matrix.never) });
  }

  configure(settings: input.Configure): void {
    this.#writable.configure(settings);
  }

  /** Empties the world of shapes, bodies, layers and history. */
  clear(): void {
    this.#writable.clear();
    this.#courier.timeline.startOver();
  }

  /** Sends the changes so far, and waits for the server to take them. Any other call does so too. */
  flush(): Answer<Mode, void> {
    return this.#ask(
      () => ({ describe: {} }),
      () => {},
    );
  }

  /** Plays a scene into this world. Returns the results of its steps and queries. */
  load(scene: Scene): Answer<Mode, output.Result[]> {
    return this.#answer((resolve, reject) => {
      const results: output.Result[] = [];
      for (const command of readScene(scene)) {
        if (command.clear) {
          this.clear();
        } else if (!applyChange(this.#writable, command)) {
          this.#courier.send(command, { resolve: (result) => results.push(result), reject });
        }
      }
      this.#courier.send({ describe: {} }, { resolve: () => resolve(results), reject });
    });
  }

  /** Records the present as a frame of history, and gives the pairs that overlap in it. */
  step<const Options extends StepOptions>(
    options?: Options,
  ): Answer<Mode, Stepped<ContactsFor<Options>>> {
    const { time, contacts = true, ...how }: StepOptions = options ?? {};
    return this.#ask(
      () => ({ step: { time, contacts: contacts ? how : undefined } }),
      ({ stepped }) => ({ ...stepped!, contacts: contactsOf<Options>(stepped!.contacts) }),
    );
  }

  /**
   * Empties the cells of a body's mask whose centres the brush covers, or with `fill` makes them
   * solid. The brush is in the world, like any probe.
   */
  editMask(body: BodyRef, brush: Probe, options?: { part?: number; fill?: boolean }) {
    return this.#ask(
      () => ({ editMask: { ...options, body: idOf(body), brush: this.#probe(brush) } }),
      ({ edited }) => edited!,
    );
  }

  /** Replaces a block of a mask's cells, such as the `patch` that another world's edit gave. */
  patchMask(body: BodyRef, patch: input.Patch, options?: { part?: number }) {
    return this.#ask(
      () => ({ editMask: { ...options, body: idOf(body), patch } }),
      ({ edited }) => edited!,
    );
  }

  // Copies

  /**
   * What takes a copy to the newest frame: a difference from the update that it comes `after`, or
   * the whole frame if there is none or that is out of reach. With `layers`, it tells of no others.
   */
  share({ after, ...options }: ShareOptions = {}): Answer<Mode, Update> {
    return this.#ask(
      () => {
        if (options.layers?.length === 0) {
          throw new TypeError("`layers` is empty, which would share all; leave it out for that");
        }
        return {
          share: { ...options, after: after && { source: after.source, time: after.time } },
        };
      },
      ({ update }) => ({ bytes: update!.scene, whole: update!.whole, ...update!.savepoint! }),
    );
  }

  /**
   * Makes this world a copy of the frame that an update is of, and gives that frame's time. It rolls
   * back first. A difference that does not follow the last update is a CONFLICT, and changes nothing.
   */
  apply(bytes: Uint8Array | ArrayBuffer): Answer<Mode, number> {
    return this.#follow(() => readUpdate(bytes));
  }

  /** Takes back every change and step since the last `apply`, and gives the time that that gave. */
  rollBack(): Answer<Mode, number> {
    return this.#follow(() => [{ rollback: {} }]);
  }

  /** Sets the pose of any body, even a copied one, which is not among `bodies`. */
  place(
    body: BodyRef,
    pose: Pick<input.Pose, "x" | "y" | "angle" | "flipX"> & { shape?: number },
  ): Answer<Mode, void> {
    return this.#answer((resolve, reject) => {
      const other = Object.keys(pose).find((name) => !PLACED.includes(name));
      if (other) {
        throw new TypeError(`place takes ${PLACED.join(", ")}, not ${other}`);
      }
      const mirror = this.#writable;
      if (!mirror.follows || mirror.bodies.has(idOf(body))) {
        mirror.place(idOf(body), pose);
        return resolve();
      }
      const given = Object.entries(pose).filter(([, value]) => value !== undefined);
      const columns = Object.fromEntries(given.map(([name, value]) => [name, [value]]));
      this.#courier.send(
        { setPoses: { ...columns, ids: [idOf(body)] } },
        { resolve: () => resolve(), reject },
      );
    });
  }

  /** The commands replace all that the mirror knew. The last one's result has the time. */
  #follow(commandsOf: () => readonly input.Command[]): Answer<Mode, number> {
    return this.#answer((resolve, reject) => {
      const mirror = this.#writable;
      const commands = commandsOf();
      for (const [i, command] of commands.entries()) {
        const isLast = i === commands.length - 1;
        const take = ({ stepped }: output.Result) => isLast && resolve(stepped!.time);
        this.#courier.send(command, { resolve: take, reject, failsTheRest: true });
      }
      // Only a copy can have a savepoint, and only a Clear can make a world one.
      if (mirror.follows || commands[0]!.clear) {
        mirror.follows = true;
        mirror.forgetAll();
      }
    });
  }

  // Queries

  /** Moves a probe without passing through anything. With `apply`, its body ends up there. */
  move(probe: Probe, delta: Point, options?: MoveOptions) {
    return this.#ask(
      () => ({
        move: merged(options, { probe: this.#probe(probe), delta, ride: idOf(options?.ride) }),
      }),
      ({ moved }) => moved!,
    );
  }

  /** As a `move` of each body in turn, at far less cost. If it fails, none has moved. */
  moves(bodies: Iterable<BodyRef>, delta: Points, options?: MovesOptions) {
    return this.#ask(
      () => ({ moves: movesOf(bodies, delta, options) }),
      ({ packedMoved }) => packedMoved!,
    );
  }

  /** Judges a player's claim that a shot hit, in the world as it was `at` the time they saw. */
  checkShot(claim: ShotClaim) {
    return this.#ask(
      () => ({ checkShot: { ...claim, shooter: idOf(claim.shooter), target: idOf(claim.target) } }),
      ({ shot }) => shot!,
    );
  }

  /** The nearest hit, or the nearest `maxHits`. With `pierce`, every stretch that it passes. */
  raycast(start: Point, end: Point, options?: Omit<input.Raycast, "start" | "end">) {
    return this.#ask(() => ({ raycast: merged(options, { start, end }) }), hitsOf);
  }

  /** The nearest hit of each of many rays, in parallel arrays. */
  raycasts(raycasts: input.Raycasts) {
    return this.#ask(
      () => ({ raycasts }),
      ({ packedHits }) => packedHits!,
    );
  }

  /** With `until`, the way takes from `at` until then, and the world moves meanwhile. */
  sweep(probe: Probe, delta: Point, options?: Omit<input.Sweep, "probe" | "delta">) {
    return this.#ask(
      () => ({ sweep: merged(options, { probe: this.#probe(probe), delta }) }),
      hitsOf,
    );
  }

  /** The bodies that a probe overlaps. */
  overlap<const Options extends input.ContactOptions & Scope>(probe: Probe, given?: Options) {
    const { filter, at, ...options } = given ?? ({} as Scope);
    return this.#ask(
      () => ({ overlap: { probe: this.#probe(probe), options, filter, at } }),
      ({ contacts }) => contactsOf<Options>(contacts),
    );
  }

  nearest(probe: Probe, options?: Omit<input.Nearest, "probe">) {
    return this.#ask(
      () => ({ nearest: { ...options, probe: this.#probe(probe) } }),
      ({ contacts }) => contactsOf<object>(contacts),
    );
  }

  /** The pairs that overlap, without recording a frame. */
  findContacts<const Options extends input.ContactOptions & Scope>(given?: Options) {
    const { filter, at, ...options } = given ?? ({} as Scope);
    return this.#ask(
      () => ({ findContacts: { options, filter, at } }),
      ({ contacts }) => contactsOf<Options>(contacts),
    );
  }

  /** Two probes against each other, whatever their layers and groups. */
  testPair(a: Probe, b: Probe, options?: Omit<input.TestPair, "a" | "b">) {
    return this.#ask(
      () => ({ testPair: { ...options, a: this.#probe(a), b: this.#probe(b) } }),
      ({ pair }) => pair!,
    );
  }

  /** Which targets each eye sees, in parallel arrays by eye and then by target. */
  look(look: Omit<input.Look, "bodies"> & { bodies?: Iterable<BodyRef> }) {
    return this.#ask(
      () => ({ look: { ...look, bodies: Array.from(look.bodies ?? [], idOf) } }),
      ({ seen }) => seen!,
    );
  }

  /** The outline of all that one eye sees, as x0, y0, x1, y1 and so on. */
  visibleArea(given: Omit<input.VisibleArea, "fromBody"> & { fromBody?: BodyRef }) {
    return this.#ask(
      () => ({ visibleArea: { ...given, fromBody: idOf(given.fromBody) } }),
      ({ area }) => timed(area!.points, area!.time),
    );
  }

  // Looking

  describe() {
    return this.#ask(
      () => ({ describe: {} }),
      ({ info }) => info!,
    );
  }

  listWorlds() {
    return this.#ask(
      () => ({ listWorlds: {} }),
      ({ worlds }) => worlds!.worlds,
    );
  }

  /** Bodies as the server has them: all, unless `ids` says which. */
  getBodies(getBodies: input.GetBodies = {}) {
    return this.#ask(
      () => ({ getBodies }),
      ({ bodies }) => timed(bodies!.bodies, bodies!.time),
    );
  }

  /** Uploaded shapes as the server has them: all, unless `ids` says which. */
  getShapes(getShapes: input.GetShapes = {}) {
    return this.#ask(
      () => ({ getShapes }),
      ({ shapes }) => timed(shapes!.shapes, shapes!.time),
    );
  }

  /** For readers: waits for a new frame, which the calls that follow then see. */
  awaitFrame(awaitFrame: input.AwaitFrame = {}) {
    return this.#ask(
      () => ({ awaitFrame }),
      ({ info }) => info!.world,
    );
  }

  /** A picture of the world, and of the queries that were made with it in one round trip. */
  draw(draw: input.Draw = {}) {
    return this.#ask(
      () => ({ draw }),
      ({ picture }) => picture!,
    );
  }

  /** A binary scene, for `load` or `collide run`. */
  save(save: input.Save = {}): Answer<Mode, Uint8Array> {
    return this.#ask(
      () => ({ save }),
      ({ scene }) => encodeScene(scene!),
    );
  }

  #probe(probe: Probe): input.Probe {
    return probeOf(probe, this.bodies);
  }

  #answer<T>(executor: Executor<T>): Answer<Mode, T> {
    return this.#courier.answer(executor) as Answer<Mode, T>;
  }

  /** The command is made in here, so that a bad argument fails as any other fault of a call does. */
  #ask<T>(command: () => input.Command, read: (result: output.Result) => T): Answer<Mode, T> {
    return this.#answer<T>((resolve, reject) =>
      this.#courier.send(command(), { resolve: (result) => resolve(read(result)), reject }),
    );
  }
}
