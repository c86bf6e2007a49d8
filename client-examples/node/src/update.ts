// Updates: the bytes by which a copy follows another world.
import { check, decodeScene } from "./codec.js";
import { CollideError } from "./error.js";
import type * as input from "./generated/input.js";

/** Names the frame that an update takes a copy to. */
export interface UpdateLabel {
  readonly source: number;
  readonly time: number;
}

export interface Update extends UpdateLabel {
  /** For the copy's `apply`. */
  readonly bytes: Uint8Array;
  /** Any world can take it. Otherwise it is a difference from the update that it came `after`. */
  readonly whole: boolean;
}

export interface ShareOptions extends Omit<input.Share, "after"> {
  /** The last update that the copy was sent. Without it, the update is whole. */
  after?: UpdateLabel;
}

const CHANGES = new Set<string>([
  ...["clear", "rollback", "configure", "setLayers", "putShapes", "removeShapes"],
  ...["putBodies", "removeBodies", "editMask", "setPoses", "step", "savepoint"],
]);

function decode(bytes: Uint8Array): readonly input.Command[] {
  try {
    return check("Request", decodeScene(bytes)).commands ?? [];
  } catch {
    return [];
  }
}

/** @internal */
export function readUpdate(bytes: Uint8Array | ArrayBuffer): readonly input.Command[] {
  const commands = decode(bytes instanceof ArrayBuffer ? new Uint8Array(bytes) : bytes);
  const isChange = (command: input.Command) => CHANGES.has(Object.keys(command)[0] ?? "");
  const [first] = commands;
  if (
    !(first?.clear || first?.rollback) ||
    !commands.at(-1)!.savepoint ||
    !commands.every(isChange)
  ) {
    throw new CollideError("INVALID", "expected all the bytes of an update from `share`", "update");
  }
  return commands;
}
