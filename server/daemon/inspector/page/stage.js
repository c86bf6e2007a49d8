// Paints the stage, back to front: grid, bodies, contacts, the ray or shot, labels.

import { lookOf, LOOKS, paintBodies } from "./bodies.js";
import { longerSide, meets } from "./box.js";
import { Crowd, LARGEST_IN_CROWD } from "./crowd.js";
import { Placed } from "./snapshot.js";
import { answerColour, COLOURS, layerColour } from "./theme.js";

/** @import {Box} from "./box.js" */
/** @import {Camera} from "./camera.js" */
/** @import {Choices, Path} from "./choices.js" */
/** @import {Answer} from "./question.js" */
/** @import {View} from "./reader.js" */
/** @import {Contact, Vec2} from "./schema.js" */
/** @import {Snapshot} from "./snapshot.js" */

/** The bodies of one that are in sight. @typedef {{colour: string, bodies: Placed[]}} Layer */

// In pixels.
const GRID_SPACING = 80;
const ARROW_HEAD = 8;
const SHORTEST_PUSH = 16;
const LABEL_HEIGHT = 16;
const VERDICT_MARGIN = 44;

// With more than these in sight, bodies are a crowd, contacts lose their arrows, and so on.
const MAX_AS_PATHS = 400;
const MAX_ARROWS = 300;
const MAX_LABELS = 160;
const MAX_NUMBERED = 32;
const MAX_NAMESAKES = 4;
const MAX_LABEL_CHARACTERS = 28;

/** @param {Vec2} start @param {Vec2} towards @param {number} length */
function advance(start, towards, length) {
  const share = length / (Math.hypot(towards.x, towards.y) || 1);
  return { x: start.x + towards.x * share, y: start.y + towards.y * share };
}

/** @param {Layer[]} layers */
function countBodies(layers) {
  return layers.reduce((count, { bodies }) => count + bodies.length, 0);
}

export class Stage {
  /** Where labels are. @type {Box[]} */
  #taken = [];

  /** @param {HTMLCanvasElement} canvas @param {Camera} camera */
  constructor(canvas, camera) {
    this.context = /** @type {CanvasRenderingContext2D} */ (
      canvas.getContext("2d", { alpha: false })
    );
    this.camera = camera;
    this.crowd = new Crowd(camera);
  }

  /** @param {View | null} view @param {Choices} choices */
  paint(view, { hidden, selected, labels, path }) {
    const { context, camera } = this;
    this.#clear();
    if (!view) {
      return;
    }
    const { snapshot, answer } = view;
    const { sight } = camera;
    const layers = [...snapshot.layers].map(([name, bodies], index) => ({
      colour: layerColour(index),
      bodies: hidden.has(name) ? [] : bodies.filter((placed) => meets(placed, sight)),
    }));
    this.#paintLayers(layers);
    this.#paintGrid();
    const chosen = snapshot.bodies.get(selected);
    if (chosen && !hidden.has(chosen.body.layer)) {
      paintBodies(context, camera, [chosen], COLOURS.bright, LOOKS.selected);
    }
    /** @param {number} id */
    const shown = (id) => !hidden.has(snapshot.bodies.get(id)?.body.layer ?? "");
    this.#paintContacts(
      snapshot.contacts.filter(
        ({ a, b, point: { x, y } }) =>
          meets({ left: x, top: y, right: x, bottom: y }, sight) && shown(a) && shown(b),
      ),
    );
    if (path) {
      this.#paintGhosts(snapshot, answer);
      this.#paintPath(path, answer);
    }
    if (labels) {
      this.#paintLabels(layers);
    }
  }

  #clear() {
    const { context, camera } = this;
    const { canvas } = context;
    const [width, height] = [camera.width, camera.height].map((side) =>
      Math.round(side * devicePixelRatio),
    );
    if (canvas.width !== width || canvas.height !== height) {
      Object.assign(canvas, { width, height });
    }
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.fillStyle = COLOURS.background;
    context.fillRect(0, 0, camera.width + 1, camera.height + 1);
    context.font = '11px ui-monospace, "DejaVu Sans Mono", Menlo, Consolas, monospace';
    context.textBaseline = "middle";
    context.lineJoin = "round";
    this.#taken = [];
  }

  /** @param {Layer[]} layers */
  #paintLayers(layers) {
    const { context, camera, crowd } = this;
    const crowded = countBodies(layers) > MAX_AS_PATHS;
    const largest = crowded ? LARGEST_IN_CROWD / camera.zoom : -1;
    const groups = [LOOKS.scenery, LOOKS.sensor, LOOKS.mover].flatMap((look) =>
      layers.map(({ colour, bodies }) => ({
        look,
        colour,
        bodies: bodies.filter(({ body }) => lookOf(body) === look),
      })),
    );
    if (crowded) {
      crowd.clear(context.canvas);
      for (const { look, colour, bodies } of groups) {
        crowd.paint(
          bodies.filter((placed) => longerSide(placed) <= largest),
          colour,
          look,
        );
      }
      context.putImageData(crowd.image, 0, 0);
    }
    for (const { look, colour, bodies } of groups) {
      paintBodies(
        context,
        camera,
        bodies.filter((placed) => longerSide(placed) > largest),
        colour,
        look,
      );
    }
  }

  #paintGrid() {
    const { context, camera } = this;
    const least = GRID_SPACING / camera.zoom;
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
    const corner = camera.toWorld({ x: 0, y: 0 });
    for (let n = 0; n * step * camera.zoom < Math.max(camera.width, camera.height); n++) {
      const [x, y] = [corner.x, corner.y].map((edge) => (Math.ceil(edge / step) + n) * step);
      const pixel = camera.toScreen({ x, y });
      context.fillStyle = COLOURS.grid;
      context.fillRect(Math.floor(pixel.x), 0, 1, camera.height);
      context.fillRect(0, Math.floor(pixel.y), camera.width, 1);
      context.fillStyle = COLOURS.faint + "b0";
      context.fillText(String(Number(x.toPrecision(12))), pixel.x + 4, 10);
      if (pixel.y > LABEL_HEIGHT) {
        context.fillText(String(Number(y.toPrecision(12))), 4, pixel.y + 9);
      }
    }
  }

  /** @param {Vec2} from @param {Vec2} to @param {string} colour @param {number} width */
  #line(from, to, colour, width) {
    const { context } = this;
    context.strokeStyle = colour;
    context.lineWidth = width;
    context.beginPath();
    context.moveTo(from.x, from.y);
    context.lineTo(to.x, to.y);
    context.stroke();
  }

  /** @param {Vec2} from @param {Vec2} to @param {string} colour @param {number} width */
  #arrow(from, to, colour, width) {
    const { context } = this;
    const neck = advance(to, { x: from.x - to.x, y: from.y - to.y }, ARROW_HEAD);
    const across = { x: (to.y - neck.y) / 2, y: (neck.x - to.x) / 2 };
    this.#line(from, neck, colour, width);
    context.fillStyle = colour;
    context.beginPath();
    context.moveTo(to.x, to.y);
    context.lineTo(neck.x + across.x, neck.y + across.y);
    context.lineTo(neck.x - across.x, neck.y - across.y);
    context.fill();
  }

  /** @param {Vec2} centre @param {string} colour */
  #dot({ x, y }, colour) {
    this.context.fillStyle = colour;
    this.context.beginPath();
    this.context.arc(x, y, 3, 0, 2 * Math.PI);
    this.context.fill();
  }

  /** @param {Contact[]} contacts */
  #paintContacts(contacts) {
    const { context, camera } = this;
    context.fillStyle = COLOURS.push;
    for (const { point, push, sensor } of contacts) {
      const end = camera.toScreen(point);
      if (contacts.length > MAX_ARROWS) {
        context.fillRect(Math.round(end.x) - 1, Math.round(end.y) - 1, 2, 2);
      } else if (sensor) {
        this.#dot(end, COLOURS.miss);
      } else {
        const length = Math.hypot(push.x, push.y) * camera.zoom;
        const start = advance(end, push, -length);
        this.#arrow(start, advance(start, push, Math.max(length, SHORTEST_PUSH)), COLOURS.push, 2);
        this.#dot(start, COLOURS.push);
      }
    }
  }

  /** @param {Snapshot} snapshot @param {Answer | null} answer */
  #paintGhosts({ bodies }, answer) {
    const ghosts = (answer?.onRecord?.ghosts ?? []).flatMap(({ id, pose }) => {
      const placed = bodies.get(id);
      return placed ? new Placed({ ...placed.body, pose }, placed.figure) : [];
    });
    paintBodies(this.context, this.camera, ghosts, COLOURS.bright, LOOKS.ghost);
  }

  /** During a drag the answer is a moment behind the path. @param {Path} path @param {Answer | null} last */
  #paintPath({ start, end }, last) {
    const { context, camera } = this;
    const answer = last?.question.start === start ? last : null;
    const [colour, hit] = [answer ? answerColour(answer) : COLOURS.miss, answer?.hit];
    const [from, to] = [camera.toScreen(start), camera.toScreen(end)];
    const path = { x: to.x - from.x, y: to.y - from.y };
    const stop = advance(from, path, Math.hypot(path.x, path.y) * (hit?.fraction ?? 1));
    if (answer?.question.radius) {
      context.lineCap = "round";
      this.#line(from, stop, colour + "24", 2 * answer.question.radius * camera.zoom);
      context.lineCap = "butt";
    }
    this.#dot(from, colour);
    const spot = hit ? camera.toScreen(hit.point) : to;
    if (hit) {
      context.setLineDash([3, 4]);
      this.#arrow(stop, to, COLOURS.untravelled, 1.1);
      context.setLineDash([]);
      this.#line(from, stop, colour, 1.8);
      this.#line(spot, advance(spot, hit.normal ?? { x: 0, y: 0 }, 13), colour, 1.8);
      this.#dot(spot, colour);
    } else {
      this.#arrow(from, to, colour, 1.8);
    }
    if (answer) {
      const text = `${answer.verdict} ${hit?.feature?.name ?? ""}`.trim();
      // It stays in sight when the path's end does not.
      const x = Math.min(Math.max(spot.x, VERDICT_MARGIN), camera.width - VERDICT_MARGIN);
      const y = Math.min(Math.max(spot.y, VERDICT_MARGIN), camera.height) - LABEL_HEIGHT - 2;
      this.#label(text, { x, y }, colour);
    }
  }

  /** Returns false if it would cover another. @param {string} text @param {Vec2} centre @param {string} colour */
  #label(text, { x, y }, colour) {
    const { context } = this;
    const characters = [...text];
    const shown =
      characters.length > MAX_LABEL_CHARACTERS
        ? `${characters.slice(0, MAX_LABEL_CHARACTERS).join("")}…`
        : text;
    const reach = context.measureText(shown).width / 2 + 4;
    const box = {
      left: x - reach,
      top: y - LABEL_HEIGHT / 2,
      right: x + reach,
      bottom: y + LABEL_HEIGHT / 2,
    };
    if (this.#taken.length === MAX_LABELS || this.#taken.some((other) => meets(box, other))) {
      return false;
    }
    this.#taken.push(box);
    context.fillStyle = COLOURS.label;
    context.fillRect(box.left, box.top, 2 * reach, LABEL_HEIGHT);
    context.fillStyle = colour;
    context.fillText(shown, box.left + 4, y + 0.5);
    return true;
  }

  /** Above the body, or failing that below it. @param {Placed} placed @param {string} colour */
  #labelBody(placed, colour) {
    const { body, left, right, top, bottom } = placed;
    const x = (left + right) / 2;
    // The box of a level's terrain is mostly empty: go down it to the body itself.
    const tall = body.fixed && (bottom - top) * this.camera.zoom > 4 * LABEL_HEIGHT;
    const depths = Array.from({ length: tall ? 32 : 0 }, (_, n) => top + ((bottom - top) * n) / 32);
    const surface = depths.find((y) => placed.contains({ x, y }, 1 / this.camera.zoom)) ?? top;
    [
      [surface, -12],
      [bottom, 12],
    ].some(([y, offset]) => {
      const pixel = this.camera.toScreen({ x, y });
      return this.#label(
        body.label || String(body.id),
        { x: pixel.x, y: pixel.y + offset },
        colour,
      );
    });
  }

  /** @param {Layer[]} layers */
  #paintLabels(layers) {
    const { camera } = this;
    const numbered = countBodies(layers) <= MAX_NUMBERED;
    for (const { colour, bodies } of layers) {
      const named = bodies.filter(
        (placed) => (numbered || placed.body.label) && longerSide(placed) * camera.zoom > 5,
      );
      /** @type {Map<string, number>} */
      const namesakes = new Map();
      named.forEach(({ body }) => namesakes.set(body.label, (namesakes.get(body.label) ?? 0) + 1));
      // A label that many bodies share, such as a tile layer's, says nothing about any of them.
      const telling = named.filter(
        ({ body }) => !body.label || (namesakes.get(body.label) ?? 0) <= MAX_NAMESAKES,
      );
      if (telling.length <= MAX_LABELS) {
        telling.forEach((placed) => this.#labelBody(placed, colour));
      }
    }
  }
}
