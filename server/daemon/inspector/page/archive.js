// Frames that stay as they are, in a private world of the session's, so that each can be questioned.

/** @import {Place} from "./reader.js" */
/** @import {Session} from "./session.js" */

const ALL_FRAMES = 2 ** 32 - 1;

export class Archive {
  /** Of the frames that the session's world holds. @type {number[]} */
  times = [];

  /** @param {Session} session */
  constructor(session) {
    this.session = session;
  }

  /** Moves the session into a copy of a world, with its history. @param {Session} session @param {string} world */
  static async copy(session, world) {
    await session.run({ open: { copy_of: world, with_history: true, read_only: true } });
    const archive = new Archive(session);
    await archive.listFrames();
    return archive;
  }

  async listFrames() {
    const { info } = await this.session.run({ describe: { frame_times: ALL_FRAMES } });
    this.times = info.frame_times;
  }

  /**
   * The index of the frame that lies `steps` from a time, which may be outside `times`. With no
   * steps, it is the frame at or before that time.
   *
   * @param {number} time @param {number} steps
   */
  indexOf(time, steps = 0) {
    const later = this.times.findIndex((each) => each > time);
    const index = later < 0 ? this.times.length - 1 : Math.max(later - 1, 0);
    const isBetween = later > 0 && this.times[index] < time;
    return index + steps + (isBetween && steps < 0 ? 1 : 0);
  }

  /** It stops at either end. @param {number} time @param {number} steps @returns {Promise<Place>} */
  async locate(time, steps) {
    const index = Math.min(Math.max(this.indexOf(time, steps), 0), this.times.length - 1);
    return { at: { time: this.times[index] }, before: this.times[index - 1] };
  }
}
