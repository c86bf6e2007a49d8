// A session's hold on its world. A writer keeps it through a lost connection, but once another
// writer has had the world, it is gone for good.
import { encodeCommand } from "./codec.js";
import { CollideError } from "./error.js";
import type * as input from "./generated/input.js";
import type * as output from "./generated/output.js";
import type { Session } from "./session.js";

/** What the calls that wait for a connection rely on. */
export interface Needs {
  /** A world that is not resumed must start as `copyOf`. */
  readonly wantsCopy: boolean;
  /** The world's, by the answers so far. */
  readonly revision: number;
  /** The bodies that unanswered moves and edits may have changed, and that the mirror lacks. */
  readonly doubts: ReadonlySet<number>;
  /** That of the frame which has the world as those answers left it, if one does. */
  readonly frameTime?: number;
}

/** If it was `restored`, that took one command more than its revision counts. */
export type Opened = output.Info & { restored?: boolean };

/** Puts the bodies that are in doubt back as the frame has them. Gives whether it could. */
async function restore(session: Session, needs: Needs, { limits }: output.Info): Promise<boolean> {
  if (!needs.wantsCopy || needs.frameTime === undefined) {
    return false;
  }
  const at = { time: needs.frameTime };
  const [found] = await session.run({ getBodies: { ids: [...needs.doubts], at } });
  const put = found!.bodies && encodeCommand({ putBodies: { bodies: found!.bodies.bodies } });
  const most = limits.find(({ name }) => name === "max-request-bytes")?.value ?? Infinity;
  return put !== undefined && put.length <= most && !(await session.exchange([put], 0))[0]!.error;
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

  set token(token: string) {
    this.#open.token = token;
  }

  /** Opens the world in a new session. A writer's that is not `resumed` is empty, or a new copy. */
  async acquire(session: Session, needs: Needs): Promise<Opened> {
    const { world, readOnly, copyOf } = this.#open;
    const open = () => ({ open: { ...this.#open, copyOf: needs.wantsCopy ? copyOf : undefined } });
    let info = await this.#run(session, open());
    if (readOnly && this.#epoch !== undefined && info.world.frames === 0) {
      // Until then the world is empty, and every query would miss.
      throw new CollideError("UNAVAILABLE", `the writer of "${world}" has yet to record a frame`);
    }
    let resumed = readOnly ? info.world.epoch === this.#epoch : info.resumed && this.isComplete;
    let restored = false;
    if (resumed && !readOnly && needs.doubts.size > 0 && info.world.revision !== needs.revision) {
      this.isComplete = false; // should this be cut off too
      resumed = restored = await restore(session, needs, info);
    }
    this.isComplete = resumed;
    if (world && !readOnly && !resumed && !info.created) {
      // Clear would also take away what was copied; only a new world is a copy again.
      // An expired token could not make one, and fails as a reader before anything is dropped.
      const commands = needs.wantsCopy
        ? [{ open: { world, readOnly: true } }, open(), { drop: {} }, open()]
        : [{ clear: {} }, { describe: {} }];
      info = await this.#run(session, ...commands);
    }
    this.#epoch = info.world.epoch;
    return { ...info, resumed, restored };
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
