// Takes a world's commands to an engine in this process, before the call that made them returns.
import { decodeResponse, encodeCommand } from "./codec.js";
import type { Engine } from "./engine.js";
import { CollideError } from "./error.js";
import type * as input from "./generated/input.js";
import type * as output from "./generated/output.js";
import type { Mirror } from "./mirror.js";
import { type Courier, type Executor, Outbox, type Waiter } from "./outbox.js";

/** @internal */
export class SyncChannel implements Courier {
  readonly #outbox: Outbox;
  #engine?: Engine; // until it is closed

  constructor(engine: Engine, mirror: Mirror) {
    this.#engine = engine;
    this.#outbox = new Outbox(mirror);
    this.#outbox.open(this.#exchange([encodeCommand({ describe: {} })])[0]!.info!);
  }

  get timeline() {
    return this.#outbox.timeline;
  }

  /** As with a promise, the first outcome is the one that counts. */
  answer<T>(executor: Executor<T>): T {
    let outcome: { value: T } | { error: unknown } | undefined;
    try {
      executor(
        (value) => (outcome ??= { value }),
        (error) => (outcome ??= { error }),
      );
    } finally {
      this.#drain();
    }
    if ("error" in outcome!) {
      throw outcome.error;
    }
    return outcome!.value;
  }

  send(command: input.Command, waiter: Waiter): void {
    if (!this.#engine) {
      throw new CollideError("DISCONNECTED", "the world has been closed");
    }
    this.#outbox.add(command, waiter);
  }

  /** To drop the world is only to let its engine go. */
  close(closed: () => void): void {
    this.#drain();
    this.#engine = undefined;
    closed();
  }

  #drain(): void {
    while (!this.#outbox.isEmpty) {
      try {
        const request = this.#outbox.takeRequest();
        if (request) {
          this.#outbox.deliver(this.#exchange(request.commands));
        }
      } catch (error) {
        this.#outbox.abandon(error);
      }
    }
  }

  #exchange(commands: Uint8Array[]): output.Result[] {
    const { results, error } = decodeResponse(this.#engine!.call(commands));
    if (error) {
      throw CollideError.from(error);
    }
    return results;
  }
}
