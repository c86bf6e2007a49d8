// The types of schema.js, which the build generates from the .proto, and of the parts of decoded
// messages that the inspector reads.

/** Each message's fields, as "type name number". A repeated type ends in []. */
export const MESSAGES: Record<string, string>;

/** The values of two enums, by their names without the prefix. */
export const CODES: Record<"NOT_FOUND" | "OUT_OF_HISTORY" | "DENIED", number>;
export const VERDICTS: Record<string, number>;

export type Vec2 = { x: number; y: number };
export type Pose = Vec2 & { angle: number; flip_x: boolean; flip_y: boolean; scale: number };
export type Segment = { x1: number; y1: number; x2: number; y2: number };
export type Capsule = Segment & { radius: number };
export type Bits = { width: number; height: number; data: Uint8Array };
export type Mask = Vec2 & { cell_width: number; cell_height: number; bits: Bits; smooth: boolean };

export interface Part {
  name: string;
  rect: (Vec2 & { width: number; height: number }) | null;
  circle: (Vec2 & { radius: number }) | null;
  capsule: Capsule | null;
  segment: Segment | null;
  polygon: { points: number[] } | null;
  polyline: { points: number[] } | null;
  mask: Mask | null;
}

export interface Body {
  id: number;
  shape: number;
  parts: Uint8Array[];
  pose: Pose;
  layer: string;
  group: number;
  fixed: boolean;
  sensor: boolean;
  continuous: boolean;
  one_way: Vec2 | null;
  label: string;
}

export interface WorldInfo {
  bodies: number;
  shapes: number;
  frames: number;
  oldest_time: number;
  newest_time: number;
  layers: string[];
  has_writer: boolean;
}

export type Contact = { a: number; b: number; push: Vec2; point: Vec2; sensor: boolean };

export interface Hit {
  body: number;
  fraction: number;
  point: Vec2;
  normal: Vec2 | null;
  feature: { part: number; name: string; element: number } | null;
}

/** Only the member that answers the command is set, or else `error`. */
export interface Result {
  error: { code: number; message: string } | null;
  contacts: { contacts: Contact[] };
  hits: { hits: Hit[] };
  shot: { verdict: number; hit: Hit | null; miss_distance: number };
  info: { world: WorldInfo };
  bodies: { bodies: Body[] };
  scene: object;
  shapes: { shapes: { id: number; parts: Uint8Array[] }[] };
}
