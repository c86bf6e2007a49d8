import type * as output from "./generated/output.js";

/** The protocol's codes, and one for a connection that was lost or could not be made. */
export type ErrorCode = output.Code | "DISCONNECTED";

/** Why a call has no answer. It never stands for a miss. */
export class CollideError extends Error {
  override name = "CollideError";
  readonly code: ErrorCode;
  /** The path to the value at fault, such as `put_bodies.bodies[0].parts[0].circle.radius`. */
  readonly field: string;
  /** The body or shape that the server refused, if that is the cause. */
  body?: number;
  shape?: number;
  /** The position of the entry at fault in its command's list, such as a ray's, if one is. */
  index?: number;
  /** Set if the world is no longer this connection's. */
  reason?: output.Reason;

  constructor(code: ErrorCode, message: string, field = "", options?: { cause?: unknown }) {
    super(field ? `${field}: ${message}` : message, options);
    this.code = code;
    this.field = field;
  }

  /** @internal */
  static from({ code, message, field, index, reason }: output.Error): CollideError {
    const error = new CollideError(code, message, field);
    error.index = index;
    error.reason = reason === "REPLACED" || reason === "DROPPED" ? reason : undefined;
    return error;
  }
}
