// Reads moments of a session's world. A picture and the answer to the user's question are read
// together and shown together, so that the one is never judged on another world than the other.

import { answerOf, commandOf, questionOf } from "./question.js";
import { Replica } from "./replica.js";
import { checked } from "./session.js";
import { Snapshot } from "./snapshot.js";
import { findSweptContacts, MAX_SWEPT } from "./swept.js";

/** @import {Choices} from "./choices.js" */
/** @import {Answer, Question} from "./question.js" */
/** @import {Moment, WorldInfo} from "./schema.js" */
/** @import {Session} from "./session.js" */

/**
 * @typedef {object} View
 * @property {WorldInfo} world
 * @property {Snapshot} snapshot
 * @property {boolean} hasContacts whether they were asked for
 * @property {Answer | null} answer
 * @property {string[]} troubles what the picture lacks, and why
 */

/**
 * With no `at`, it is the session's present.
 *
 * @typedef {object} Place
 * @property {Moment | null} at
 * @property {number} [before] at a frame, the time of the frame before it
 */

/** @param {Question | null} a @param {Question | null} b */
const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);

export class Reader {
  /** The last that was read. @type {View | null} */
  view = null;

  #replica = new Replica();
  /** The frame that the replica holds, if it is one that Save can go on from. @type {object | null} */
  #base = null;
  #shapesTrouble = "";
  #session;
  #choices;

  /** @param {Session} session @param {Choices} choices */
  constructor(session, choices) {
    this.#session = session;
    this.#choices = choices;
  }

  /** Whether the picture is not the one that the choices call for. */
  get lacksPicture() {
    return this.view?.hasContacts !== this.#choices.contacts;
  }

  get lacksAnswer() {
    return !isSame(this.#question, this.view?.answer?.question ?? null);
  }

  get #question() {
    return this.view && questionOf(this.#choices, this.view.snapshot);
  }

  /** The newest frame, by its difference from the last if it can. @param {object | null} wait to run first */
  async follow(wait) {
    if (!this.#base || !(await this.#read({ at: null }, this.#base, wait))) {
      await this.#read({ at: null }, null, null);
    }
    const { world } = /** @type {View} */ (this.view);
    this.#base = world.frames > 0 ? { since: world.newest_time, epoch: world.epoch } : null;
  }

  /** @param {Place} place */
  async visit(place) {
    this.#base = null;
    await this.#read(place, null, null);
  }

  /** Answers anew, in a world that cannot have changed. @param {Place} place */
  async reconsider({ at }) {
    const question = this.#question;
    const { described, answered } = await this.#session.ask({
      described: { describe: {} },
      answered: question && commandOf(question, at),
    });
    checked(described);
    this.show(question && answerOf(question, answered));
  }

  /** Puts an answer with the picture. @param {Answer | null} answer */
  show(answer) {
    this.view &&= { ...this.view, answer };
  }

  /**
   * False if there is no difference to be had from `base`.
   *
   * @param {Place} place @param {object | null} base @param {object | null} wait
   */
  async #read({ at, before }, base, wait) {
    const question = this.#question;
    const hasContacts = this.#choices.contacts;
    const maySweep = !at && (!base || this.view?.snapshot.continuous.length);
    const { described, saved, shaped, listed, found, answered } = await this.#session.ask({
      wait,
      described: { describe: { frame_times: maySweep ? 2 : 0 } },
      saved: base && { save: base },
      shaped: !base && { get_shapes: { at } },
      listed: !base && { get_bodies: { at } },
      found: hasContacts && { find_contacts: { at } },
      answered: question && commandOf(question, at),
    });
    const { world, frame_times } = checked(described).info;
    if (saved?.error) {
      return false;
    }
    if (saved) {
      this.#replica.apply(saved.scene.commands);
    } else {
      this.#replica.replace(shaped.shapes?.shapes ?? [], checked(listed).bodies.bodies);
      this.#shapesTrouble = shaped.error?.message ?? "";
    }

    const time = at ? listed.bodies.time : world.newest_time;
    const contacts = found?.contacts?.contacts ?? [];
    const snapshot = new Snapshot(time, world.layers, this.#replica.bodies.values(), contacts);
    const start = at ? before : frame_times.at(-2);
    const sweeps = found?.contacts && start !== undefined && snapshot.continuous.length > 0;
    if (sweeps) {
      snapshot.contacts = contacts.concat(await findSweptContacts(this.#session, snapshot, start));
    }
    const troubles = [
      this.#shapesTrouble && `Uploaded shapes are drawn as dots: ${this.#shapesTrouble}`,
      found?.error && `Contacts cannot be shown: ${found.error.message}`,
      sweeps &&
        snapshot.continuous.length > MAX_SWEPT &&
        `Contacts are missing: only ${MAX_SWEPT} continuous bodies are followed along their paths`,
    ].flatMap((trouble) => trouble || []);

    // The question was put before this picture was known, and may not be the one that fits it.
    const fits = question && isSame(this.#question, questionOf(this.#choices, snapshot));
    const answer = fits ? answerOf(question, answered) : null;
    this.view = { world, snapshot, hasContacts, answer, troubles };
    return true;
  }
}
