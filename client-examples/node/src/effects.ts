// What a mirror makes of the game's moves and edits, whose outcome only the server can tell.
import { type Body, Stale } from "./body.js";
import type { Effect } from "./change.js";
import { Edits } from "./edits.js";
import type * as input from "./generated/input.js";
import type * as output from "./generated/output.js";
import type { Mirror } from "./mirror.js";
import { moversOf, reachedBy } from "./moves.js";

function movesEffect(mirror: Mirror, ids: readonly number[]): Effect {
  const bodies = ids.map((id) => mirror.find(id));
  const placings = bodies.map((body) => body?.beginMove());
  const isBlind = bodies.map((body) => (body ? body.unknown & Stale.POSITION : mirror.follows));
  const end = (result?: output.Result) =>
    bodies.forEach((body, i) => {
      if (body) {
        body.endMove(placings[i]!, result && reachedBy(result, i));
        mirror.release(body);
      }
    });
  return {
    taken: end,
    undo() {
      bodies.forEach((body) => body?.alive && body.markDirty(Stale.POSITION));
      return ids.filter((_, i) => isBlind[i] && bodies[i]?.alive !== false);
    },
    notTaken: end,
  };
}

/** Whether the cells that a body's edits start from are not held here. */
function hasForeignShape(mirror: Mirror, { shape, edits, unknown }: Body): boolean {
  const isShared = typeof shape === "number";
  const isForeign = isShared && (edits?.base !== undefined || !mirror.hasShape(shape));
  return isForeign || (unknown & Stale.GEOMETRY) !== 0;
}

function editEffect(mirror: Mirror, body: Body, part: number): Effect {
  const isBlind = hasForeignShape(mirror, body);
  const edits = (body.edits ??= new Edits());
  const placings = body.beginMove(); // only so that it is not idle
  function end(): void {
    body.endMove(placings);
    mirror.release(body);
  }
  return {
    taken({ edited }) {
      if (edited!.cells > 0 && body.accepted) {
        edits.add(part, edited!.tiles);
        edits.base ??= mirror.baseOf(body.accepted);
        body.accepted = { ...body.accepted, edits };
      }
      end();
    },
    undo() {
      if (body.alive && body.edits === edits && !isBlind) {
        body.markDirty(Stale.FIELDS | Stale.GEOMETRY);
      }
      return isBlind && body.alive ? [body.id] : [];
    },
    notTaken: end,
  };
}

/** For a checked command that is about to be queued. */
export function effectOf(mirror: Mirror, command: input.Command): Effect | undefined {
  const movers = moversOf(command);
  if (movers) {
    return movesEffect(mirror, movers);
  }
  if (command.editMask) {
    const { body: id = 0, part = 0 } = command.editMask;
    const body = mirror.find(id);
    const { follows } = mirror;
    return body ? editEffect(mirror, body, part) : { undo: () => (follows ? [id] : []) };
  }
}
