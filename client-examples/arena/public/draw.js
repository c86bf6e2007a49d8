// Paints a view, from the same parts that collide was given.

/** @import { input } from "collide-client" */
/** @import { Player, Point, Report, Snapshot, Welcome } from "./messages.js" */
/** @typedef {CanvasRenderingContext2D} Pen */

const FLOOR = "#131a27";
const OTHERS = ["#fb923c", "#a78bfa", "#f472b6", "#60a5fa", "#facc15"];
const REPORT_TICKS = 45;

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
  const detail = part ?? (missedBy > 0 ? `by ${Math.ceil(missedBy)} px` : "");
  return `${verdict.replace("_", " ")} ${detail}`.trim();
}

/** @param {readonly input.Part[]} parts */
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
      const { cellWidth: width, cellHeight: height, text } = mask;
      for (const [j, row] of text.rows.entries()) {
        for (const { index: i } of row.matchAll(/#/g)) {
          path.rect(i * width, j * height, width - 0.6, height - 0.6);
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

/** @param {Pen} pen @param {Welcome["level"]} level */
function drawLevel(pen, { width, height, walls }) {
  pen.fillStyle = FLOOR;
  pen.fillRect(0, 0, width, height);
  pen.fillStyle = "#182133";
  for (let along = 0; along < width; along += 40) {
    pen.fillRect(along, 0, 1, height);
    pen.fillRect(0, along, width, 1);
  }
  for (const wall of walls) {
    const path = pathOf(wall.shape);
    at(pen, { ...wall, y: wall.y + 5 }, { fillStyle: "#0b0f17" }, () => pen.fill(path));
    at(pen, wall, { fillStyle: wall.shape[0].mask ? "#7c6f64" : "#3b4a66" }, () => pen.fill(path));
  }
}

/** @param {Pen} pen @param {Welcome} welcome @param {Player} player */
function drawPlayer(pen, { you, shapes }, player) {
  const [head, body] = shapes.player;
  const angle = Math.atan2(player.aim.y - player.y, player.aim.x - player.x);
  const ahead = (/** @type {number} */ far) => ({
    x: far * Math.cos(angle),
    y: far * Math.sin(angle),
  });
  at(pen, player, { fillStyle: colourOf(player.id, you), lineCap: "round" }, () => {
    pen.fill(pathOf([body]));
    pen.fillText(player.id === you ? "you" : player.name, 0, -37);
    pen.fillRect(-14, -32, (28 * player.health) / 100, 3);
    pen.fillStyle = "#f1f5f9";
    pen.fill(pathOf([head]));
    pen.fillStyle = FLOOR;
    [-4.5, 2].forEach((eye) => pen.fillRect(eye + ahead(3).x, -17 + ahead(2).y, 2.5, 4));
    Object.assign(pen, { strokeStyle: "#94a3b8", lineWidth: 5 });
    line(pen, ahead(5), ahead(22));
  });
}

/** @param {Pen} pen @param {Welcome} welcome @param {Report} report @param {number} age 0 to 1 */
function drawReport(pen, { you, level, shapes }, report, age) {
  const { start, end, targetWas } = report;
  const colour = VERDICT_COLOURS[report.verdict];
  const strength = report.shooter === you ? 1 : 0.5;
  const style = { strokeStyle: colour, fillStyle: colour, globalAlpha: strength * (1 - age ** 3) };
  at(pen, { x: 0, y: 0 }, { ...style, lineWidth: 2.5 - 2 * age }, () => line(pen, start, end));
  at(pen, end, style, () => pen.fill(pathOf([{ circle: { radius: 4 } }])));
  at(pen, targetWas ?? end, { ...style, lineWidth: 1.5, font: "bold 14px system-ui" }, () => {
    if (targetWas) {
      pen.setLineDash([4, 3]);
      pen.stroke(pathOf(shapes.player));
      pen.setLineDash([]);
    }
    const y = (targetWas ?? end).y < level.height - 60 ? 42 : -52;
    Object.assign(pen, { strokeStyle: FLOOR, lineWidth: 6, lineJoin: "round" });
    pen.strokeText(verdictText(report), 0, y);
    pen.fillText(verdictText(report), 0, y);
  });
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Welcome} welcome
 * @param {Snapshot} view
 * @param {Report[]} reports
 * @param {Point} aim the player's own, which need not wait for the server
 */
export function draw(canvas, welcome, view, reports, aim) {
  const { you, level, shapes } = welcome;
  const scale = (canvas.clientWidth * devicePixelRatio) / level.width;
  Object.assign(canvas, { width: level.width * scale, height: level.height * scale });
  const pen = /** @type {Pen} */ (canvas.getContext("2d"));
  pen.scale(scale, scale);
  Object.assign(pen, { font: "12px system-ui", textAlign: "center" });

  drawLevel(pen, level);
  if (view.pickup) {
    const glow = 0.25 + 0.1 * Math.sin(view.time / 5);
    at(pen, view.pickup, { fillStyle: "#4ade80", globalAlpha: glow }, () => {
      pen.fill(pathOf(shapes.pickup));
      pen.globalAlpha = 1;
      pen.fillRect(-9, -3, 18, 6);
      pen.fillRect(-3, -9, 6, 18);
    });
  }
  for (const ball of view.balls) {
    const colour = colourOf(ball.owner, you);
    const style = { fillStyle: colour, shadowColor: colour, shadowBlur: 12 };
    at(pen, ball, style, () => pen.fill(pathOf(shapes.ball)));
  }
  for (const report of reports) {
    const age = Math.max(view.time - report.tick, 0) / REPORT_TICKS;
    if (age < 1) {
      drawReport(pen, welcome, report, age);
    }
  }
  for (const player of view.players) {
    drawPlayer(pen, welcome, player.id === you ? { ...player, aim } : player);
  }
}
