// Times capsules that walk over floors, ramps and steps: in "rapier", in "collide" with a call for each,
// or "packed" with one for all. For each line of its input it plays that many ticks, and answers with
// their seconds and with how far the walkers have gone in all.
import { createInterface } from "node:readline";

const WALKERS = 20;
const [RADIUS, HALF_SPINE] = [6, 8];
const [PACE, FALL, SNAP, STEP, SLOPE] = [2, 1, 6, 5, 0.8];
const SECTION = 240;
const TICKS_A_WAY = 300;

// Convex outlines, with y upwards: in each section a floor, a hill and a low block.
const ground = Array.from({ length: 2 * WALKERS + 4 }, (_, i) => i * SECTION).flatMap((x) => [
  [x, -20, x + SECTION, -20, x + SECTION, 0, x, 0],
  [x + 40, 0, x + 160, 0, x + 110, 20, x + 90, 20],
  [x + 190, 0, x + 220, 0, x + 220, 4, x + 190, 4],
]);
const starts = Array.from({ length: WALKERS }, (_, i) => 2 * i * SECTION + 10 + i);
const HEIGHT = RADIUS + HALF_SPINE + 0.5;

// Each gives a function that moves every walker, and returns the x of each.
const engines = {
  packed: () => engines.collide(true),

  async collide(packed = false) {
    const { capsule, createSyncWorld, polygon } =
      await import("../../../client-examples/node/dist/index.js");
    const world = await createSyncWorld();
    ground.forEach((flat, i) => {
      const points = [0, 2, 4, 6].map((k) => [flat[k], flat[k + 1]]);
      world.put(1000 + i, { shape: polygon(points), fixed: true });
    });
    const rules = { up: [0, 1], snap: SNAP, stepHeight: STEP, maxSlope: SLOPE, apply: true };
    const shape = capsule([0, -HALF_SPINE], [0, HALF_SPINE], RADIUS);
    const bodies = starts.map((x, i) => world.put(i + 1, { shape, x, y: HEIGHT }));
    return packed
      ? (pace) => world.moves(bodies, [pace, -FALL], rules).x
      : (pace) => bodies.map((body) => world.move(body, [pace, -FALL], rules).position.x);
  },

  // In metres of 16 units, which suit its tolerances. Nothing steps its world, though a game would.
  async rapier() {
    const { default: rapier } = await import("@dimforge/rapier2d-simd-compat");
    await rapier.init();
    const metres = (units) => units / 16;
    const world = new rapier.World({ x: 0, y: 0 });
    for (const flat of ground) {
      world.createCollider(rapier.ColliderDesc.convexHull(new Float32Array(flat.map(metres))));
    }
    const controller = world.createCharacterController(0.03); // with less, it climbs no step
    controller.enableAutostep(metres(STEP), metres(1), false);
    controller.enableSnapToGround(metres(SNAP));
    controller.setMaxSlopeClimbAngle(SLOPE);
    const walkers = starts.map((x) => {
      const at = { x: metres(x), y: metres(HEIGHT) };
      const shape = rapier.ColliderDesc.capsule(metres(HALF_SPINE), metres(RADIUS));
      const collider = world.createCollider(shape.setTranslation(at.x, at.y));
      return (pace) => {
        controller.computeColliderMovement(collider, { x: metres(pace), y: metres(-FALL) });
        const moved = controller.computedMovement();
        at.x += moved.x;
        at.y += moved.y;
        collider.setTranslation(at);
        return at.x / metres(1);
      };
    });
    world.step();
    return (pace) => walkers.map((move) => move(pace));
  },
};

const moveAll = await engines[process.argv[2]]();
const places = [...starts];
let played = 0;
let gone = 0;
for await (const line of createInterface(process.stdin)) {
  const start = performance.now();
  for (let ticks = Number(line); ticks > 0; ticks--) {
    const pace = played++ % (2 * TICKS_A_WAY) < TICKS_A_WAY ? PACE : -PACE;
    moveAll(pace).forEach((x, i) => {
      gone += Math.abs(x - places[i]);
      places[i] = x;
    });
  }
  console.log((performance.now() - start) / 1000, Math.round(gone));
}
