// The page's own copy of a world's shapes and bodies, which the commands of a scene keep up to date.

import { include } from "./box.js";
import { Figure, figureOf } from "./figure.js";
import { Placed } from "./snapshot.js";

/** @import {Body, Command, EditMask, SetPoses, Shape} from "./schema.js" */

// For a shape that the server could not send.
const UNKNOWN = new Figure([]);
include(UNKNOWN.box, 0, 0);

export class Replica {
  /** A body that changes gets a new entry. @type {Map<number, Placed>} */
  bodies = new Map();
  /** @type {Map<number, Figure>} */
  #shapes = new Map();

  /** Starts anew, but reuses the figures that are the same. @param {Shape[]} shapes @param {Body[]} bodies */
  replace(shapes, bodies) {
    const earlier = this.bodies;
    this.#shapes = new Map(
      shapes.map(({ id, parts }) => [id, figureOf(parts, this.#shapes.get(id))]),
    );
    this.bodies = new Map(bodies.map((body) => [body.id, this.#place(body, earlier.get(body.id))]));
  }

  /** @param {Command[]} commands a Save's difference from one frame to another */
  apply(commands) {
    /** A mask is copied once for all of its edits. @type {Map<number, EditMask[]>} */
    const edits = new Map();
    for (const command of commands) {
      const { put_shapes, remove_shapes, put_bodies, remove_bodies, set_poses, edit_mask } =
        command;
      if (put_shapes) {
        this.#putShapes(put_shapes.shapes);
      } else if (set_poses) {
        this.#setPoses(set_poses);
      } else if (edit_mask) {
        const others = edits.get(edit_mask.body) ?? [];
        others.push(edit_mask);
        edits.set(edit_mask.body, others);
      }
      remove_shapes?.ids.forEach((id) => this.#shapes.delete(id));
      remove_bodies?.ids.forEach((id) => this.bodies.delete(id));
      put_bodies?.bodies.forEach((body) =>
        this.bodies.set(body.id, this.#place(body, this.bodies.get(body.id))),
      );
    }
    for (const [id, ofBody] of edits) {
      const { body, figure } = this.#find(id);
      const edited = figure === UNKNOWN ? figure : figure.edited(ofBody);
      this.bodies.set(id, new Placed({ ...body, shape: 0 }, edited));
    }
  }

  /** @param {number} id */
  #find(id) {
    return /** @type {Placed} */ (this.bodies.get(id));
  }

  /** @param {Body} body @param {Placed} [earlier] the same body before */
  #place(body, earlier) {
    if (body.keep_shape && earlier) {
      return new Placed({ ...body, shape: earlier.body.shape }, earlier.figure);
    }
    const figure = body.shape
      ? (this.#shapes.get(body.shape) ?? UNKNOWN)
      : figureOf(body.parts, earlier?.figure);
    // The figure has the parts now, and these would keep a whole response alive.
    body.parts = [];
    return new Placed(body, figure);
  }

  /** @param {Shape[]} shapes */
  #putShapes(shapes) {
    shapes.forEach(({ id, parts }) => this.#shapes.set(id, new Figure(parts)));
    for (const { body, figure } of this.bodies.values()) {
      const now = this.#shapes.get(body.shape) ?? figure;
      if (now !== figure) {
        this.bodies.set(body.id, new Placed(body, now));
      }
    }
  }

  /** @param {SetPoses} poses */
  #setPoses({ ids, x, y, angle, flip_x }) {
    ids.forEach((id, n) => {
      const { body, figure } = this.#find(id);
      const pose = {
        ...body.pose,
        x: x[n],
        y: y[n],
        angle: angle[n] ?? body.pose.angle,
        flip_x: flip_x[n] ?? body.pose.flip_x,
      };
      this.bodies.set(id, new Placed({ ...body, pose }, figure));
    });
  }
}
