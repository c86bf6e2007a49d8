// Keeps `view` on the moment that the user wants: the newest frame of a live world, or one in an
// archive, which is a paused world's copy or a recording.
//
// One loop makes every request, so replies never overtake each other. The controls only set a goal.

import { Archive } from "./archive.js";
import { answerOf, questionOf } from "./question.js";
import { Reader } from "./reader.js";
import { Recording } from "./recording.js";
import { CODES } from "./schema.js";
import { checked, Offline, Refusal, Session, sleep, token } from "./session.js";

/** @import {Choices} from "./choices.js" */
/** @import {Place, View} from "./reader.js" */
/** @import {Summary} from "./recording.js" */

/** @typedef {"connecting" | "offline" | "denied" | "missing" | "refused" | "no-frame" | "watching"} State */

/** A recorded shot; or so many frames from a time, by default the one shown. @typedef {{shot?: number, time?: number, steps?: number}} Goal */

const RETRY_MS = 1000;
const HEARTBEAT_MS = 1000;
const PLAYED_FRAME_MS = 1000 / 60;

// A wait for a frame cannot be cut short, so it is brief where a drag may want an answer.
const WAIT_MS = 100;
const AIMING_WAIT_MS = 20;

// A watcher must cost a match little, however large the world is.
const MAX_BYTES_PER_MS = 32 * 1024;

const STATES = new Map(
  /** @type {[number, State][]} */ ([
    [CODES.DENIED, "denied"],
    [CODES.NOT_FOUND, "missing"],
  ]),
);

export class Feed {
  /** @type {State} */
  state = "connecting";
  /** Of a state in which nothing can be shown. */
  cause = "";
  /** @type {View | null} */
  view = null;
  /** What went wrong with the last thing that the user asked for. */
  mishap = "";
  paused;
  /** Whether a recording runs by itself. */
  playing = false;
  /** Null while live. @type {Archive | null} */
  archive = null;

  /** @type {Goal | null} */
  #goal = null;
  /** @type {Place} */
  #place = { at: null };
  /** @type {Session | null} */
  #session = null;
  #framesComing = false;
  #playedAt = 0;
  #closed = false;
  #wake = () => {};
  #choices;
  #changed;

  /** @param {string} name @param {Summary | null} recording @param {Choices} choices @param {() => void} changed */
  constructor(name, recording, choices, changed) {
    this.name = name;
    this.recording = recording;
    this.paused = recording !== null;
    this.#choices = choices;
    this.#changed = changed;
    void this.#stayConnected();
  }

  close() {
    this.#closed = true;
    this.#session?.close();
    this.wake();
  }

  /** Whether the server has stopped answering, though the connection stands. */
  get stalled() {
    return this.#session?.stalled ?? false;
  }

  /** After a change to the choices. */
  wake() {
    this.#wake();
  }

  /** @param {Goal} goal */
  seek(goal) {
    this.#steer({ paused: true, playing: false }, goal);
  }

  /** Steps add up while the server is busy with an earlier one. @param {number} frames */
  step(frames) {
    this.seek({ time: this.#goal?.time, steps: (this.#goal?.steps ?? 0) + frames });
  }

  togglePause() {
    if (this.recording) {
      const ended = this.view?.snapshot.time === this.recording.last_time;
      this.#playedAt = performance.now();
      this.#steer({ paused: true, playing: !this.playing }, ended ? { time: -Infinity } : null);
    } else {
      this.#steer({ paused: !this.paused, playing: false }, this.paused ? null : {});
    }
  }

  /** @param {string} mishap empty to take the last one back */
  report(mishap) {
    this.mishap = mishap;
    this.#changed();
  }

  /** A scene in JSON: the newest frame, or the frames of the archive. */
  async save() {
    if (!this.#session) {
      throw new Offline("the server is out of reach");
    }
    return (await this.#session.runAsJson({ save: { history: this.archive !== null } })).scene;
  }

  /** @param {{paused: boolean, playing: boolean}} mode @param {Goal | null} goal */
  #steer(mode, goal) {
    Object.assign(this, mode);
    this.#goal = goal;
    this.report("");
    this.wake();
  }

  async #stayConnected() {
    const path = this.recording ? "v1/socket" : `v1/worlds/${encodeURIComponent(this.name)}/socket`;
    while (!this.#closed) {
      const session = (this.#session = new Session(path, this.#changed));
      const reader = new Reader(session, this.#choices);
      try {
        await this.#open(session);
        while (!this.#closed) {
          await (this.paused ? this.#turnInPast(session, reader) : this.#turnLive(session, reader));
        }
      } catch (error) {
        this.#fail(/** @type {Error} */ (error));
      }
      session.close();
      await sleep(RETRY_MS);
    }
  }

  /** @param {Session} session */
  async #open(session) {
    const { recording, name } = this;
    const world = recording ? {} : { world: name, read_only: true };
    await session.run({ open: { ...world, token: token.get() } });
    this.archive = recording && new Recording(session, recording);
    this.#place = { at: null };
    this.#goal ??= recording && {};
  }

  /** @param {Error} error */
  #fail(error) {
    const code = error instanceof Refusal ? error.code : 0;
    const lostCopy = this.archive !== null && !this.recording;
    if (lostCopy) {
      // Their picture goes too: a question about it would be answered by another world.
      this.mishap = `The paused frames are gone: ${error.message}`;
      this.view = null;
    }
    this.archive = null;
    this.paused = this.recording !== null;
    this.cause = error.message;
    const refused = lostCopy ? "connecting" : (STATES.get(code) ?? "refused");
    this.state = error instanceof Offline ? "offline" : refused;
    this.#changed();
  }

  /** @param {Reader} reader */
  #publish({ view }) {
    this.view = view;
    this.state = view?.world.frames || this.recording ? "watching" : "no-frame";
    this.#changed();
  }

  /** @param {Session} session @param {Reader} reader */
  async #turnLive(session, reader) {
    const urgent = this.archive !== null || reader.lacksPicture || reader.lacksAnswer;
    if (this.archive) {
      this.archive = null;
      await this.#open(session);
    }
    const milliseconds = this.#choices.path ? AIMING_WAIT_MS : WAIT_MS;
    const wait = { await_frame: { timeout_seconds: milliseconds / 1000 } };
    if (!urgent && !this.#framesComing && !(await this.#awaitChange(session, reader, wait))) {
      return;
    }
    // While frames keep coming, each takes one request, which waits for it and reads it.
    const [started, received] = [performance.now(), session.received];
    const last = reader.view?.snapshot.time;
    await reader.follow(this.#framesComing && !urgent ? wait : null);
    this.#framesComing = reader.view?.snapshot.time !== last;
    if (!this.paused) {
      this.#publish(reader);
      // No frame is fetched before the last has been painted, and so none while the tab is hidden.
      const rest = started + (session.received - received) / MAX_BYTES_PER_MS - performance.now();
      await Promise.all([new Promise(requestAnimationFrame), rest > 0 && sleep(rest)]);
    }
  }

  /** @param {Session} session @param {Reader} reader @param {object} wait */
  async #awaitChange(session, reader, wait) {
    const { described } = await session.ask({ wait, described: { describe: {} } });
    /** @param {View["world"]} [world] */
    const gist = (world) =>
      [world?.epoch, world?.frames, world?.newest_time, world?.revision, world?.has_writer].join();
    return gist(checked(described).info.world) !== gist(reader.view?.world);
  }

  /** @param {Session} session @param {Reader} reader */
  async #turnInPast(session, reader) {
    const archive = (this.archive ??= await this.#takeCopy(session));
    if (!archive) {
      this.paused = false;
      return;
    }
    const goal = this.#goal ?? (this.playing ? { steps: await this.#pace() } : null);
    this.#goal = this.#goal === goal ? null : this.#goal;
    if (goal) {
      await this.#reach(goal, archive, reader);
    } else if (reader.lacksPicture) {
      await reader.visit(this.#place);
    } else if (reader.lacksAnswer) {
      await reader.reconsider(this.#place);
    } else {
      return this.#idle(session);
    }
    this.#publish(reader);
  }

  /** Null if there is nothing to pause, or no room. @param {Session} session */
  async #takeCopy(session) {
    try {
      const archive = await Archive.copy(session, this.name);
      if (archive.times.length > 0) {
        return archive;
      }
      await this.#open(session);
    } catch (error) {
      this.#reportRefusal("The world cannot be paused", error);
    }
    return null;
  }

  /** @param {string} what @param {unknown} error */
  #reportRefusal(what, error) {
    if (!(error instanceof Refusal)) {
      throw error;
    }
    this.report(`${what}: ${error.message}`);
  }

  /** Waits until the next frame of a recording is due, and returns how many are. */
  async #pace() {
    await new Promise(requestAnimationFrame);
    await sleep(this.#playedAt + PLAYED_FRAME_MS - performance.now());
    const due = Math.max(Math.floor((performance.now() - this.#playedAt) / PLAYED_FRAME_MS), 1);
    this.#playedAt += due * PLAYED_FRAME_MS;
    // A tab that was hidden goes on from where it was.
    return due * PLAYED_FRAME_MS > RETRY_MS ? 1 : due;
  }

  /** @param {Goal} goal @param {Archive} archive @param {Reader} reader */
  async #reach({ shot, time, steps = 0 }, archive, reader) {
    if (shot !== undefined && archive instanceof Recording) {
      try {
        return await this.#showShot(shot, archive, reader);
      } catch (error) {
        this.#reportRefusal(`Shot ${shot} cannot be shown`, error);
      }
    }
    try {
      const from = time ?? this.view?.snapshot.time ?? -Infinity;
      this.#place = await archive.locate(from, steps);
      const reached = this.#place.at?.time ?? from;
      if (!this.recording || reached === this.recording.last_time) {
        this.playing = false;
      } else if (steps > 0 && reached <= from) {
        this.playing = false;
        this.report("The rest of the recording depends on frames that damage has taken.");
      }
    } catch (error) {
      this.playing = false;
      this.#reportRefusal("That moment cannot be shown", error);
    }
    await reader.visit(this.#place);
  }

  /** @param {number} number @param {Recording} recording @param {Reader} reader */
  async #showShot(number, recording, reader) {
    const { result, place, choices, onRecord } = await recording.judge(number);
    this.#place = place;
    await reader.visit(place);
    this.#choices.update(choices);
    const question = reader.view && questionOf(this.#choices, reader.view.snapshot);
    reader.show(question && { ...answerOf(question, result), onRecord });
  }

  /** Waits for the user, and makes sure now and then that the archive is still there. @param {Session} session */
  async #idle(session) {
    const woken = await new Promise((resolve) => {
      this.#wake = () => resolve(true);
      setTimeout(resolve, HEARTBEAT_MS, false);
    });
    if (!woken) {
      await session.run({ describe: {} });
    }
  }
}
