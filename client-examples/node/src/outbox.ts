// A world's commands that have yet to be answered, each behind the changes that were made before it.
import type { Change, Effect, Sink } from "./change.js";
import { check, encodeChecked } from "./codec.js";
import { effectOf } from "./effects.js";
import { CollideError, type ErrorCode } from "./error.js";
import type * as input from "./generated/input.js";
import type * as output from "./generated/output.js";
import type { Needs, Opened } from "./lease.js";
import type { Mirror } from "./mirror.js";
import { moversOf } from "./moves.js";
import { messageNamed } from "./schema.js";
import { waitOf } from "./session.js";
import { isOutOfRoom, Sieve } from "./sieve.js";
import { Timeline } from "./timeline.js";

export interface Waiter {
  resolve(result: output.Result): void;
  reject(error: unknown): void;
  /** If it fails, nothing that is queued behind it may be sent. */
  failsTheRest?: boolean;
}

interface Entry {
  command: input.Command;
  bytes: Uint8Array;
  effect?: Effect;
  /** None for a command of the mirror's. */
  waiter?: Waiter;
  /** Of a step that is counted here, as the game knows it. */
  time?: number;
  /** It is part of one of the two uploads, of which the answer to the Open picks one. */
  upload?: "changes" | "whole";
}

/** As a Promise takes. */
export type Executor<T> = (resolve: (value: T) => void, reject: (error: unknown) => void) => void;

/** Carries an outbox's commands: to a server in its own time, or to an engine at once. */
export interface Courier {
  readonly timeline: Timeline;
  /** Runs `executor`, which sends commands. Gives its outcome, or a promise of that. */
  answer<T>(executor: Executor<T>): T | Promise<T>;
  /** If this throws, `waiter` hears nothing. */
  send(command: input.Command, waiter: Waiter): void;
  setToken?(token: string): void;
  /** Once the commands that have been sent are answered. With `drop`, deletes the world first. */
  close(closed: () => void, drop?: Waiter): void;
}

// Failures that sending the same change again would only repeat.
const REFUSALS: ErrorCode[] = ["INVALID", "NOT_FOUND", "LIMIT", "CONFLICT", "UNSUPPORTED"];

// A large world goes up in many commands, so that it can be cut into requests. They are small until
// the server has told its limit.
const FIRST_COMMAND_BYTES = 1 << 10;
const LARGEST_COMMAND_BYTES = 1 << 20;
const POSE_BYTES = 40; // the most that a body takes in a SetPoses

// The protocol numbers its queries from FindContacts on.
const COMMANDS = messageNamed("Command").fields;
const FIRST_QUERY = COMMANDS.get("findContacts")!.number;

function isQuery(command: input.Command): boolean {
  return (COMMANDS.get(Object.keys(command)[0]!)?.number ?? FIRST_QUERY) >= FIRST_QUERY;
}

function addsRevision(command: input.Command): boolean {
  return !isQuery(command) || moversOf(command) !== undefined;
}

export class Outbox implements Needs {
  readonly timeline = new Timeline();
  wantsCopy: boolean;
  readonly #mirror: Mirror;
  #queue: Entry[] = [];
  #sent: Entry[] = []; // the request in flight
  #isSplit = false; // that had no room for all the calls that were made with it
  #limits?: { bytes: number; commands: number }; // while there is a connection
  #sieve?: Sieve;
  #newcomers: Effect[] = []; // the new bodies and shapes that have been taken since the last call
  // To make a removal twice would respawn its body twice. Each ran if its revision was reached.
  #lostRemovals: { entry: Entry; revision: number }[] = [];
  #revision = 0; // of the world, by the answers so far
  readonly doubts = new Set<number>();
  #lastStep?: { time: number; revision: number };
  readonly #sink = {
    room: Math.floor(FIRST_COMMAND_BYTES / POSE_BYTES),
    add: (change: Change) => {
      const { command } = change;
      this.#queue.push({ command, bytes: encodeChecked(command), effect: change });
    },
  } satisfies Sink;

  constructor(mirror: Mirror) {
    this.#mirror = mirror;
    this.wantsCopy = mirror.isCopy;
  }

  get isEmpty(): boolean {
    return this.#queue.length === 0;
  }

  /** Whether the upload of a whole world is still unanswered. */
  get isUploading(): boolean {
    return (this.#sent[0] ?? this.#queue[0])?.upload === "whole";
  }

  get isDropping(): boolean {
    return this.#queue.at(-1)?.command.drop !== undefined;
  }

  get revision(): number {
    return this.#revision;
  }

  get frameTime(): number | undefined {
    return this.#lastStep?.revision === this.#revision ? this.#lastStep.time : undefined;
  }

  /** Fits the queue to the world that a new connection has found. */
  open({ limits, world, resumed, restored }: Opened): void {
    const limit = (name: string) => limits.find((each) => each.name === name)?.value ?? Infinity;
    this.#limits = { bytes: limit("max-request-bytes"), commands: limit("max-commands") };
    this.#setRoom(Math.min(this.#limits.bytes / 2, LARGEST_COMMAND_BYTES));
    this.#revision = world.revision + Number(restored ?? false);
    this.#lastStep = resumed ? this.#lastStep : undefined;
    this.doubts.clear();
    this.#dropUpload(resumed ? "whole" : "changes");
    this.timeline.keepsPairs = world.name !== "";
    const lost = this.#lostRemovals.splice(0);
    if (resumed) {
      const ran = lost.filter(({ revision }) => revision <= world.revision);
      ran.forEach(({ entry }) => this.timeline.noteRemovals(entry.command.removeBodies!.ids!));
      this.#queue.unshift(...lost.slice(ran.length).map(({ entry }) => entry));
      this.#resumeSteps(world);
    } else {
      this.timeline.forgetFrames(true);
    }
  }

  /** The connection has ended, and the request in flight may have run. */
  interrupt(error: CollideError): void {
    let revision = this.#revision;
    for (const entry of this.#sent.splice(0)) {
      revision += Number(addsRevision(entry.command));
      entry.effect?.undo?.().forEach((id) => this.doubts.add(id));
      if (entry.command.removeBodies && !entry.waiter) {
        this.#lostRemovals.push({ entry: { ...entry, upload: undefined }, revision });
      } else {
        this.#sent.push(entry);
      }
    }
    this.abandon(error);
    this.#limits = undefined;
    this.#setRoom(FIRST_COMMAND_BYTES);
  }

  /** Queues a command behind what has changed so far. */
  add(given: input.Command, waiter: Waiter): void {
    const command = check("Command", given);
    if (this.#limits || !this.isEmpty) {
      this.#mirror.takeChanges(this.#sink);
    } else {
      this.#addBothUploads();
    }
    if (command.editMask) {
      command.editMask.tiles = true;
    }
    const effect = waiter.failsTheRest ? undefined : effectOf(this.#mirror, command);
    const isCounted = command.step && !waiter.failsTheRest && !this.#mirror.follows;
    const { bytes, time } = isCounted
      ? this.#count(command.step!)
      : { bytes: encodeChecked(command) };
    this.#queue.push({ command, bytes, effect, waiter, time });
  }

  /** No change matters any more, so none can be refused ahead of it. */
  addDrop(waiter: Waiter): void {
    const command = { drop: {} };
    this.wantsCopy = false;
    this.#queue.push({ command, bytes: encodeChecked(command), waiter });
  }

  /** As many commands as fit, or none if the first does not. `deliver` or `abandon` must follow. */
  takeRequest(): { commands: Uint8Array[]; wait: number } | undefined {
    if (this.#sieve && !(this.#sieve.window > 0 && this.#queue[0]!.effect?.stake?.())) {
      this.abandon(undefined); // with the sieve's error
      if (!this.#mirror.isClearing) {
        this.timeline.rewind();
      }
      return;
    }
    const request = { commands: [] as Uint8Array[], wait: 0 };
    let room = this.#limits!.bytes;
    const most = Math.min(this.#limits!.commands, this.#sieve?.window ?? Infinity);
    for (const { bytes, command, effect } of this.#queue) {
      room -= bytes.length;
      if (room < 0 || request.commands.length === most || (this.#sieve && !effect?.stake?.())) {
        break;
      }
      request.commands.push(bytes);
      request.wait += waitOf(command);
    }
    this.#sent = this.#queue.splice(0, Math.max(request.commands.length, 1));
    this.#isSplit = !this.isEmpty;
    if (request.commands.length > 0) {
      return request;
    }
    // Said for the server, which would close the connection.
    const size = this.#sent[0]!.bytes.length;
    const message = `a command of ${size} bytes is past the server's --max-request-bytes`;
    this.deliver([{ error: { code: "LIMIT", message, field: "" } as output.Error }]);
  }

  /** Returns the error, if any, which says that the session has lost its world. */
  deliver(results: output.Result[]): CollideError | undefined {
    const eviction = this.#settle(results);
    // A step that has failed takes up no time.
    if (this.isEmpty && !this.#mirror.isClearing && results.some(({ error }) => error)) {
      this.timeline.rewind();
    }
    return eviction;
  }

  #settle(results: output.Result[]): CollideError | undefined {
    const sent = this.#sent;
    let isStopped = false;
    for (const [i, result] of results.entries()) {
      const entry = sent[i]!;
      if (!result.error) {
        this.#resolve(entry, result);
        continue;
      }
      const error = CollideError.from(result.error);
      const { command, effect, waiter } = entry;
      if (error.reason || (waiter ? waiter.failsTheRest : !isQuery(command))) {
        if (!error.reason && REFUSALS.includes(error.code)) {
          if (effect?.stake?.()) {
            this.#queue = [...sent.slice(i + 1), ...this.#queue];
            this.#sent = [];
            this.#sift(effect, error);
            return;
          }
          effect?.refused?.(error);
        }
        this.#sent = sent.slice(i);
        this.abandon(error);
        return error.reason && error;
      }
      isStopped ||= !isQuery(command);
      effect?.notTaken?.();
      waiter?.reject(error);
    }
    this.#sent = [];
    if (this.#sieve) {
      this.#sieve.window *= 2;
    }
    if (isStopped && this.#isSplit) {
      this.abandon(new CollideError("SKIPPED", "an earlier step or edit failed"));
    }
  }

  /** Takes back a put, and if the world is full, every new body and shape that is queued. */
  #sift(put: Effect, error: CollideError): void {
    const sieve = (this.#sieve ??= new Sieve(error, 2 * this.#queue.length));
    const isDoomed = ({ effect }: Entry) => effect?.stake?.() === "new";
    const doomed = new Set(isOutOfRoom(error) ? this.#queue.filter(isDoomed) : []);
    this.#queue = doomed.size > 0 ? this.#queue.filter((entry) => !doomed.has(entry)) : this.#queue;
    // Backwards, so that a shape has few bodies left to look through.
    for (const effect of [put, ...[...doomed].map((entry) => entry.effect!)].reverse()) {
      effect.refused!(effect === put ? error : new CollideError(error.code, ""));
      effect.notTaken?.();
    }
    // Those that were taken might leave no room for a step. The rest waits for their removal.
    const taken = isOutOfRoom(error) ? this.#newcomers.splice(0).reverse() : [];
    const withdrawn = taken.filter((each) => each.withdraw!()).length;
    sieve.takenBack += 1 + doomed.size + withdrawn;
    sieve.window = withdrawn > 0 ? 0 : Math.max(1, Math.floor(sieve.window / 2));
  }

  /** Fails all that has no answer. None of the game's commands is sent again. */
  abandon(cause: unknown): void {
    const error = this.#sieve?.finish() ?? cause;
    this.#sieve = undefined;
    this.#newcomers = [];
    if (!this.#limits) {
      this.#dropUpload("whole");
    }
    for (const { effect, waiter } of [...this.#sent.splice(0), ...this.#queue.splice(0)]) {
      effect?.notTaken?.();
      waiter?.reject(error);
    }
  }

  #resolve({ command, effect, waiter, time }: Entry, result: output.Result): void {
    this.#revision += Number(addsRevision(command));
    if (waiter) {
      this.#newcomers.length = 0;
    } else if (effect?.stake?.() === "new") {
      this.#newcomers.push(effect);
    }
    if (time !== undefined) {
      this.#lastStep = { time: result.stepped!.time, revision: this.#revision };
      this.timeline.takeAnswer(time, result.stepped!);
    } else if (command.removeBodies) {
      this.timeline.noteRemovals(command.removeBodies.ids ?? []);
    } else if (command.clear || command.rollback) {
      this.timeline.forgetFrames(false);
    }
    effect?.taken?.(result);
    waiter?.resolve(result);
  }

  #setRoom(commandBytes: number): void {
    this.#sink.room = Math.max(1, Math.floor(commandBytes / POSE_BYTES));
  }

  /** Calls are encoded as they are made, before anyone knows if the server still has the world. */
  #addBothUploads(): void {
    this.wantsCopy = this.#mirror.isCopy;
    this.#mirror.takeChanges(this.#sink);
    const count = this.#queue.length;
    this.#mirror.markAllDirty();
    this.#mirror.takeChanges(this.#sink);
    this.#queue.forEach((entry, i) => (entry.upload = i < count ? "changes" : "whole"));
  }

  #dropUpload(upload: Entry["upload"]): void {
    this.#queue = this.#queue.filter((entry) => entry.upload !== upload);
  }

  #count(step: input.Step): Pick<Entry, "bytes" | "time"> {
    const { time, frameTime } = this.timeline.count(step.time);
    return { time, bytes: encodeChecked({ step: { time: frameTime, contacts: step.contacts } }) };
  }

  #resumeSteps(world: output.WorldInfo): void {
    const { counted } = this.timeline;
    this.timeline.resume(world);
    // After a Clear, steps are counted from 0 whatever came before.
    const clear = this.#queue.findIndex(({ command }) => command.clear);
    for (const entry of clear < 0 ? this.#queue : this.#queue.slice(0, clear)) {
      if (entry.time !== undefined) {
        Object.assign(entry, this.#count(entry.command.step!));
      }
    }
    if (clear >= 0 || this.#mirror.isClearing) {
      this.timeline.counted = counted;
    }
  }
}
