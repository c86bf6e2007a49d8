// Scene files: a Request in the protobuf JSON mapping, or in binary.
import { Stale } from "./body.js";
import { check, decodeScene } from "./codec.js";
import { CollideError } from "./error.js";
import type * as input from "./generated/input.js";
import type { Mirror } from "./mirror.js";
import { platform } from "./platform/node.js";
import type { Path } from "./platform/platform.js";
import { decodeText } from "./text.js";

/** A file's path, its bytes, or what it holds. */
export type Scene = Path | Uint8Array | input.Request;

// The tags of a Request's `id` and `commands`. They are control characters that begin no text.
const BINARY_BEGINNINGS = [0x08, 0x12];

function parseJson(text: string): input.Request {
  if (!/^\s*\{/.test(text)) {
    throw new SyntaxError("it neither begins with {, as JSON, nor is binary");
  }
  return JSON.parse(text);
}

function parse(bytes: Uint8Array, name: string): input.Request {
  if (bytes.length === 0) {
    throw new CollideError("INVALID", `${name} is empty`);
  }
  try {
    const isBinary = BINARY_BEGINNINGS.includes(bytes[0]!);
    return isBinary ? decodeScene(bytes) : parseJson(decodeText(bytes));
  } catch (cause) {
    const message = `${name} cannot be read: ${Object(cause).message}`;
    throw new CollideError("INVALID", message, "", { cause });
  }
}

function bytesOfText(text: string, sceneFile?: Path): Uint8Array {
  if (text.startsWith("@")) {
    return platform.readFile(text.slice(1), sceneFile);
  }
  const digits = /^([\w+/-]*)={0,2}$/.exec(text)?.[1];
  if (digits === undefined || digits.length % 4 === 1) {
    throw new CollideError("INVALID", `bytes are base64 or "@FILE", not "${text.slice(0, 40)}"`);
  }
  const characters = atob(digits.replaceAll("-", "+").replaceAll("_", "/"));
  return new Uint8Array(characters.length).map((_, i) => characters.charCodeAt(i));
}

/** In JSON, bytes may be `"@sprite.png"`: a path from the scene's folder. */
export function readScene(scene: Scene): readonly input.Command[] {
  const file = typeof scene === "string" || scene instanceof URL ? scene : undefined;
  const source = file === undefined ? (scene as input.Request) : platform.readFile(file);
  const request = source instanceof Uint8Array ? parse(source, `${file ?? "the scene"}`) : source;
  const { commands = [] } = check("Request", request, (text) => bytesOfText(text, file));
  commands.forEach(checkCommand);
  return commands;
}

function checkCommand({ open, drop, rollback, setPoses }: input.Command, index: number): void {
  if (open || drop) {
    const message = "a scene cannot choose its world; give `connect` the name";
    throw new CollideError("INVALID", message, `commands[${index}]`);
  }
  if (rollback) {
    throw new CollideError(
      "INVALID",
      "a scene cannot roll back; `apply` takes an update",
      `commands[${index}]`,
    );
  }
  for (const column of ["x", "y", "angle", "shape", "flipX"] as const) {
    if (![0, setPoses?.ids?.length].includes(setPoses?.[column]?.length ?? 0)) {
      const message = `${column} must be as long as ids, or empty`;
      throw new CollideError("INVALID", message, `commands[${index}].set_poses`);
    }
  }
}

const AT_REST = { x: 0, y: 0, angle: 0, scale: 1, flipX: false, flipY: false };

function applyBody(mirror: Mirror, body: input.Body): void {
  const { id = 0, shape, parts, keepShape, pose, ...rest } = body;
  if ([shape, parts?.length, keepShape].filter(Boolean).length > 1) {
    const both = keepShape ? "keeps its shape, but is given one" : "has both a shape and parts";
    throw new CollideError("INVALID", `body ${id} ${both}`);
  }
  const fields = { ...rest, ...(pose && { ...AT_REST, ...pose }) };
  if (keepShape) {
    mirror.update(id, fields);
  } else {
    mirror.put(id, { ...fields, shape: shape || (parts ?? []) });
  }
}

function applyPoses(mirror: Mirror, poses: input.SetPoses): void {
  const { ids = [], x, y, angle, shape, flipX, teleported = [] } = poses;
  // Each id is looked up before anything changes.
  [...Array.from(ids), ...Array.from(teleported)].forEach((id) => mirror.place(id, {}));
  Array.from(ids).forEach((id, i) =>
    mirror.place(id, {
      x: x?.[i],
      y: y?.[i],
      angle: angle?.[i],
      shape: shape?.[i],
      flipX: flipX?.[i],
    }),
  );
  Array.from(teleported).forEach((id) => mirror.place(id, {}).markDirty(Stale.JUMP));
}

/** Makes a scene's change where it will be remembered. False if the command is of another kind. */
export function applyChange(mirror: Mirror, command: input.Command): boolean {
  if (command.putShapes) {
    command.putShapes.shapes?.forEach((shape) => mirror.putShape(shape));
  } else if (command.removeShapes) {
    Array.from(command.removeShapes.ids ?? [], (id) => mirror.removeShape(id));
  } else if (command.putBodies) {
    command.putBodies.bodies?.forEach((body) => applyBody(mirror, body));
  } else if (command.removeBodies) {
    Array.from(command.removeBodies.ids ?? [], (id) => mirror.remove(id));
  } else if (command.setPoses) {
    applyPoses(mirror, command.setPoses);
  } else if (command.setLayers) {
    mirror.setLayers(command.setLayers);
  } else if (command.configure) {
    mirror.configure(command.configure);
  } else {
    return false;
  }
  return true;
}
