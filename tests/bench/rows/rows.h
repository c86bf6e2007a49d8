// The benchmarks. Each starts what it needs, checks the answers, and adds rows to the report.
#pragma once

#include "bench.h"
#include "peers/peers.h"
#include "product.h"
#include "race.h"
#include "report.h"

// peers.c
void bench_ticks(const char *name, BenchScene scene, double target); // frees the scene
void bench_level(void);
void bench_rays(void);
void bench_sweeps(void);
void bench_break_even(void);

// Adds a row for `ours` beside every peer, and frees it. `unwired` may be NULL, and is freed too.
void race_ticks(const char *name, Engine *ours, Engine *unwired, double target);

// Plays a few ticks in both, and dies unless they find the same pairs in each.
void check_ticks(Engine *engine, Engine *peer);

// As report_race, for two engines, which it frees.
void race_engines(const char *name, const char *measure, Rival over, Rival under, double most);

// local.c
void bench_local(void);

// pairs.c
void bench_sprites(void);
void bench_push(void);

// terrain.c
void bench_terrain(void);

// tiles.c
void bench_tiles(void);

// walker.c
void bench_walker(void);

// content.c
void bench_content(void);

// socket.c
void bench_socket(void);

// scaling.c
void bench_workers(void);
void bench_swarm_1m(void);
void bench_history(void);

// memory.c
void bench_memory(void);

// matches.c
void bench_match(void);
void bench_matches(void);
void bench_whole_match(void);
void bench_fairness(void);

// recording.c
void bench_recording(void);
void bench_recording_search(void);

// sight.c
void bench_sight(void);

// cliffs.c
void bench_cliffs(void);

// clients.c
void bench_clients(void);
