// Who gets memory when there is not enough for all: the table in docs/limits.md. Thread-safe.
//
// Every world, connection and thread has a budget of its own, and the policy only says how much
// each must leave free. What the others leave is what keeps the matches running.
#pragma once

#include "service/state.h"

// Makes the service's budgets.
MUST_USE bool memory_policy_init(Service *service, bool will_record, Error *error);
void memory_policy_fini(Service *service);

// Fails with LIMIT if there is no room for a world that is no match. With `may_evict`, it first
// drops what nobody plays in.
MUST_USE bool memory_policy_admit_world(Service *service, bool may_evict, Error *error);

// Before a writer's command of so many bytes: sets how far its world may grow.
void memory_policy_limit_world(const Service *service, SharedWorld *shared, uint32_t command,
                               size_t bytes);

// After a command for which call_trims_history holds. It has itself dropped `trimmed` frames.
void memory_policy_trim_history(Service *service, SharedWorld *shared, uint32_t trimmed);

// Whether a world may keep its trees of the past once a request has been answered.
bool memory_policy_keeps_trees(const Service *service);

// Drops readers' copies and idle worlds while memory is short.
void memory_policy_tidy(Service *service);
