// The parts that shapes are made of. Each is a plain object; an array of them is a shape too.
import type * as input from "./generated/input.js";
import { platform } from "./platform/node.js";
import type { Path } from "./platform/platform.js";

export type Point = { readonly x: number; readonly y: number } | readonly [number, number];

/** One part, several, or the id of a shape that `putShape` has uploaded. */
export type Shape = input.Part | readonly input.Part[] | number;

interface Named {
  /** Reported with each hit and contact on this part. */
  name?: string;
}

interface Offset extends Named {
  x?: number;
  y?: number;
}

/** (x, y) is the corner of the first cell. */
interface Grid extends Offset {
  cellWidth?: number;
  cellHeight?: number;
  /** It stands for a smooth outline through its cells, not for their stairs. */
  smooth?: boolean;
}

const coordinates = (point: Point) => ("x" in point ? [point.x, point.y] : [...point]);

function line(start: Point, end: Point): input.Segment {
  const [[x1, y1], [x2, y2]] = [coordinates(start), coordinates(end)];
  return { x1, y1, x2, y2 };
}

/** About the body's position, or about (x, y) from it. */
export function circle(radius: number, { name, ...centre }: Offset = {}): input.Part {
  return { name, circle: { radius, ...centre } };
}

/** Centred on the body's position, unless (x, y) gives its least corner. */
export function rect(width: number, height: number, { name, ...corner }: Offset = {}): input.Part {
  return { name, rect: { width, height, x: -width / 2, y: -height / 2, ...corner } };
}

export function capsule(start: Point, end: Point, radius: number, named?: Named): input.Part {
  return { ...named, capsule: { ...line(start, end), radius } };
}

export function segment(start: Point, end: Point, named?: Named): input.Part {
  return { ...named, segment: line(start, end) };
}

/** Convex or concave, in either winding. */
export function polygon(points: readonly Point[], named?: Named): input.Part {
  return { ...named, polygon: { points: points.flatMap(coordinates) } };
}

export function polyline(points: readonly Point[], named?: Named): input.Part {
  return { ...named, polyline: { points: points.flatMap(coordinates) } };
}

/** A PNG's pixels, from its path or its bytes: those with alpha above 127, unless told otherwise. */
export function png(
  file: Path | Uint8Array,
  { name, x, y, cellWidth, cellHeight, smooth, ...solid }: Grid & Omit<input.Png, "data"> = {},
): input.Part {
  const data = file instanceof Uint8Array ? file : platform.readFile(file);
  return { name, mask: { x, y, cellWidth, cellHeight, smooth, png: { data, ...solid } } };
}

/** Cells from rows of text, in which `#` is solid, or from packed bits. */
export function mask(
  cells: readonly string[] | input.Bits,
  { name, ...grid }: Grid = {},
): input.Part {
  return {
    name,
    mask: { ...grid, ...("length" in cells ? { text: { rows: cells } } : { bits: cells }) },
  };
}

/** @internal As the protocol's bodies and probes have it. */
export function shapeFields(shape?: Shape): Pick<input.Body, "shape" | "parts"> {
  return typeof shape === "object" ? { parts: [shape].flat() } : { shape };
}
