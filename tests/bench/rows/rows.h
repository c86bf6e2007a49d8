// The benchmarks. Each starts what it needs, checks the answers, and adds rows to the report.
#pragma once

#include "bench.h"
#include "peers/peers.h"
#include "product.h"
#include "race.h"
#include "report.h"

// peers.c
void bench_swarm_1k(void);
void bench_swarm_10k(void);
void bench_swarm_100k(void);
void bench_level(void);
void bench_mixed(void);
void bench_crowd(void);
void bench_rays(void);
void bench_sweeps(void);
void bench_break_even(void);

// Plays a few ticks in both, and dies unless they find the same pairs in each.
void check_ticks(Engine *engine, Engine *peer);

// pairs.c
void bench_sprites(void);
void bench_push(void);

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
void bench_fairness(void);

// cliffs.c
void bench_cliffs(void);

// clients.c
void bench_clients(void);
