import { EventEmitter } from "node:events";

import type { Body, BodyFields } from "./body.js";
import { Channel, type ConnectOptions } from "./channel.js";
import { encodeScene } from "./codec.js";
import { CollideError } from "./error.js";
import type * as input from "./generated/input.js";
import type * as output from "./generated/output.js";
import { Mirror } from "./mirror.js";
import { follow, type MoveOptions, moversOf, movesOf, type MovesOptions } from "./moves.js";
import type { Points } from "./moves.js";
import { type BodyRef, idOf, type Probe, probeOf } from "./probe.js";
import { applyChange, readScene, type Scene } from "./scene.js";
import { type Point, type Shape, shapeFields } from "./shapes.js";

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

type Scope = Pick<input.Overlap, "filter" | "at">;
type ShotClaim = Omit<input.CheckShot, "shooter" | "target" | "start" | "end"> & {
  shooter?: BodyRef;
  target?: BodyRef;
  start: Point;
  end: Point;
};

function timed<T extends object>(result: T, time: number): Timed<T> {
  return Object.defineProperty(result, "time", { value: time }) as Timed<T>;
}

function contactsOf<Options>(contacts?: output.Contacts): Timed<ContactsFor<Options>> {
  const found = contacts?.packed ?? contacts?.contacts ?? [];
  return timed(found as ContactsFor<Options>, contacts?.time ?? 0);
}

/**
 * A world on a server. Changes are made at once here, and travel with the next call that returns a
 * promise. All the calls that are made before an `await` go in one round trip, and run in order.
 *
 * When the connection is lost, the calls that have no answer fail. The next one reconnects and
 * uploads the world again, and the world emits `reset`: its history is gone.
 */
export class World extends EventEmitter<{ reset: [] }> {
  readonly #mirror: Mirror;
  readonly #channel: Channel;
  readonly #readOnly: boolean;
  // Counted here, so that no frame after a reset takes the time of one before it.
  #lastTime?: number;

  private constructor(address: string, options: ConnectOptions) {
    super();
    this.#readOnly = options.readOnly ?? false;
    this.#mirror = new Mirror(Boolean(options.copyOf));
    this.#channel = new Channel(address, options, this.#mirror, () => this.emit("reset"));
  }

  /** @internal */
  static async connect(address: string, options: ConnectOptions): Promise<World> {
    const world = new World(address, options);
    await world.#channel.connect();
    return world;
  }

  /** Waits for the calls that have been made, and disconnects. A named world lingers. */
  close(): Promise<void> {
    return this.#channel.close();
  }

  /** Deletes the world on the server, and disconnects. */
  async drop(): Promise<void> {
    await Promise.all([this.#channel.call({ drop: {} }), this.close()]);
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
    this.#lastTime = undefined;
  }

  /** Plays a scene into this world. Returns the results of its steps and queries. */
  async load(scene: Scene): Promise<output.Result[]> {
    const calls: Promise<output.Result>[] = [];
    try {
      for (const command of readScene(scene)) {
        if (command.clear) {
          this.clear();
        } else if (!applyChange(this.#writable, command)) {
          calls.push(this.#call(command));
        }
      }
    } catch (error) {
      await Promise.allSettled(calls);
      throw error;
    }
    const [results] = await Promise.all([Promise.all(calls), this.describe()]);
    return results;
  }

  /** Records the present as a frame of history, and gives the pairs that overlap in it. */
  async step<const Options extends StepOptions>(
    options?: Options,
  ): Promise<Stepped<ContactsFor<Options>>> {
    const { time, contacts = true, ...how }: StepOptions = options ?? {};
    const { stepped } = await this.#call({ step: { time, contacts: contacts ? how : undefined } });
    return { ...stepped!, contacts: contactsOf<Options>(stepped!.contacts) };
  }

  /**
   * Empties the cells of a body's mask whose centres the brush covers, or with `fill` makes them
   * solid. The brush is in the world, like any probe.
   */
  async editMask(body: BodyRef, brush: Probe, options?: { part?: number; fill?: boolean }) {
    const editMask = { ...options, body: idOf(body), brush: this.#probe(brush) };
    return (await this.#call({ editMask })).edited!;
  }

  /** Replaces a block of a mask's cells, such as the `patch` that another world's edit gave. */
  async patchMask(body: BodyRef, patch: input.Patch, options?: { part?: number }) {
    return (await this.#call({ editMask: { ...options, body: idOf(body), patch } })).edited!;
  }

  // Queries

  /** Moves a probe without passing through anything. With `apply`, its body ends up there. */
  async move(probe: Probe, delta: Point, options?: MoveOptions) {
    const move = { ...options, probe: this.#probe(probe), delta, ride: idOf(options?.ride) };
    return (await this.#call({ move })).moved!;
  }

  /** As a `move` of each body in turn, at far less cost. If it fails, none has moved. */
  async moves(bodies: Iterable<BodyRef>, delta: Points, options?: MovesOptions) {
    return (await this.#call({ moves: movesOf(bodies, delta, options) })).packedMoved!;
  }

  /** Judges a player's claim that a shot hit, in the world as it was `at` the time they saw. */
  async checkShot({ shooter, target, ...claim }: ShotClaim) {
    const checkShot = { ...claim, shooter: idOf(shooter), target: idOf(target) };
    return (await this.#call({ checkShot })).shot!;
  }

  /** The nearest hit, or the nearest `maxHits`. With `pierce`, every stretch that it passes. */
  async raycast(start: Point, end: Point, options?: Omit<input.Raycast, "start" | "end">) {
    const { hits, time } = (await this.#call({ raycast: { ...options, start, end } })).hits!;
    return timed(hits, time);
  }

  /** The nearest hit of each of many rays, in parallel arrays. */
  async raycasts(raycasts: input.Raycasts) {
    return (await this.#call({ raycasts })).packedHits!;
  }

  /** With `until`, the way takes from `at` until then, and the world moves meanwhile. */
  async sweep(probe: Probe, delta: Point, options?: Omit<input.Sweep, "probe" | "delta">) {
    const sweep = { ...options, probe: this.#probe(probe), delta };
    const { hits, time } = (await this.#call({ sweep })).hits!;
    return timed(hits, time);
  }

  /** The bodies that a probe overlaps. */
  async overlap<const Options extends input.ContactOptions & Scope>(probe: Probe, given?: Options) {
    const { filter, at, ...options } = given ?? ({} as Scope);
    const overlap = { probe: this.#probe(probe), options, filter, at };
    return contactsOf<Options>((await this.#call({ overlap })).contacts);
  }

  async nearest(probe: Probe, options?: Omit<input.Nearest, "probe">) {
    const nearest = { ...options, probe: this.#probe(probe) };
    return contactsOf<object>((await this.#call({ nearest })).contacts);
  }

  /** The pairs that overlap, without recording a frame. */
  async findContacts<const Options extends input.ContactOptions & Scope>(given?: Options) {
    const { filter, at, ...options } = given ?? ({} as Scope);
    const findContacts = { options, filter, at };
    return contactsOf<Options>((await this.#call({ findContacts })).contacts);
  }

  /** Two probes against each other, whatever their layers and groups. */
  async testPair(a: Probe, b: Probe, options?: Omit<input.TestPair, "a" | "b">) {
    return (await this.#call({ testPair: { ...options, a: this.#probe(a), b: this.#probe(b) } }))
      .pair!;
  }

  /** Which targets each eye sees, in parallel arrays by eye and then by target. */
  async look({ bodies, ...look }: Omit<input.Look, "bodies"> & { bodies?: Iterable<BodyRef> }) {
    return (await this.#call({ look: { ...look, bodies: Array.from(bodies ?? [], idOf) } })).seen!;
  }

  /** The outline of all that one eye sees, as x0, y0, x1, y1 and so on. */
  async visibleArea(given: Omit<input.VisibleArea, "fromBody"> & { fromBody?: BodyRef }) {
    const visibleArea = { ...given, fromBody: idOf(given.fromBody) };
    const { points, time } = (await this.#call({ visibleArea })).area!;
    return timed(points, time);
  }

  // Looking

  async describe() {
    return (await this.#call({ describe: {} })).info!;
  }

  async listWorlds() {
    return (await this.#call({ listWorlds: {} })).worlds!.worlds;
  }

  /** Bodies as the server has them: all, unless `ids` says which. */
  async getBodies(getBodies: input.GetBodies = {}) {
    const { bodies, time } = (await this.#call({ getBodies })).bodies!;
    return timed(bodies, time);
  }

  /** Uploaded shapes as the server has them: all, unless `ids` says which. */
  async getShapes(getShapes: input.GetShapes = {}) {
    const { shapes, time } = (await this.#call({ getShapes })).shapes!;
    return timed(shapes, time);
  }

  /** For readers: waits for a new frame, which the calls that follow then see. */
  async awaitFrame(awaitFrame: input.AwaitFrame = {}) {
    return (await this.#call({ awaitFrame })).info!.world;
  }

  /** A picture of the world, and of the queries that were made with it in one round trip. */
  async draw(draw: input.Draw = {}) {
    return (await this.#call({ draw })).picture!;
  }

  /** A binary scene, for `load` or `collide run`. */
  async save(save: input.Save = {}): Promise<Uint8Array> {
    return encodeScene((await this.#call({ save })).scene!);
  }

  #probe(probe: Probe): input.Probe {
    return probeOf(probe, this.bodies);
  }

  /** Steps and applied moves change what the server holds, and so what must be remembered here. */
  async #call(command: input.Command): Promise<output.Result> {
    if (command.step) {
      const time = command.step.time ?? (this.#lastTime ?? -1) + 1;
      if (Number.isFinite(time)) {
        this.#lastTime = Math.max(time, this.#lastTime ?? time);
      }
      return this.#channel.call({ step: { ...command.step, time } });
    }
    const moving = moversOf(command).map((id) => this.bodies.get(Number(id)));
    const result = this.#channel.call(command);
    return moving.length > 0 ? follow(moving, result) : result;
  }
}
