// The rules. There is no geometry here: collide says where a move ends, what touches, who was hit
// and who sees whom, all in one round trip a tick.
import { circle, CollideError } from "collide-client";

import { LANE, MASONRY, PICKUP_PLACE, ROCKS, SPAWNS } from "./level.js";
import { BLAST_RADIUS, GRENADE, PICKUP, putPlayer, resized, run } from "./public/rules.js";
import { SIGHT, tagOf, TICK_MS, WALLS } from "./public/rules.js";
import { LOOK, snapshotFor } from "./secrets.js";

/** @import { Body, Contact, Update, World } from "collide-client" */
/** @import { Input, Point, Report, Snapshot } from "./public/messages.js" */
/** @import { Judgement } from "./secrets.js" */
/** @typedef {{ body: Body, owner: Player, velocity: Point, endsAt: number }} Grenade */

// Times are in ticks, unless named otherwise.
const LONGEST_REWIND = 30;
const LONGEST_CATCH_UP_MS = 500;
const RELOAD = 8;
const RESPAWN_DELAY = 24;
const PICKUP_DELAY = 240;
const FUSE = 30;
const LONGEST_THROW = 420;
/** The share of its speed that a grenade loses in a tick. */
const DRAG = 0.1;
const CRATER = circle(44);
const FULL_HEALTH = 100;
/** @type {Record<string, number>} */
const DAMAGE = { head: 50, body: 20, blast: 80 };

export class Player {
  /** @type {Body | undefined} none while it is dead */
  body;
  /** @type {Input[]} those that have yet to be played */
  inputs = [];
  /** @type {Update | undefined} the last that it was sent */
  update;
  /** @type {Map<number, number>} the bodies that it is told of, and since when */
  known = new Map();
  /** @type {string | undefined} */
  killer;
  answered = 0;
  playedUntilMs = -Infinity;
  facing = 0;
  reloadedAt = 0;
  respawnsAt = 0;
  health = FULL_HEALTH;
  score = 0;

  /**
   * @param {number} id
   * @param {string} name
   * @param {(snapshot: Snapshot) => void} [tell]
   */
  constructor(id, name, tell) {
    this.id = id;
    this.name = name;
    this.tell = tell;
  }

  /**
   * Takes the inputs that there has been time for, so that sending more makes nobody faster.
   * @param {number} nowMs
   */
  *dueInputs(nowMs) {
    this.playedUntilMs = Math.max(this.playedUntilMs, nowMs - LONGEST_CATCH_UP_MS);
    while (this.inputs.length > 0 && this.playedUntilMs < nowMs) {
      const [input] = this.inputs.splice(0, 1);
      this.playedUntilMs += input.ms;
      this.answered = input.number;
      yield input;
    }
  }
}

export class Game {
  /** @type {Map<number, Player>} */
  players = new Map();
  /** @type {Map<number, Grenade>} */
  grenades = new Map();
  time = 0;
  craters = 0;
  pickupReadyAt = 0;
  #world;
  #rocks;
  #dummy;
  #lastId = 0;
  #spawns = 0;

  /** @param {World} world */
  constructor(world) {
    this.#world = world;
    world.configure({ historyFrames: LONGEST_REWIND });
    world.setLayers({
      only: [
        ["players", "grenades"],
        ["players", "pickups"],
      ],
    });
    const walls = [...MASONRY, ...ROCKS].map((wall) =>
      world.put(++this.#lastId, { ...wall, layer: "walls", fixed: true }),
    );
    this.#rocks = walls.slice(MASONRY.length);
    const pickup = { ...PICKUP_PLACE, shape: PICKUP, layer: "pickups", sensor: true, fixed: true };
    this.pickup = world.put(++this.#lastId, pickup);
    this.#dummy = this.join("dummy");
    this.#spawn(this.#dummy, { x: LANE.left, y: LANE.y });
  }

  /**
   * @param {string} name
   * @param {(snapshot: Snapshot) => void} [tell] called after each tick
   */
  join(name, tell) {
    const player = new Player(++this.#lastId, name, tell);
    this.players.set(player.id, player);
    return player;
  }

  /** @param {Player} player */
  leave(player) {
    this.players.delete(player.id);
    this.#world.remove(player.id);
  }

  async tick(nowMs = performance.now()) {
    const world = this.#world;
    const time = ++this.time;
    const players = [...this.players.values()];
    const viewers = players.filter(({ tell }) => tell);
    this.#steerDummy();

    // Nothing is awaited until all has been asked, so this is one request.
    const [shots, blasts, , { contacts }, seen, updates] = await Promise.all([
      Promise.all(players.flatMap((p) => [...p.dueInputs(nowMs)].map((i) => this.#obey(p, i)))),
      Promise.all([...this.grenades.values()].map((grenade) => this.#fly(grenade))),
      Promise.all(players.map((player) => this.#respawn(player))),
      world.step({ time }),
      world.look({ ...LOOK, bodies: viewers.map(({ id }) => id) }),
      Promise.all(viewers.map(({ update }) => world.share({ ...WALLS, after: update }))),
    ]);
    contacts.forEach((contact) => this.#touch(contact));

    const events = { shots: shots.filter((s) => !!s), blasts: blasts.filter((b) => !!b) };
    for (const [eye, viewer] of viewers.entries()) {
      const listed = [...seen.target].filter((_, i) => seen.eye[i] === eye);
      viewer.known = new Map(listed.map((id) => [id, viewer.known.get(id) ?? time]));
      viewer.update = updates[eye];
      viewer.tell?.(snapshotFor(viewer, this, events, updates[eye]));
    }
  }

  #steerDummy() {
    const { x, y } = this.#dummy.body ?? { x: 0, y: 0 };
    const aim = { x: x < (this.#dummy.facing === 0 ? LANE.right : LANE.left) ? 1 : -1, y: 0 };
    // Sliding past a player takes it off its lane, so it leans back.
    const heading = { x: 20 * aim.x, y: LANE.y - y };
    this.#dummy.inputs = [{ number: 0, run: heading, ms: TICK_MS, aim }];
  }

  /**
   * Tries one place a tick, until it finds one where nobody stands.
   * @param {Player} player
   */
  async #respawn(player) {
    if (!player.body && this.time >= player.respawnsAt) {
      const place = SPAWNS[this.#spawns++ % SPAWNS.length];
      const filter = { layers: ["players"] };
      const near = await this.#world.overlap({ ...place, shape: circle(30) }, { filter });
      if (near.length === 0 && this.players.has(player.id)) {
        this.#spawn(player, place);
      }
    }
  }

  /** @param {Player} player @param {Point} place */
  #spawn(player, place) {
    player.body = putPlayer(this.#world, { id: player.id, ...place });
    player.body.set({ label: player.name });
    player.health = FULL_HEALTH;
    player.killer = undefined;
  }

  /** @param {Player} player @param {Input} input */
  async #obey(player, input) {
    if (!player.body) {
      return;
    }
    player.facing = Math.atan2(input.aim.y, input.aim.x);
    const arrival = run(this.#world, player.id, input).then(({ position }) => position);
    if ((input.shot || input.grenade) && this.time >= player.reloadedAt) {
      player.reloadedAt = this.time + RELOAD;
      if (input.shot) {
        return this.#shoot(player, arrival, input.aim, input.shot);
      }
      this.#throw(player, await arrival, input.aim);
    }
    await arrival;
  }

  /**
   * The page says where it aimed, at whom, and which moment it was showing. The shot starts where
   * the server has the shooter, so that cannot be forged.
   * @param {Player} shooter
   * @param {Promise<Point>} arrival
   * @param {Point} aim
   * @param {NonNullable<Input["shot"]>} claim
   * @returns {Promise<Judgement>}
   */
  async #shoot(shooter, arrival, aim, { target, time }) {
    const { id: fromBody } = shooter;
    const victim = target === shooter.id ? undefined : this.players.get(target);
    const path = { start: { x: 0, y: 0 }, end: resized(aim, SIGHT) };
    // Those who have died since are ABSENT, even if they have respawned with the same id.
    const filter = { layers: ["walls", "players"], skipRemoved: true };
    const tag = tagOf({ shooter: shooter.id, tick: this.time });
    const [start, [wall], shot] = await Promise.all([
      arrival,
      this.#world.raycast(path.start, path.end, { fromBody, filter: WALLS }),
      this.#world
        .checkShot({ ...path, fromBody, target: victim?.id, at: time, filter, tag })
        .catch(unlessTooOld),
    ]);
    const struck = this.players.get(shot?.hit?.body ?? 0);
    const part = struck && shot?.hit?.feature.name;
    if (struck && part) {
      this.#hurt(struck, shooter, DAMAGE[part]);
    }
    /** @type {Report} */
    const plain = {
      shooter: shooter.id,
      tick: this.time,
      start,
      end: wall?.point ?? { x: start.x + path.end.x, y: start.y + path.end.y },
      verdict: struck ? "HIT" : shot ? "MISS" : "TOO_OLD",
      rewoundMs: shot && time !== undefined ? (this.time - 1 - time) * TICK_MS : 0,
    };
    const details = shot && {
      end: shot.hit?.point ?? plain.end,
      // A shot at nobody hits the first wall in its way; the player would call that a miss.
      verdict: struck || shot.verdict === "HIT" ? plain.verdict : shot.verdict,
      part,
      missedBy: shot.missDistance,
      targetWas: victim && shot.targetPose,
    };
    const about = [victim, struck].flatMap((player) => player?.id ?? []);
    return { plain, details, about, time: time ?? this.time };
  }

  /** @param {Player} owner @param {Point} from @param {Point} aim */
  #throw(owner, from, aim) {
    const fields = { shape: GRENADE, layer: "grenades", group: owner.id, continuous: true };
    const body = this.#world.put(++this.#lastId, { ...from, ...fields });
    // At this speed it comes to rest about where it was aimed.
    const velocity = resized(aim, DRAG * Math.min(Math.hypot(aim.x, aim.y), LONGEST_THROW));
    this.grenades.set(body.id, { body, owner, velocity, endsAt: this.time + FUSE });
  }

  /** @param {Grenade} grenade */
  async #fly(grenade) {
    if (this.time >= grenade.endsAt) {
      return this.#explode(grenade);
    }
    const { velocity } = await this.#world.move(grenade.body, grenade.velocity, {
      mode: "BOUNCE",
      velocity: grenade.velocity,
      restitution: 0.4,
      apply: true,
      filter: WALLS,
    });
    grenade.velocity = { x: velocity.x * (1 - DRAG), y: velocity.y * (1 - DRAG) };
  }

  /**
   * The blast looks before it carves, so a rock gives cover from the grenade that destroys it.
   * @param {Grenade} grenade
   */
  async #explode({ body, owner }) {
    const { id, x, y } = body;
    const reach = { range: BLAST_RADIUS, targets: { layers: ["players"] }, blockers: WALLS };
    const [seen, ...edits] = await Promise.all([
      this.#world.look({ x: [x], y: [y], ...reach, exposure: true }),
      ...this.#rocks.map((rock) => this.#world.editMask(rock, { shape: CRATER, x, y })),
    ]);
    seen.target.forEach((target, i) => {
      const share = seen.exposure[i] * (1 - seen.distance[i] / BLAST_RADIUS);
      this.#hurt(this.players.get(target), owner, Math.round(DAMAGE.blast * share));
    });
    this.craters += edits.filter(({ cells }) => cells > 0).length;
    this.grenades.delete(id);
    this.#world.remove(id);
    return { id, x, y };
  }

  /** @param {Contact} contact */
  #touch({ a, b }) {
    const player = this.players.get(a) ?? this.players.get(b);
    const grenade = this.grenades.get(a) ?? this.grenades.get(b);
    const isCross = b === this.pickup.id && this.time >= this.pickupReadyAt;
    if (grenade) {
      grenade.endsAt = this.time;
    } else if (isCross && player?.body && player.health < FULL_HEALTH) {
      player.health = FULL_HEALTH;
      this.pickupReadyAt = this.time + PICKUP_DELAY;
    }
  }

  /** @param {Player | undefined} victim @param {Player} attacker @param {number} damage */
  #hurt(victim, attacker, damage) {
    if (!victim?.body || victim === this.#dummy) {
      return;
    }
    victim.health -= damage;
    if (victim.health <= 0) {
      this.#world.remove(victim.id);
      victim.body = undefined;
      victim.killer = victim === attacker ? "your own grenade" : attacker.name;
      victim.respawnsAt = this.time + RESPAWN_DELAY;
      attacker.score += victim === attacker ? -1 : 1;
    }
  }
}

/** @param {unknown} error */
function unlessTooOld(error) {
  if (error instanceof CollideError && error.code === "OUT_OF_HISTORY") {
    return undefined;
  }
  throw error;
}
