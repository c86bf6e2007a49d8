// Holds a real world's answers against a model's, which are found by trying everything.
#pragma once

#include "model.h"

// The model's state between two of its frames.
ModelState model_blend(const ModelState *earlier, const ModelState *later, double time);

void judge_bodies(const View *view, const ModelState *state, const WorldModel *model, Work *work);
void judge_searches(const View *view, const ModelState *state, const WorldModel *model,
                    Random *random, Work *work);
void judge_contacts(const View *view, const ModelState *state, const WorldModel *model, Work *work);

// Before the model has taken the step.
void judge_step(const ModelChange *change, const WorldModel *model, Work *work);
