// A world's commands that have yet to be answered, each behind the changes that were made before it.
import type { Change, Effect, Sink } from "./change.js";
import { check, encodeChecked } from "./codec.js";
import { effectOf } from "./effects.js";
import { CollideError, type ErrorCode } from "./error.js";
import type * as input from "./generated/input.js";
import type * as output from "./generated/output.js";
import type { Needs } from "./lease.js";
import type { Mirror } from "./mirror.js";
import { moversOf } from "./moves.js";
import { messageNamed } from "./schema.js";
import { waitOf } from "./session.js";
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

export class Outbox implements Needs {
  readonly timeline = new Timeline();
  wantsCopy: boolean;
  readonly #mirror: Mirror;
  #queue: Entry[] = [];
  #sent: Entry[] = []; // the request in flight
  #isSplit = false; // that had no room for all the calls that were made with it
  #limits?: { bytes: number; commands: number }; // while there is a connection
  #revision = 0; // of the world, by the answers so far
  #isBlind = false; // a command that the mirror cannot take back may have run unanswered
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

  canResume(revision: number): boolean {
    return !this.#isBlind || revision === this.#revision;
  }

  /** Fits the queue to the world that a new connection has found. */
  open({ limits, world, resumed }: output.Info): void {
    const limit = (name: string) => limits.find((each) => each.name === name)?.value ?? Infinity;
    this.#limits = { bytes: limit("max-request-bytes"), commands: limit("max-commands") };
    this.#setRoom(Math.min(this.#limits.bytes / 2, LARGEST_COMMAND_BYTES));
    this.#revision = world.revision;
    this.#isBlind = false;
    this.#dropUpload(resumed ? "whole" : "changes");
    this.timeline.keepsPairs = world.name !== "";
    if (resumed) {
      this.#resumeSteps(world);
    } else {
      this.timeline.forgetFrames(true);
    }
  }

  /** The connection has ended, and the request in flight may have run. */
  interrupt(error: CollideError): void {
    for (const { effect } of this.#sent) {
      this.#isBlind = effect?.undo?.() === false || this.#isBlind;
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
    const request = { commands: [] as Uint8Array[], wait: 0 };
    let room = this.#limits!.bytes;
    for (const { bytes, command } of this.#queue) {
      room -= bytes.length;
      if (room < 0 || request.commands.length === this.#limits!.commands) {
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
    if (isStopped && this.#isSplit) {
      this.abandon(new CollideError("SKIPPED", "an earlier step or edit failed"));
    }
  }

  /** Fails all that has no answer. None of the game's commands is sent again. */
  abandon(error: unknown): void {
    if (!this.#limits) {
      this.#dropUpload("whole");
    }
    for (const { effect, waiter } of [...this.#sent.splice(0), ...this.#queue.splice(0)]) {
      effect?.notTaken?.();
      waiter?.reject(error);
    }
  }

  #resolve({ command, effect, waiter, time }: Entry, result: output.Result): void {
    this.#revision += Number(!isQuery(command) || moversOf(command) !== undefined);
    if (time !== undefined) {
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
