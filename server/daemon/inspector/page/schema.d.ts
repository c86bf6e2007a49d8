// The types of schema.js, which the build generates from the .proto, and of the parts of decoded
// messages that the inspector reads.

/** Each message's fields, as "type name number". A repeated type ends in []. */
export const MESSAGES: Record<string, string>;

/** The values of two enums, by their names without the prefix. */
export const CODES: Record<string, number>;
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
  keep_shape: boolean;
}

export type Shape = { id: number; parts: Uint8Array[] };
export type Patch = Vec2 & { bits: Bits };
export type EditMask = { body: number; part: number; patch: Patch };
export type SetPoses = {
  ids: number[];
  x: number[];
  y: number[];
  angle: number[];
  flip_x: boolean[];
};
export type Moment = { time: number };
export type Filter = {
  layers: string[];
  ignore: number[];
  ignore_group: number;
  sensors: boolean;
  one_way: boolean;
};

export interface CheckShot {
  shooter: number;
  target: number;
  start: Vec2 | null;
  end: Vec2 | null;
  radius: number;
  forgiveness: number;
  filter: Filter | null;
  at: Moment | null;
  from_body: number;
  until: Moment | null;
  tag: string;
}

/** One member is set, which may be none of these. */
export interface Command {
  put_shapes: { shapes: Shape[] } | null;
  remove_shapes: { ids: number[] } | null;
  put_bodies: { bodies: Body[] } | null;
  remove_bodies: { ids: number[] } | null;
  set_poses: SetPoses | null;
  edit_mask: EditMask | null;
  check_shot: CheckShot | null;
}

export interface WorldInfo {
  bodies: number;
  shapes: number;
  frames: number;
  oldest_time: number;
  newest_time: number;
  layers: string[];
  has_writer: boolean;
  revision: number;
  epoch: number;
}

export type Contact = {
  a: number;
  b: number;
  push: Vec2;
  point: Vec2;
  sensor: boolean;
  swept: boolean;
  fraction: number;
};

export interface Hit {
  body: number;
  fraction: number;
  point: Vec2;
  normal: Vec2 | null;
  feature: { part: number; name: string; element: number } | null;
  inside: boolean;
  time: number;
}

/** Only the member that answers the command is set, or else `error`. */
export interface Result {
  error: { code: number; message: string } | null;
  contacts: { contacts: Contact[] };
  hits: { hits: Hit[] };
  shot: {
    verdict: number;
    hit: Hit | null;
    miss_distance: number;
    target_pose: Pose | null;
    time: number;
  };
  info: { world: WorldInfo; frame_times: number[] };
  bodies: { bodies: Body[]; time: number };
  scene: { commands: Command[] };
  shapes: { shapes: Shape[] };
}
