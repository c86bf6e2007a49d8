// What each player is told. A page can be altered to show all that it gets, so nothing that has a
// place goes to it unless `Look` has listed that for its player. Only walls and scores are public.
import { RUN_SPEED, SIGHT, TICK_MS, WALLS } from "./public/rules.js";

/** @import { Update } from "collide-client" */
/** @import { Game, Player } from "./game.js" */
/** @import { Figure, Point, Report, Snapshot } from "./public/messages.js" */

/**
 * @typedef {object} Judgement a shot's report, in two parts
 * @property {Report} plain says only where the shooter is
 * @property {Partial<Report>} [details] say where others were
 * @property {number[]} about who those are
 * @property {number} time and when that was
 */

// A page shows its player a round trip ahead, and the others up to three ticks behind. With more lag
// than this, an enemy may appear a little after it has come round a corner.
const ROUND_TRIP_MS = 150;

export const LOOK = {
  range: SIGHT,
  margin: RUN_SPEED * (ROUND_TRIP_MS + 3 * TICK_MS),
  targets: { layers: ["players", "grenades", "pickups"], sensors: true },
  blockers: WALLS,
};

/** @param {Player} player @returns {Figure[]} none for the dead */
function figureOf({ id, name, body, facing, health }) {
  return body ? [{ id, name, x: body.x, y: body.y, facing, health }] : [];
}

/**
 * @param {Player} viewer
 * @param {Game} game
 * @param {{ shots: Judgement[], blasts: (Point & { id: number })[] }} events
 * @param {Update} update
 * @returns {Snapshot}
 */
export function snapshotFor(viewer, game, { shots, blasts }, update) {
  const { time, pickup, craters } = game;
  const knew = (/** @type {number} */ id, when = time) =>
    id === viewer.id || (viewer.known.get(id) ?? Infinity) <= when;
  const players = [...game.players.values()];
  const grenades = [...game.grenades.values()].map(({ body: { id, x, y } }) => ({ id, x, y }));
  return {
    time,
    you: viewer.id,
    answered: viewer.answered,
    me: figureOf(viewer)[0],
    killer: viewer.killer,
    enemies: players.filter((player) => player !== viewer && knew(player.id)).flatMap(figureOf),
    grenades: grenades.filter(({ id }) => knew(id)),
    blasts: blasts.filter(({ id }) => knew(id)).map(({ x, y }) => ({ x, y, tick: time })),
    // That it has gone would say that somebody stands there.
    pickup:
      knew(pickup.id) && time >= game.pickupReadyAt ? { x: pickup.x, y: pickup.y } : undefined,
    // Or else a shot that named a hidden target would find it.
    reports: shots
      .filter(({ plain }) => knew(plain.shooter))
      .map(({ plain, details, about, time: then }) =>
        about.every((id) => knew(id, then)) ? { ...plain, ...details } : plain,
      ),
    scores: players.map(({ id, name, score }) => ({ id, name, score })),
    walls: Buffer.from(update.bytes).toString("base64"),
    craters,
  };
}
