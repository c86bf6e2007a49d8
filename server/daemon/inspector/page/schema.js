// The part of proto/collide/v1/collide.proto that the inspector uses.

/**
 * Each message's fields, as "type name number". A repeated type ends in []. Parts are left as
 * bytes, so that they are decoded only when they change.
 *
 * @type {Record<string, string>}
 */
// prettier-ignore
export const MESSAGES = {
  Request: "Command[] commands 2",
  Response: "Result[] results 2, Error error 3",
  Command: `PutShapes put_shapes 1, Open open 10, FindContacts find_contacts 20,
    Raycast raycast 24, CheckShot check_shot 28, Empty describe 40, GetBodies get_bodies 42,
    AwaitFrame await_frame 43, Empty save 45`,
  Result: `Error error 1, Contacts contacts 4, Hits hits 6, Shot shot 9, Info info 10,
    Bodies bodies 12, Request scene 14`,
  Empty: "",
  Error: "uint code 1, string message 2",

  Vec2: "double x 1, double y 2",
  Pose: "double x 1, double y 2, double angle 3, bool flip_x 4, bool flip_y 5, double scale 6",
  PutShapes: "Shape[] shapes 1",
  Shape: "uint id 1, bytes[] parts 2",
  Part: `string name 1, Rect rect 2, Circle circle 3, Capsule capsule 4, Capsule segment 5,
    Outline polygon 6, Outline polyline 7, Mask mask 8`,
  Rect: "double x 1, double y 2, double width 3, double height 4",
  Circle: "double x 1, double y 2, double radius 3",
  Capsule: "double x1 1, double y1 2, double x2 3, double y2 4, double radius 5",
  Outline: "double[] points 1",
  Mask: "double x 1, double y 2, double cell_width 3, double cell_height 4, Bits bits 6",
  Bits: "uint width 1, uint height 2, bytes data 3",
  Body: `uint id 1, uint shape 2, bytes[] parts 3, Pose pose 4, string layer 5, uint group 6,
    bool fixed 7, bool sensor 8, bool continuous 9, Vec2 one_way 10, string label 11`,

  Open: "string world 1, string token 2, bool read_only 3",
  Moment: "double time 1",
  Filter: "string[] layers 1, uint[] ignore 2",
  AwaitFrame: "double timeout_seconds 2",
  GetBodies: "Moment at 2",
  FindContacts: "Moment at 3",
  Raycast: "Vec2 start 1, Vec2 end 2, bool skip_inside 4, Filter filter 5, Moment at 6",
  CheckShot: `uint shooter 1, uint target 2, Vec2 start 3, Vec2 end 4, double radius 5,
    double forgiveness 6, Filter filter 8, Moment at 9`,

  Info: "WorldInfo world 3",
  WorldInfo: `uint bodies 2, uint shapes 3, uint frames 4, double oldest_time 5,
    double newest_time 6, string[] layers 7, bool has_writer 9`,
  Bodies: "Body[] bodies 1",
  Contacts: "Contact[] contacts 1",
  Contact: "uint a 1, uint b 2, Vec2 push 3, Vec2 point 7, bool sensor 10",
  Feature: "uint part 1, string name 2, uint element 3",
  Hits: "Hit[] hits 1",
  Hit: "uint body 1, double fraction 2, Vec2 point 3, Vec2 normal 4, Feature feature 5",
  Shot: "uint verdict 1, Hit hit 2, double miss_distance 3",
};

export const CODES = { NOT_FOUND: 2, OUT_OF_HISTORY: 3, DENIED: 5 };

export const VERDICTS = ["", "HIT", "MISS", "BLOCKED", "ABSENT", "BAD_ORIGIN"];

/** @typedef {{x: number, y: number}} Vec2 */
/** @typedef {Vec2 & {angle: number, flip_x: boolean, flip_y: boolean, scale: number}} Pose */
/** @typedef {{x1: number, y1: number, x2: number, y2: number, radius: number}} Capsule */
/** @typedef {{width: number, height: number, data: Uint8Array}} Bits */
/** @typedef {Vec2 & {cell_width: number, cell_height: number, bits: Bits}} Mask */

/**
 * @typedef {object} Part
 * @property {string} name
 * @property {(Vec2 & {width: number, height: number}) | null} rect
 * @property {(Vec2 & {radius: number}) | null} circle
 * @property {Capsule | null} capsule
 * @property {Capsule | null} segment
 * @property {{points: number[]} | null} polygon
 * @property {{points: number[]} | null} polyline
 * @property {Mask | null} mask
 */

/**
 * @typedef {object} Body
 * @property {number} id
 * @property {number} shape
 * @property {Uint8Array[]} parts
 * @property {Pose} pose
 * @property {string} layer
 * @property {number} group
 * @property {boolean} fixed
 * @property {boolean} sensor
 * @property {boolean} continuous
 * @property {Vec2 | null} one_way
 * @property {string} label
 */

/**
 * @typedef {object} WorldInfo
 * @property {number} bodies
 * @property {number} shapes
 * @property {number} frames
 * @property {number} oldest_time
 * @property {number} newest_time
 * @property {string[]} layers
 * @property {boolean} has_writer
 */

/** @typedef {{a: number, b: number, push: Vec2, point: Vec2, sensor: boolean}} Contact */
/** @typedef {{part: number, name: string, element: number}} Feature */
/** @typedef {{body: number, fraction: number, point: Vec2, normal: ?Vec2, feature: ?Feature}} Hit */

/**
 * Only the member that answers the command is set, or else `error`.
 *
 * @typedef {object} Result
 * @property {{code: number, message: string} | null} error
 * @property {{contacts: Contact[]}} contacts
 * @property {{hits: Hit[]}} hits
 * @property {{verdict: number, hit: Hit | null, miss_distance: number}} shot
 * @property {{world: WorldInfo}} info
 * @property {{bodies: Body[]}} bodies
 * @property {{commands: {put_shapes: ?{shapes: {id: number, parts: Uint8Array[]}[]}}[]}} scene
 */
