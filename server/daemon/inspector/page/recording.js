// An archive of a whole match. The server hands out a recording in scenes of a few frames, and the
// session runs the one that it needs in its private world.

import { Archive } from "./archive.js";
import { decode, encode } from "./protobuf.js";
import { checked, get } from "./session.js";

/** @import {Choices} from "./choices.js" */
/** @import {OnRecord} from "./question.js" */
/** @import {Place} from "./reader.js" */
/** @import {CheckShot, Result, Vec2} from "./schema.js" */
/** @import {Session} from "./session.js" */

/**
 * @typedef {object} Summary
 * @property {string} world
 * @property {number} first_time
 * @property {number} last_time
 * @property {number} frames
 * @property {number} shots
 * @property {{from: number, to: number, cause: string}[]} gaps each between two frames
 * @property {number} earlier_files how many the match had before this one
 * @property {number} earlier_time the last in those
 * @property {boolean} goes_on in another file
 * @property {string} ending empty if the server finished the file
 */

const CLEAR = encode("Request", { commands: [{ clear: {} }] });

export class Recording extends Archive {
  /** @param {Session} session @param {Summary} summary */
  constructor(session, summary) {
    super(session);
    this.summary = summary;
  }

  /** Returns the scene, and the result of its last command. @param {{time: number} | {shot: number}} query */
  async #load(query) {
    const response = await get("v1/recording/scene", query);
    const scene = new Uint8Array(await response.arrayBuffer());
    // Two Requests in a row are one, with the commands of both.
    const request = new Uint8Array(await new Blob([CLEAR, scene]).arrayBuffer());
    this.times = [];
    const results = await this.session.sendBytes(request);
    const last = /** @type {Result} */ (results.pop());
    results.forEach(checked);
    await this.listFrames();
    return { scene, last };
  }

  /** Makes sure of the frame at or before a time, and of its neighbours. @param {number} time */
  async #cover(time) {
    const { times, summary } = this;
    const index = this.indexOf(time);
    const hasEarlier = index > 0 || times[0] === summary.first_time;
    const hasLater = index < times.length - 1 || times.at(-1) === summary.last_time;
    if (!hasEarlier || !hasLater) {
      checked((await this.#load({ time })).last);
    }
  }

  /** @param {number} time @param {number} steps @returns {Promise<Place>} */
  async locate(time, steps) {
    const { first_time, last_time, gaps } = this.summary;
    const start = Math.min(Math.max(time, first_time), last_time);
    await this.#cover(start);
    const index = this.indexOf(start, steps);
    const nearest = Math.min(Math.max(index, 0), this.times.length - 1);
    const [edge, beyond] = [this.times[nearest], index - nearest];
    if (beyond !== 0 && edge !== start) {
      return this.locate(edge, beyond);
    }
    // The server had no frame beyond this one, so the recording ends here or has a gap.
    const [next, last] = [
      gaps.find(({ to }) => to > edge),
      gaps.filter(({ from }) => from < edge).at(-1),
    ];
    const across = beyond > 0 ? next?.to : last?.from;
    if (beyond !== 0 && across !== undefined) {
      return this.locate(across, beyond - Math.sign(beyond));
    }
    await this.#cover(edge);
    return super.locate(edge, 0);
  }

  /** A body as it is in the present, which a shot's `shooter` and `from_body` mean. @param {number} id */
  async #findBody(id) {
    return id ? (await this.session.run({ get_bodies: { ids: [id] } })).bodies.bodies[0] : null;
  }

  /**
   * Judges a recorded shot again. `choices` would put the same shot to any other frame.
   *
   * @param {number} number
   * @returns {Promise<{result: Result, place: Place, choices: Partial<Choices>, onRecord: OnRecord}>}
   */
  async judge(number) {
    const { scene, last: result } = await this.#load({ shot: number });
    /** @type {CheckShot} */
    const claim = decode("Request", scene).commands.at(-1).check_shot;
    const { target, filter, radius, forgiveness, tag, at, until } = claim;
    const origin = await this.#findBody(claim.from_body);
    const shooter = claim.shooter ? await this.#findBody(claim.shooter) : origin;
    /** @param {Vec2 | null} point */
    const place = (point) => ({
      x: (point?.x ?? 0) + (origin?.pose.x ?? 0),
      y: (point?.y ?? 0) + (origin?.pose.y ?? 0),
    });
    const askedAt = this.times.at(-1) ?? this.summary.first_time;
    const hit = result.shot?.hit;
    // A shot that flew is shown where it landed, and one that was refused in its present.
    const shown = until && hit?.body ? { time: hit.time } : at;
    const nearest = until && !hit?.body ? result.shot?.target_pose : null;
    const ghosts = [at && shooter, nearest && { id: target, pose: nearest }];
    return {
      result,
      place: { at: result.error ? null : shown },
      choices: {
        path: {
          kind: "shot",
          start: place(claim.start),
          end: place(claim.end),
          shooter: shooter?.id ?? 0,
          group: shooter?.group ?? 0,
          recorded: { target, filter },
        },
        selected: target || (hit?.body ?? 0),
        radius,
        forgiveness,
        oneWay: filter?.one_way ?? false,
      },
      onRecord: {
        number,
        tag,
        askedAt,
        from: at ? (result.shot?.time ?? at.time) : askedAt,
        until: until?.time,
        ghosts: ghosts.flatMap((ghost) => ghost ?? []),
      },
    };
  }
}
