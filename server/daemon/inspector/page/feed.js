// Follows one world as a reader: its newest frame, or while paused the one at a chosen time.
//
// One loop makes every request, so replies never overtake each other. The server's history of a
// running match lasts seconds, so the frames that went by are also kept here, for scrubbing.

import { figureOf } from "./figure.js";
import { CODES } from "./schema.js";
import { checked, Offline, Refusal, resultsOf, Session } from "./session.js";
import { Snapshot } from "./snapshot.js";

/** @import {Figure} from "./figure.js" */
/** @import {Question} from "./question.js" */
/** @import {WorldInfo} from "./schema.js" */

/** @typedef {"connecting" | "offline" | "denied" | "missing" | "no-frame" | "watching"} State */
/** @typedef {{time: number, response: Uint8Array, shapes: Map<number, Figure>}} Recording */

const RETRY_MS = 1000;
const TURN_MS = 100; // the longest that the loop waits before it looks at what the user wants
const SHAPES_MS = 2000; // how stale a replaced shape may be

// A watcher must cost a match little, however large the world is.
const MAX_BYTES_PER_MS = 32 * 1024;
const SHAPES_THRIFT = 20; // shapes get that much less

const MAX_RECORDED_FRAMES = 3600;
const MAX_RECORDED_BYTES = 128 * 1024 * 1024;

/** @param {number} milliseconds */
export function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** @param {number} milliseconds */
function awaitFrame(milliseconds) {
  return { await_frame: { timeout_seconds: milliseconds / 1000 } };
}

export class Feed {
  /** @type {State} */
  state = "connecting";
  /** @type {WorldInfo | null} */
  world = null;
  /** @type {Snapshot | null} */
  snapshot = null;
  /** Null while live. @type {number | null} */
  pausedAt = null;
  /** @type {Question | null} */
  question = null;
  /** What is amiss, and why. @type {Map<string, string>} */
  notices = new Map();

  #contacts = true;
  #stale = true;
  /** @type {Question | null} */
  #asked = null;
  #running = false;
  #closed = false;
  #wake = () => {};
  /** @type {Session | null} */
  #session = null;
  /** @type {Map<number, Figure>} */
  #shapes = new Map();
  #shapesAreOld = false;
  #shapesAllowed = 0; // when they may be fetched again, if one is lacking
  #shapesDue = 0; // and if none is
  /** @type {Recording[]} */
  #recorded = [];
  #recordedBytes = 0;

  /** @param {string} name @param {string} token @param {() => void} changed */
  constructor(name, token, changed) {
    this.name = name;
    this.token = token;
    this.changed = changed;
    void this.#stayConnected();
  }

  close() {
    this.#closed = true;
    this.#session?.close();
  }

  /** @param {number | null} time null to go live */
  seek(time) {
    this.pausedAt = time;
    this.#stale = true;
    this.#wake();
  }

  /** @param {boolean} wanted */
  findContacts(wanted) {
    this.#contacts = wanted;
    this.seek(this.pausedAt);
  }

  /** @param {Question | null} question */
  ask(question) {
    this.question = question;
    this.#wake();
  }

  /** With no cause, takes the notice back. @param {string} what @param {?{message: string}} cause */
  notify(what, cause) {
    if (cause) {
      this.notices.set(what, cause.message);
    } else {
      this.notices.delete(what);
    }
    this.changed();
  }

  /** The times that can be shown, and about how far apart frames are. */
  get span() {
    const { oldest_time: oldest = 0, newest_time: last = 0, frames = 0 } = this.world ?? {};
    const step = frames > 1 ? (last - oldest) / (frames - 1) : 1;
    const seen = this.#recorded.at(-1)?.time ?? last;
    // Once the server has moved on past the pause, only the recording is of use.
    const outrun = this.pausedAt !== null && oldest > seen;
    return {
      first: Math.min(oldest, this.#recorded[0]?.time ?? oldest),
      last: outrun ? seen : last,
      step,
    };
  }

  /** The newest frame as a scene, in JSON. */
  async save() {
    if (!this.#session) {
      throw new Offline("the server is out of reach");
    }
    return (await this.#session.runAsJson({ save: {} })).scene;
  }

  async #stayConnected() {
    while (!this.#closed) {
      const session = (this.#session = new Session(this.name));
      try {
        await session.run({ open: { world: this.name, token: this.token, read_only: true } });
        this.#stale = true;
        this.#shapesAllowed = this.#shapesDue = 0;
        for (;;) {
          await this.#turn(session);
        }
      } catch (error) {
        this.#report(error);
      }
      session.close();
      await sleep(RETRY_MS);
    }
  }

  /** @param {unknown} error */
  #report(error) {
    const code = error instanceof Refusal ? error.code : null;
    if (error instanceof Offline) {
      this.state = "offline";
    } else if (code === CODES.DENIED || code === CODES.NOT_FOUND) {
      this.state = code === CODES.DENIED ? "denied" : "missing";
    } else {
      this.notify("The world cannot be shown", /** @type {Error} */ (error));
    }
    this.changed();
  }

  /** @param {Session} session */
  async #turn(session) {
    // While frames keep coming, each takes one request, which waits for it and reads it.
    const running = this.#running && this.pausedAt === null && Boolean(this.world?.frames);
    const world = (running && this.world) || (await this.#catchUp(session));
    const started = performance.now();
    const owed = this.#shapesAreOld && started > this.#shapesDue;
    this.state = world.frames > 0 ? "watching" : "no-frame";
    const due = world.frames > 0 && (running || this.#stale || owed);
    this.#stale = false;
    const bytes = due ? await this.#refresh(session) : 0;

    const { question, snapshot } = this;
    if (question && snapshot && (due || question !== this.#asked)) {
      question.receive(resultsOf(await session.send(question.command(snapshot)))[0], snapshot);
    }
    this.#asked = question;
    this.changed();
    if (due && this.pausedAt === null) {
      // No frame is fetched before the last has been painted, and so none while the tab is hidden.
      const rest = started + bytes / MAX_BYTES_PER_MS - performance.now();
      await Promise.all([new Promise(requestAnimationFrame), rest > 0 && sleep(rest)]);
    }
  }

  /** Describes the world, after waiting a little if there is nothing to do. @param {Session} session */
  async #catchUp(session) {
    const idle = !this.#stale && this.#asked === this.question;
    const live = this.pausedAt === null;
    if (idle && !live) {
      await new Promise((resolve) => {
        this.#wake = () => resolve(null);
        setTimeout(resolve, RETRY_MS);
      });
    }
    const wait = awaitFrame(idle && live ? TURN_MS : 1);
    const [awaited, described] = resultsOf(await session.send(wait, { describe: {} }));
    this.#stale ||= live && !awaited.error;
    return (this.world = checked(described).info.world);
  }

  /** Returns how many bytes it read. @param {Session} session */
  async #refresh(session) {
    const time = this.pausedAt;
    const at = time === null ? null : { time };
    const wait = awaitFrame(time === null ? TURN_MS : 1);
    const commands = [wait, { describe: {} }, { get_bodies: { at } }, { find_contacts: { at } }];
    const response = await session.send(...commands.slice(0, this.#contacts ? 4 : 3));
    const [awaited, ...results] = resultsOf(response);
    this.#running = !awaited.error;
    if (time !== null && results[1].error?.code === CODES.OUT_OF_HISTORY) {
      return this.#replay(time);
    }
    const world = (this.world = checked(results[0]).info.world);
    const { bodies } = checked(results[1]).bodies;
    this.notify("The world cannot be shown", null);
    this.notify("Contacts cannot be shown", results[2]?.error);

    // Any new frame may have replaced a shape.
    const lacking = bodies.some(({ shape }) => shape !== 0 && !this.#shapes.has(shape));
    this.#shapesAreOld ||= lacking || (time === null && world.shapes > 0);
    if (
      this.#shapesAreOld &&
      performance.now() > (lacking ? this.#shapesAllowed : this.#shapesDue)
    ) {
      await this.#fetchShapes(session);
    }
    this.snapshot = new Snapshot(time ?? world.newest_time, results, this.#shapes, this.snapshot);
    if (time === null) {
      this.#record({ time: world.newest_time, response, shapes: this.#shapes });
    }
    return response.length;
  }

  /** @param {Session} session */
  async #fetchShapes(session) {
    const response = await session.send({ get_shapes: {} });
    const [{ error, shapes: listed }] = resultsOf(response);
    const cost = error ? SHAPES_MS : (SHAPES_THRIFT * response.length) / MAX_BYTES_PER_MS;
    this.#shapesAllowed = performance.now() + cost;
    this.#shapesDue = this.#shapesAllowed + SHAPES_MS;
    this.#shapesAreOld = false;
    this.notify("Uploaded shapes are drawn as dots", error);
    if (error) {
      return;
    }
    // Those that have been removed stay, for the frames that used them.
    const shapes = new Map(this.#shapes);
    for (const { id, parts } of listed.shapes) {
      shapes.set(id, figureOf(parts, shapes.get(id)));
    }
    this.#shapes = shapes;
  }

  /** @param {Recording} recording */
  #record(recording) {
    const recorded = this.#recorded;
    // Time goes back when the world is cleared or made anew.
    if (recording.time < (recorded.at(-1)?.time ?? -Infinity)) {
      recorded.length = this.#recordedBytes = 0;
    }
    if (recording.time === recorded.at(-1)?.time) {
      this.#recordedBytes -= recorded.pop()?.response.length ?? 0;
    }
    recorded.push(recording);
    this.#recordedBytes += recording.response.length;
    while (recorded.length > MAX_RECORDED_FRAMES || this.#recordedBytes > MAX_RECORDED_BYTES) {
      this.#recordedBytes -= recorded.shift()?.response.length ?? 0;
    }
  }

  /** Shows the last recording that is no later than `time`. @param {number} time */
  #replay(time) {
    const found = this.#recorded.filter((each) => each.time <= time).at(-1) ?? this.#recorded[0];
    if (!found) {
      return 0;
    }
    this.snapshot = new Snapshot(
      found.time,
      resultsOf(found.response).slice(1),
      found.shapes,
      this.snapshot,
    );
    return found.response.length;
  }
}
