// The rules. There is no geometry here: collide says where a move ends, what touches, and who was
// hit, all in one round trip a tick.
import { CollideError } from "collide-client";

import { BALL, LANE, PICKUP, PICKUP_PLACE, PLAYER, SPAWNS, WALLS } from "./level.js";

/** @import { Body, Contact, World } from "collide-client" */
/** @import { Input, Point, Report, Shot, Snapshot } from "./public/messages.js" */

export const TICKS_A_SECOND = 30;

// Times are in ticks, and speeds in pixels a tick.
const LONGEST_REWIND = 30;
const RUN_SPEED = 8;
const BALL_SPEED = 16;
const BALL_LIFE = 75;
const RELOAD = 8;
const PICKUP_DELAY = 240;
const RANGE = 1400;
const FULL_HEALTH = 100;
/** @type {Record<string, number>} */
const DAMAGE = { head: 50, body: 20, ball: 35 };

const ONLY_WALLS = { layers: ["walls"] };

export class Player {
  /** @type {Input} */
  input = { run: { x: 0, y: 0 }, aim: { x: 0, y: 0 } };
  /** @type {Shot | "ball" | undefined} */
  trigger;
  reloadedAt = 0;
  health = FULL_HEALTH;
  score = 0;
  deaths = 0;

  /**
   * @param {string} name
   * @param {Body} body
   */
  constructor(name, body) {
    this.name = name;
    this.body = body;
  }
}

/**
 * The vector of a given length from one point towards another.
 * @param {Point} from
 * @param {Point} to
 * @param {number} length
 */
function towards(from, to, length) {
  const scale = length / (Math.hypot(to.x - from.x, to.y - from.y) || 1);
  return { x: (to.x - from.x) * scale, y: (to.y - from.y) * scale };
}

export class Game {
  /** @type {Map<number, Player>} */
  players = new Map();
  /** @type {Map<number, { body: Body, owner: Player, velocity: Point, endsAt: number }>} */
  #balls = new Map();
  #world;
  #dummy;
  #pickup;
  #pickupReadyAt = 0;
  #time = 0;
  #lastId = 0;
  #spawns = 0;

  /** @param {World} world */
  constructor(world) {
    this.#world = world;
    world.configure({ historyFrames: LONGEST_REWIND });
    world.setLayers({
      only: [
        ["players", "balls"],
        ["players", "pickups"],
      ],
    });
    for (const wall of WALLS) {
      world.put(++this.#lastId, { ...wall, layer: "walls", fixed: true });
    }
    const pickup = { ...PICKUP_PLACE, shape: PICKUP, layer: "pickups", sensor: true, fixed: true };
    this.#pickup = world.put(++this.#lastId, pickup);
    this.#dummy = this.join("dummy", { x: LANE.left, y: LANE.y });
  }

  /**
   * @param {string} name
   * @param {Point} place
   */
  join(name, place = this.#nextSpawn()) {
    const id = ++this.#lastId;
    const fields = { ...place, shape: PLAYER, layer: "players", group: id, label: name };
    const player = new Player(name, this.#world.put(id, fields));
    this.players.set(id, player);
    return player;
  }

  /** @param {Player} player */
  leave(player) {
    this.players.delete(player.body.id);
    this.#world.remove(player.body);
  }

  /** @returns {Promise<Snapshot>} */
  async tick() {
    const time = ++this.#time;
    const players = [...this.players.values()];
    this.#steerDummy();

    // Nothing is awaited until all has been asked, so this is one request.
    const [reports, , , { contacts }] = await Promise.all([
      Promise.all(players.map((player) => this.#pullTrigger(player))),
      Promise.all(players.map((player) => this.#run(player))),
      Promise.all([...this.#balls.keys()].map((id) => this.#fly(id))),
      this.#world.step({ time }),
    ]);
    contacts.forEach((contact) => this.#touch(contact));
    return this.#snapshot(reports.filter((report) => report !== undefined));
  }

  #nextSpawn() {
    return SPAWNS[this.#spawns++ % SPAWNS.length];
  }

  #steerDummy() {
    const { body, input } = this.#dummy;
    if (body.x <= LANE.left || body.x >= LANE.right) {
      input.aim = { x: body.x <= LANE.left ? 2 * LANE.right : -LANE.right, y: LANE.y };
      input.run = towards(body, input.aim, 1);
    }
  }

  /** @param {Player} player */
  #run({ body, input }) {
    const delta = towards({ x: 0, y: 0 }, input.run, RUN_SPEED);
    return this.#world.move(body, delta, { apply: true, filter: ONLY_WALLS });
  }

  /** @param {Player} player */
  async #pullTrigger(player) {
    const { trigger } = player;
    player.trigger = undefined;
    if (!trigger || this.#time < player.reloadedAt) {
      return undefined;
    }
    player.reloadedAt = this.#time + RELOAD;
    return trigger === "ball" ? this.#throwBall(player) : this.#shoot(player, trigger);
  }

  /**
   * The browser says where it aimed, at whom, and which moment it was showing. The shot starts where
   * the server has the shooter, so that cannot be forged.
   * @param {Player} shooter
   * @param {Shot} claim
   * @returns {Promise<Report>}
   */
  async #shoot(shooter, { aim, target, time }) {
    const start = { x: shooter.body.x, y: shooter.body.y };
    const reach = towards(start, aim, RANGE);
    const end = { x: start.x + reach.x, y: start.y + reach.y };
    const victim = target === shooter.body.id ? undefined : this.players.get(target);
    const report = { shooter: shooter.body.id, start, end, tick: this.#time };
    try {
      const [shot, [wall]] = await Promise.all([
        this.#world.checkShot({
          shooter: shooter.body,
          target: victim?.body,
          start,
          end,
          at: time,
          filter: { layers: ["walls", "players"] },
        }),
        this.#world.raycast(start, end, { filter: ONLY_WALLS }),
      ]);
      const struck = this.players.get(shot.hit?.body ?? 0);
      const part = struck && shot.hit?.feature.name;
      if (struck && part) {
        this.#hurt(struck, shooter, DAMAGE[part]);
      }
      return {
        ...report,
        end: (shot.hit ?? wall)?.point ?? end,
        // A shot at nobody hits the first thing in its way; the player would call that a miss.
        verdict: struck ? "HIT" : shot.verdict === "HIT" ? "MISS" : shot.verdict,
        part,
        missedBy: shot.missDistance,
        targetWas: shot.targetPose,
        rewoundMs: time === undefined ? 0 : ((report.tick - 1 - time) * 1000) / TICKS_A_SECOND,
      };
    } catch (error) {
      if (error instanceof CollideError && error.code === "OUT_OF_HISTORY") {
        return { ...report, end: start, verdict: "TOO_OLD", missedBy: 0, rewoundMs: 0 };
      }
      throw error;
    }
  }

  /** @param {Player} owner */
  #throwBall(owner) {
    const { x, y, id: group } = owner.body;
    const id = ++this.#lastId;
    const body = this.#world.put(id, {
      shape: BALL,
      x,
      y,
      layer: "balls",
      group,
      continuous: true,
    });
    const velocity = towards(body, owner.input.aim, BALL_SPEED);
    this.#balls.set(id, { body, owner, velocity, endsAt: this.#time + BALL_LIFE });
    return undefined;
  }

  /** @param {number} id */
  async #fly(id) {
    const ball = this.#balls.get(id);
    if (!ball || this.#time >= ball.endsAt) {
      return this.#removeBall(id);
    }
    const { velocity } = await this.#world.move(ball.body, ball.velocity, {
      mode: "BOUNCE",
      velocity: ball.velocity,
      restitution: 0.9,
      apply: true,
      filter: ONLY_WALLS,
    });
    ball.velocity = velocity;
  }

  /** @param {number} id */
  #removeBall(id) {
    this.#balls.delete(id);
    this.#world.remove(id);
  }

  /** @param {Contact} contact */
  #touch({ a, b }) {
    const player = this.players.get(a) ?? this.players.get(b);
    const ball = this.#balls.get(a) ?? this.#balls.get(b);
    if (player && ball) {
      this.#hurt(player, ball.owner, DAMAGE.ball);
      this.#removeBall(ball.body.id);
    } else if (player && b === this.#pickup.id && this.#time >= this.#pickupReadyAt) {
      player.health = FULL_HEALTH;
      this.#pickupReadyAt = this.#time + PICKUP_DELAY;
    }
  }

  /**
   * @param {Player} victim
   * @param {Player} attacker
   * @param {number} damage
   */
  #hurt(victim, attacker, damage) {
    if (victim === this.#dummy) {
      return;
    }
    victim.health -= damage;
    if (victim.health <= 0) {
      const { x, y } = this.#nextSpawn();
      victim.body.teleport(x, y); // so that no rewound shot finds it on the way there
      victim.health = FULL_HEALTH;
      victim.deaths++;
      attacker.score++;
    }
  }

  /**
   * @param {Report[]} reports
   * @returns {Snapshot}
   */
  #snapshot(reports) {
    return {
      time: this.#time,
      players: [...this.players.values()].map(({ body, name, input, health, score, deaths }) => {
        return { id: body.id, x: body.x, y: body.y, aim: input.aim, name, health, score, deaths };
      }),
      balls: [...this.#balls.values()].map(({ body, owner }) => {
        return { id: body.id, x: body.x, y: body.y, owner: owner.body.id };
      }),
      pickup: this.#time >= this.#pickupReadyAt ? PICKUP_PLACE : undefined,
      reports,
    };
  }
}
