#include "world/rules.h"

#include <string.h>

#include "base/references.h"

static const char DEFAULT_LAYER[] = "default";

Rules *rules_new(double tolerance, Budget *budget, Error *error) {
    Rules *rules = memory_new_zeroed(budget, sizeof *rules, error);
    if (!rules) {
        return NULL;
    }
    atomic_init(&rules->references, 1);
    rules->tolerance = tolerance;
    memset(rules->met, 0xff, sizeof rules->met);
    rules->names[rules->layer_count++] = text_new(DEFAULT_LAYER, budget, error);
    if (!rules->names[0]) {
        rules_release(rules);
        return NULL;
    }
    return rules;
}

Rules *rules_new_draft(const Rules *rules, Budget *budget, Error *error) {
    Rules *draft = memory_new_zeroed(budget, sizeof *draft, error);
    if (!draft) {
        return NULL;
    }
    atomic_init(&draft->references, 1);
    draft->tolerance = rules->tolerance;
    draft->revision = rules->revision + 1;
    draft->exclusive = rules->exclusive;
    memcpy(draft->met, rules->met, sizeof draft->met);
    draft->layer_count = rules->layer_count;
    for (uint32_t layer = 0; layer < rules->layer_count; layer++) {
        draft->names[layer] = text_retain(rules->names[layer]);
    }
    return draft;
}

const Rules *rules_retain(const Rules *rules) {
    references_add(&rules->references);
    return rules;
}

void rules_release(const Rules *rules) {
    if (rules && references_drop(&rules->references)) {
        for (uint32_t layer = 0; layer < rules->layer_count; layer++) {
            text_release(rules->names[layer]);
        }
        memory_free((Rules *)rules);
    }
}

bool rules_find_layer(const Rules *rules, const char *name, uint8_t *layer) {
    if (!name || name[0] == '\0') {
        *layer = 0;
        return true;
    }
    for (uint32_t i = 0; i < rules->layer_count; i++) {
        if (strcmp(rules->names[i], name) == 0) {
            *layer = (uint8_t)i;
            return true;
        }
    }
    return false;
}

bool rules_name_layer(Rules *draft, const char *name, uint8_t *layer, Budget *budget,
                      Error *error) {
    if (rules_find_layer(draft, name, layer)) {
        return true;
    }
    if (draft->layer_count == MAX_LAYERS) {
        return error_set(error, ERROR_LIMIT,
                         "a world has at most %d layers, and \"%s\" would be one more", MAX_LAYERS,
                         name);
    }
    const char *text = text_new(name, budget, error);
    if (!text) {
        return false;
    }
    *layer = (uint8_t)draft->layer_count;
    draft->names[draft->layer_count++] = text;
    return true;
}

static void set_bit(uint64_t *row, uint8_t layer, bool value) {
    *row = (*row & ~(UINT64_C(1) << layer)) | (uint64_t)value << layer;
}

static bool set_pairs(Rules *draft, const LayerPair *pairs, uint32_t count, bool collide,
                      Budget *budget, Work *work) {
    const char *field = collide ? "only" : "never";
    for (uint32_t i = 0; i < count && work_poll(work, MAX_LAYERS); i++) {
        uint8_t a;
        uint8_t b;
        if (!rules_name_layer(draft, pairs[i].a, &a, budget, &work->error)) {
            return error_within(&work->error, "%s[%u].a", field, i);
        }
        if (!rules_name_layer(draft, pairs[i].b, &b, budget, &work->error)) {
            return error_within(&work->error, "%s[%u].b", field, i);
        }
        set_bit(&draft->met[a], b, collide);
        set_bit(&draft->met[b], a, collide);
    }
    return work_ok(work);
}

bool rules_set_matrix(Rules *draft, const LayerSpec *spec, Budget *budget, Work *work) {
    for (uint32_t i = 0; i < spec->name_count && work_poll(work, MAX_LAYERS); i++) {
        uint8_t layer;
        if (!rules_name_layer(draft, spec->names[i], &layer, budget, &work->error)) {
            return error_within(&work->error, "names[%u]", i);
        }
    }
    draft->exclusive = spec->only_count > 0;
    memset(draft->met, draft->exclusive ? 0 : 0xff, sizeof draft->met);
    return set_pairs(draft, spec->only, spec->only_count, true, budget, work) &&
           set_pairs(draft, spec->never, spec->never_count, false, budget, work);
}
