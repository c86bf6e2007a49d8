// What a mirror makes of the fate of each command of a batch.
#pragma once

#include "batch.h"

// Tells the mirror how a command ended. `result` is NULL if it failed or was never answered.
void outcome_conclude(const SyncBatch *batch, size_t index, const CollideResult *result,
                      Mirror *mirror);

// For a command that may have run unanswered. Has the next upload undo its moves or its edit.
void outcome_undo(const SyncBatch *batch, size_t index, Mirror *mirror);

// The command's entry number `index`, if the command puts it and a refusal would take anything
// back.
TableEntry *outcome_stake(const SyncBatch *batch, const BatchCommand *command, size_t index,
                          const Mirror *mirror);
size_t outcome_count_stakes(const SyncBatch *batch, size_t index, const Mirror *mirror);

// For an upload that failed, before outcome_conclude. If sending it again would only repeat the
// error, takes back what is at fault. Returns the id of that, or 0.
uint32_t outcome_refuse(SyncBatch *batch, size_t index, const Collide__V1__Error *error,
                        Mirror *mirror);
