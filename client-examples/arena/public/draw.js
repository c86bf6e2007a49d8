// Paints a view, from the same parts that collide was given.
import { BLAST_RADIUS, GRENADE, HEIGHT, PICKUP, PLAYER, SIGHT, WIDTH } from "./rules.js";

/** @import { input, output } from "collide-client" */
/** @import { Figure, Point, Report, Snapshot } from "./messages.js" */
/** @typedef {CanvasRenderingContext2D} Pen */

const FOG = "#0e131d";
const OTHERS = ["#fb923c", "#a78bfa", "#f472b6", "#60a5fa", "#facc15"];
const REPORT_TICKS = 45;
const BLAST_TICKS = 14;

/** @type {Record<Report["verdict"], string>} */
export const VERDICT_COLOURS = {
  HIT: "#4ade80",
  MISS: "#f87171",
  BLOCKED: "#fbbf24",
  ABSENT: "#94a3b8",
  BAD_ORIGIN: "#94a3b8",
  TOO_OLD: "#94a3b8",
};

/** @param {number} id @param {number} you */
export const colourOf = (id, you) => (id === you ? "#5eead4" : OTHERS[id % OTHERS.length]);

/** @param {Report} report */
export function verdictText({ verdict, part, missedBy }) {
  const detail = part ?? (missedBy ? `by ${Math.ceil(missedBy)} px` : "");
  return `${verdict.replace("_", " ")} ${detail}`.trim();
}

/** @param {readonly (input.Part | output.Part)[]} parts */
function pathOf(parts) {
  const path = new Path2D();
  for (const { rect, circle, capsule, polygon, mask } of /** @type {any[]} */ (parts)) {
    if (rect) {
      path.rect(rect.x, rect.y, rect.width, rect.height);
    } else if (circle) {
      const { x = 0, y = 0, radius } = circle;
      path.roundRect(x - radius, y - radius, 2 * radius, 2 * radius, radius);
    } else if (capsule) {
      const { x1, y1, y2, radius } = capsule; // ours stand upright
      path.roundRect(x1 - radius, y1 - radius, 2 * radius, y2 - y1 + 2 * radius, radius);
    } else if (polygon) {
      path.addPath(new Path2D(`M${polygon.points}Z`));
    } else {
      const { width, height, data } = mask.bits; // ours have a cell for each pixel
      const stride = Math.ceil(width / 8);
      for (let y = 0; y < height; y++) {
        const bytes = [...data.subarray(y * stride, (y + 1) * stride)];
        const row = bytes.map((byte) => byte.toString(2).padStart(8, "0")).join("");
        for (const { 0: run, index: x } of row.matchAll(/1+/g)) {
          path.rect(mask.x + x, mask.y + y, run.length, 1);
        }
      }
    }
  }
  return path;
}

/**
 * @param {Pen} pen
 * @param {Point & { flipX?: boolean }} place
 * @param {Partial<Pen>} style
 * @param {() => void} paint
 */
function at(pen, { x, y, flipX }, style, paint) {
  pen.save();
  pen.transform(flipX ? -1 : 1, 0, 0, 1, x, y);
  Object.assign(pen, style);
  paint();
  pen.restore();
}

/** @param {Pen} pen @param {Point} from @param {Point} to */
function line(pen, from, to) {
  pen.stroke(new Path2D(`M${from.x},${from.y} L${to.x},${to.y}`));
}

/** @type {{ pose: Point, path: Path2D, isRock: boolean }[]} */
let walls = [];

/** @param {output.Body[]} bodies */
export function setWalls(bodies) {
  walls = bodies.map(({ pose = { x: 0, y: 0 }, parts }) => {
    return { pose, path: pathOf(parts), isRock: Boolean(parts[0].mask) };
  });
}

/** @param {Pen} pen @param {Point} eye */
function drawFloor(pen, { x, y }) {
  const light = pen.createRadialGradient(x, y, 0, x, y, SIGHT);
  light.addColorStop(0, "#2b3a55");
  light.addColorStop(1, "#182133");
  pen.fillStyle = light;
  pen.fillRect(0, 0, WIDTH, HEIGHT);
  pen.fillStyle = "#ffffff0a";
  for (let along = 0; along < WIDTH; along += 40) {
    pen.fillRect(along, 0, 1, HEIGHT);
    pen.fillRect(0, along, WIDTH, 1);
  }
}

/** @param {Pen} pen @param {number} you @param {Figure} player */
function drawPlayer(pen, you, player) {
  const [head, body] = PLAYER;
  const ahead = (/** @type {number} */ far) => ({
    x: far * Math.cos(player.facing),
    y: far * Math.sin(player.facing),
  });
  at(pen, player, { fillStyle: colourOf(player.id, you), lineCap: "round" }, () => {
    pen.fill(pathOf([body]));
    pen.fillText(player.id === you ? "you" : player.name, 0, -37);
    pen.fillRect(-14, -32, (28 * player.health) / 100, 3);
    pen.fillStyle = "#f1f5f9";
    pen.fill(pathOf([head]));
    pen.fillStyle = FOG;
    [-4.5, 2].forEach((eye) => pen.fillRect(eye + ahead(3).x, -17 + ahead(2).y, 2.5, 4));
    Object.assign(pen, { strokeStyle: "#94a3b8", lineWidth: 5 });
    line(pen, ahead(5), ahead(22));
  });
}

/** @param {Pen} pen @param {number} you @param {Report} report @param {number} age 0 to 1 */
function drawReport(pen, you, report, age) {
  const { start, end, targetWas } = report;
  const colour = VERDICT_COLOURS[report.verdict];
  const strength = report.shooter === you ? 1 : 0.5;
  const style = { strokeStyle: colour, fillStyle: colour, globalAlpha: strength * (1 - age ** 3) };
  at(pen, { x: 0, y: 0 }, { ...style, lineWidth: 2.5 - 2 * age }, () => line(pen, start, end));
  at(pen, end, style, () => pen.fill(pathOf([{ circle: { radius: 4 } }])));
  at(pen, targetWas ?? end, { ...style, lineWidth: 1.5, font: "bold 14px system-ui" }, () => {
    if (targetWas) {
      pen.setLineDash([4, 3]);
      pen.stroke(pathOf(PLAYER));
      pen.setLineDash([]);
    }
    const y = (targetWas ?? end).y < HEIGHT - 60 ? 42 : -52;
    Object.assign(pen, { strokeStyle: FOG, lineWidth: 6, lineJoin: "round" });
    pen.strokeText(verdictText(report), 0, y);
    pen.fillText(verdictText(report), 0, y);
  });
}

/** @param {Pen} pen @param {Snapshot} view @param {(shooter: number) => boolean} isWanted */
function drawReports(pen, { time, you, reports }, isWanted) {
  for (const report of reports.filter(({ shooter }) => isWanted(shooter))) {
    const age = Math.max(time - report.tick, 0) / REPORT_TICKS;
    if (age < 1) {
      drawReport(pen, you, report, age);
    }
  }
}

/** @param {Pen} pen @param {Snapshot} view */
function drawThings(pen, { time, you, pickup, grenades, enemies }) {
  if (pickup) {
    at(pen, pickup, { fillStyle: "#4ade80", globalAlpha: 0.25 + 0.1 * Math.sin(time / 5) }, () => {
      pen.fill(pathOf(PICKUP));
      pen.globalAlpha = 1;
      pen.fillRect(-9, -3, 18, 6);
      pen.fillRect(-3, -9, 6, 18);
    });
  }
  const glow = { fillStyle: "#fde68a", shadowColor: "#f97316", shadowBlur: 12 };
  grenades.forEach((grenade) => at(pen, grenade, glow, () => pen.fill(pathOf(GRENADE))));
  enemies.forEach((enemy) => drawPlayer(pen, you, enemy));
}

/** @param {Pen} pen @param {Point} blast @param {number} age 0 to 1 */
function drawBlast(pen, blast, age) {
  const fire = pen.createRadialGradient(0, 0, 0, 0, 0, BLAST_RADIUS * (0.6 + 0.4 * age));
  ["#fffbeb", "#fb923cc0", "#ef444400"].forEach((colour, i) => fire.addColorStop(i / 2, colour));
  at(pen, blast, { fillStyle: fire, globalAlpha: 1 - age }, () =>
    pen.fill(pathOf([{ circle: { radius: BLAST_RADIUS } }])),
  );
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Snapshot} view
 * @param {ArrayLike<number>} sight the outline of what is not in fog
 */
export function draw(canvas, view, sight) {
  const { time, you, me } = view;
  const scale = (canvas.clientWidth * devicePixelRatio) / WIDTH;
  Object.assign(canvas, { width: WIDTH * scale, height: HEIGHT * scale });
  const pen = /** @type {Pen} */ (canvas.getContext("2d"));
  pen.scale(scale, scale);
  Object.assign(pen, { font: "12px system-ui", textAlign: "center", fillStyle: FOG });
  pen.fillRect(0, 0, WIDTH, HEIGHT);

  if (me) {
    // The server also lists those who are about to come into sight. The fog hides them until then.
    pen.save();
    pen.clip(new Path2D(`M${Array.from(sight)}Z`));
    drawFloor(pen, me);
    drawThings(pen, view);
    drawReports(pen, view, (shooter) => shooter !== you);
    pen.restore();
  }
  const stone = pen.createRadialGradient(-30, -40, 10, 0, 0, 140);
  stone.addColorStop(0, "#a39383");
  stone.addColorStop(1, "#574c45");
  for (const { pose, path, isRock } of walls) {
    at(pen, pose, { fillStyle: isRock ? stone : "#4a5c7f" }, () => pen.fill(path));
  }
  for (const blast of view.blasts.filter(({ tick }) => tick <= time && time < tick + BLAST_TICKS)) {
    drawBlast(pen, blast, (time - blast.tick) / BLAST_TICKS);
  }
  drawReports(pen, view, (shooter) => shooter === you);
  if (me) {
    drawPlayer(pen, you, me);
  }
}
