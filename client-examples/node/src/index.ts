import type { ConnectOptions } from "./channel.js";
import { platform } from "./platform/node.js";
import { type SyncWorld, World } from "./world.js";

export { Body, type BodyFields } from "./body.js";
export type { ConnectOptions } from "./channel.js";
export { loadEngine } from "./engine.js";
export { CollideError, type ErrorCode } from "./error.js";
export type * as input from "./generated/input.js";
export type * as output from "./generated/output.js";
export type {
  Contact,
  Edited,
  Hit,
  Moved,
  PackedContacts,
  PackedMoved,
  Seen,
  Shot,
  Verdict,
} from "./generated/output.js";
export { MoveFlag, type MoveOptions, type MovesOptions, type Points } from "./moves.js";
export type { BodyRef, Placement, Probe } from "./probe.js";
export type { Scene } from "./scene.js";
export { Session, type SessionOptions } from "./session.js";
export { capsule, circle, mask, png, polygon, polyline, rect, segment } from "./shapes.js";
export type { Point, Shape } from "./shapes.js";
export type { ShareOptions, Update, UpdateLabel } from "./update.js";
export { World } from "./world.js";
export type { StepOptions, Stepped, SyncWorld, Timed } from "./world.js";

/**
 * Connects to `HOST:PORT`, `unix:PATH`, `ws://HOST:PORT` or `wss://HOST:PORT`, or with `local:` runs
 * the engine in this process. The world is private unless it has a `name`. A writer's starts empty,
 * or as `copyOf` another, whatever it held before.
 */
export function connect(
  address = platform.serverAddress() || "127.0.0.1:7420",
  options: ConnectOptions = {},
): Promise<World> {
  return World.connect(address, options);
}

/** An empty world in this process, whose calls give their answers at once instead of promises. */
export function createSyncWorld(): Promise<SyncWorld> {
  return World.createSync();
}
