// Moves the player at once, in a copy of the server's walls, and reconciles with each snapshot.
import { putPlayer, run, SIGHT, WALLS } from "./rules.js";

/** @import { SyncWorld } from "collide-client" */
/** @import { Input, Point, Snapshot } from "./messages.js" */

export class Prediction {
  /** @type {(Point & { id: number }) | undefined} where the player is shown, unless dead */
  me;
  /** @type {{ input: Input, predicted: Point }[]} */
  unanswered = [];
  /** In pixels, from where an input was first shown to end to where the server says it did. */
  error = { last: 0, worst: 0, checked: 0 };

  /** @param {SyncWorld} copy */
  constructor(copy) {
    this.copy = copy;
  }

  /** @param {Input} input */
  play(input) {
    if (this.me) {
      const { position } = run(this.copy, this.me.id, input);
      this.unanswered.push({ input, predicted: position });
      this.me = { id: this.me.id, ...position };
    }
  }

  /** @param {Snapshot} snapshot */
  reconcile({ walls, me, enemies, answered }) {
    // This takes the copy to the server's frame, and takes back all that was put in it here.
    this.copy.apply(Uint8Array.from(atob(walls), (char) => char.charCodeAt(0)));
    this.me = me;
    if (!me) {
      this.unanswered = [];
      return;
    }
    const predicted = this.unanswered.find(({ input }) => input.number === answered)?.predicted;
    if (predicted) {
      this.error.last = Math.hypot(predicted.x - me.x, predicted.y - me.y);
      this.error.worst = Math.max(this.error.worst, this.error.last);
      this.error.checked++;
    }
    [me, ...enemies].forEach((player) => putPlayer(this.copy, player));
    this.unanswered = this.unanswered.filter(({ input }) => input.number > answered);
    for (const { input } of this.unanswered) {
      this.me = { id: me.id, ...run(this.copy, me.id, input).position };
    }
  }

  /** The outline of what the player sees from where it is shown, as x0, y0, x1, y1 and so on. */
  sight() {
    const { me, copy } = this;
    return me ? copy.visibleArea({ fromBody: me.id, range: SIGHT, blockers: WALLS }) : [];
  }
}
