// A session's hold on its world. A writer keeps it through a lost connection, but once another
// writer has had the world, it is gone for good.
import { CollideError } from "./error.js";
import type * as input from "./generated/input.js";
import type * as output from "./generated/output.js";
import type { Session } from "./session.js";

/** What the calls that wait for a connection rely on. */
export interface Needs {
  /** A world that is not resumed must start as `copyOf`. */
  readonly wantsCopy: boolean;
  /** Whether a world that is at this revision can be brought up to date. */
  canResume(revision: number): boolean;
}

export class Lease {
  readonly #open: input.Open;
  #epoch?: number; // of the world, when it was last opened
  /** The world has been uploaded, so it is worth resuming. */
  isComplete = false;
  endedBy?: CollideError;

  constructor(open: input.Open) {
    this.#open = open;
  }

  /** Opens the world in a new session. A writer's that is not `resumed` is empty, or a new copy. */
  async acquire(session: Session, needs: Needs): Promise<output.Info> {
    const { world, readOnly, copyOf } = this.#open;
    const open = () => ({ open: { ...this.#open, copyOf: needs.wantsCopy ? copyOf : undefined } });
    let info = await this.#run(session, open());
    if (readOnly && this.#epoch !== undefined && info.world.frames === 0) {
      // Until then the world is empty, and every query would miss.
      throw new CollideError("UNAVAILABLE", `the writer of "${world}" has yet to record a frame`);
    }
    const resumed = readOnly
      ? info.world.epoch === this.#epoch
      : info.resumed && this.isComplete && needs.canResume(info.world.revision);
    this.isComplete = resumed;
    if (world && !readOnly && !resumed && !info.created) {
      // Clear would also take away what was copied; only a new world is a copy again.
      const commands = needs.wantsCopy ? [{ drop: {} }, open()] : [{ clear: {} }, { describe: {} }];
      info = await this.#run(session, ...commands);
    }
    this.#epoch = info.world.epoch;
    return { ...info, resumed };
  }

  /** Another session has had the world. A reader may look for a new one of that name. */
  evict(error: CollideError): void {
    this.endedBy = this.#open.readOnly ? undefined : error;
  }

  async #run(session: Session, ...commands: input.Command[]): Promise<output.Info> {
    const results = await session.run(...commands);
    const failure = results.find((result) => result.error)?.error;
    if (failure) {
      const error = CollideError.from(failure);
      if (error.reason) {
        this.evict(error);
      }
      throw error;
    }
    const info = results.at(-1)!.info!;
    this.#open.takeOver = false;
    this.#open.lease = info.lease || this.#open.lease;
    return info;
  }
}
