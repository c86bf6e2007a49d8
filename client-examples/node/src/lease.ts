// A session's hold on its world. A writer keeps it through a lost connection, but once another
// writer has taken it, it is gone for good.
import { CollideError } from "./error.js";
import type * as input from "./generated/input.js";
import type * as output from "./generated/output.js";
import type { Session } from "./session.js";

/** Another session has taken the world over, or dropped it: these alone blame no field of a command. */
export function isEviction({ code, field }: output.Error): boolean {
  return (code === "CONFLICT" || code === "NOT_FOUND") && !field.includes(".");
}

async function infoAfter(session: Session, ...commands: input.Command[]): Promise<output.Info> {
  const results = await session.run(...commands);
  const error = results.find((result) => result.error)?.error;
  return error ? Promise.reject(CollideError.from(error)) : results.at(-1)!.info!;
}

export class Lease {
  readonly #open: input.Open;
  #began = false;
  endedBy?: CollideError;
  /** The time of the newest frame that the server is known to have, and of one that it may have. */
  readonly times: { recorded?: number; sent?: number } = {};

  constructor(open: input.Open) {
    this.#open = open;
  }

  /** Opens the world in a new session. A copy is made afresh. */
  async acquire(session: Session): Promise<output.Info> {
    const { world, readOnly, copyOf } = this.#open;
    let info = await (this.#began
      ? this.#resume(session)
      : infoAfter(session, { open: this.#open }));
    if (copyOf && world && !readOnly && !info.created) {
      info = await infoAfter(session, { drop: {} }, { open: { ...this.#open, takeOver: false } });
    }
    this.#began = true;
    this.times.recorded = info.world.newestTime;
    return info;
  }

  async #resume(session: Session): Promise<output.Info> {
    const { world: name, readOnly } = this.#open;
    const open = (how?: input.Open) =>
      infoAfter(session, { open: { ...this.#open, takeOver: false, ...how } });
    try {
      const info = await open();
      if (readOnly && info.world.frames === 0) {
        // Until then the world is empty, and every query would miss.
        throw new CollideError("UNAVAILABLE", `the writer of "${name}" has yet to record a frame`);
      }
      return info;
    } catch (error) {
      if (!(error instanceof CollideError && error.code === "CONFLICT")) {
        throw error;
      }
    }
    // Its writer may be this one's last connection, whose end the server has not noticed. Then its
    // newest frame is one of ours.
    const { frames, newestTime } = (await open({ readOnly: true })).world;
    if (frames > 0 && !Object.values(this.times).includes(newestTime)) {
      this.endedBy = new CollideError("CONFLICT", `another writer has taken over "${name}"`);
      throw this.endedBy;
    }
    return open({ takeOver: true });
  }
}
