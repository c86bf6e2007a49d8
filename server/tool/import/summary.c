#include "import/summary.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

// Past these, the rest are counted together. Nobody would read more.
#define MAX_TALLIED_LAYERS 200
#define MAX_TALLIED_CLASSES 64
#define MAX_SHOWN_CLASSES 6
#define MAX_NAME_COLUMN 24

LayerTally *summary_layer(Importer *importer, const char *name, LayerContent content) {
    for (uint32_t i = 0; i < importer->tallies.count; i++) {
        LayerTally *layer = importer->tallies.items[i];
        if (layer->content == content && strcmp(layer->name, name) == 0) {
            return layer;
        }
    }
    if (importer->tallies.count >= MAX_TALLIED_LAYERS && name[0] != '\0') {
        return summary_layer(importer, "", content);
    }
    LayerTally *layer = importer_alloc(importer, 1, sizeof *layer);
    if (!layer || !LIST_ADD(&importer->tallies, importer->work, layer)) {
        return NULL;
    }
    *layer = (LayerTally){.name = name, .content = content};
    return layer;
}

ClassTally *summary_class(Importer *importer, LayerTally *layer, const char *name) {
    for (uint32_t i = 0; i < layer->classes.count; i++) {
        if (strcmp(layer->classes.items[i]->name, name) == 0) {
            return layer->classes.items[i];
        }
    }
    if (layer->classes.count >= MAX_TALLIED_CLASSES && name[0] != '\0') {
        return summary_class(importer, layer, "");
    }
    ClassTally *tally = importer_alloc(importer, 1, sizeof *tally);
    if (!tally || !LIST_ADD(&layer->classes, importer->work, tally)) {
        return NULL;
    }
    *tally = (ClassTally){.name = name, .cell_code = layer->classes.count << FLAG_SETS};
    return tally;
}

bool summary_count(Importer *importer, LayerTally *layer, const char *name, Fate fate) {
    ClassTally *tally = summary_class(importer, layer, name);
    if (tally) {
        tally->counts[fate]++;
    }
    return tally != NULL;
}

const ClassTally *summary_class_at(const LayerTally *layer, Vec2 point) {
    for (uint32_t i = 0; i < layer->grids.count; i++) {
        TalliedGrid grid = layer->grids.items[i];
        Vec2 cell = affine_undo(grid.placement, point);
        for (uint32_t k = 0; k < grid.chunks.count; k++) {
            const TileChunk *chunk = &grid.chunks.items[k];
            Vec2 at = vec_sub(cell, (Vec2){(double)chunk->x, (double)chunk->y});
            bool is_within = at.x >= 0 && at.x < chunk->width && at.y >= 0 && at.y < chunk->height;
            uint32_t code = is_within ? chunk->gids[(size_t)at.y * chunk->width + (size_t)at.x] : 0;
            if (code != 0 && code % (1u << FLAG_SETS) == 0) {
                return layer->classes.items[(code >> FLAG_SETS) - 1];
            }
        }
    }
    return NULL;
}

bool summary_fills(const LayerTally *layer, uint64_t cells) {
    double room = 0;
    for (uint32_t i = 0; i < layer->grids.count; i++) {
        Chunks chunks = layer->grids.items[i].chunks;
        for (uint32_t k = 0; k < chunks.count; k++) {
            room += (double)chunks.items[k].width * chunks.items[k].height;
        }
    }
    return (double)cells >= NEARLY_ALL * room;
}

Fate summary_fate(Properties properties, unsigned flag_sets) {
    static const Fate BY_FLAGS[FLAG_SETS] = {
        [0] = FATE_SOLID,
        [FLAG_ONE_WAY] = FATE_ONE_WAY,
        [FLAG_SENSOR] = FATE_SENSOR,
        [FLAG_SENSOR | FLAG_ONE_WAY] = FATE_ONE_WAY_SENSOR,
    };
    Fate fate = properties_leave_out(properties) ? FATE_SKIPPED : FATE_UNCHOSEN;
    for (unsigned flags = 0; flags < FLAG_SETS; flags++) {
        Fate made = BY_FLAGS[flags & ~(unsigned)FLAG_FIXED];
        fate = flag_sets >> flags & 1 ? MIN(fate, made) : fate;
    }
    return fate;
}

uint64_t summary_total(const LayerTally *layer, Fate fate) {
    uint64_t total = 0;
    for (uint32_t i = 0; i < layer->classes.count; i++) {
        total += layer->classes.items[i]->counts[fate];
    }
    return total;
}

void summary_add_line(Importer *importer, const char *line) {
    (void)(line && LIST_ADD(&importer->summary, importer->work, line));
}

// For example " (coin, key)".
static const char *list_classes(Importer *importer, const LayerTally *layer, Fate fate) {
    const char *list = "";
    for (uint32_t i = 0, shown = 0; list && i < layer->classes.count; i++) {
        const ClassTally *tally = layer->classes.items[i];
        if (tally->counts[fate] > 0 && tally->name[0] != '\0' && shown++ <= MAX_SHOWN_CLASSES) {
            list = importer_print(importer, "%s%s%.40s", list, shown > 1 ? ", " : "",
                                  shown > MAX_SHOWN_CLASSES ? "..." : tally->name);
        }
    }
    return list && list[0] != '\0' ? importer_print(importer, " (%s)", list) : list;
}

// For example "solid: 12 tiles; one-way: 3 tiles (plank)".
static const char *describe(Importer *importer, const LayerTally *layer) {
    static const char *const UNITS[][2] = {
        {"tile", "tiles"}, {"cell", "cells"}, {"object", "objects"}, {"entity", "entities"}};
    static const char *const OUTCOMES[FATES] = {"solid",          "one-way",   "sensor",
                                                "one-way sensor", "not solid", "skipped"};
    if (layer->content == CONTENT_PICTURE) {
        return "only drawn";
    }
    const char *text = "";
    for (Fate fate = 0; text && fate < FATES; fate++) {
        uint64_t count = summary_total(layer, fate);
        const char *classes = count > 0 ? list_classes(importer, layer, fate) : NULL;
        if (classes) {
            text =
                importer_print(importer, "%s%s%s: %" PRIu64 " %s%s", text, text[0] ? "; " : "",
                               OUTCOMES[fate], count, UNITS[layer->content][count != 1], classes);
        }
    }
    return text && text[0] != '\0' ? text : "empty";
}

// In characters, not bytes.
static int width_of(const char *text) {
    int width = 0;
    for (; *text != '\0' && width < MAX_NAME_COLUMN; text++) {
        width += (*text & 0xc0) != 0x80;
    }
    return width;
}

void summary_write(Importer *importer) {
    int column = 0;
    for (uint32_t i = 0; i < importer->tallies.count; i++) {
        column = MAX(column, width_of(importer->tallies.items[i]->name));
    }
    summary_add_line(importer, importer_print(importer, "The layers of %s:", importer->path));
    for (uint32_t i = 0; i < importer->tallies.count; i++) {
        const LayerTally *layer = importer->tallies.items[i];
        summary_add_line(importer, importer_print(importer, "  %.100s%*s  %s", layer->name,
                                                  column - width_of(layer->name), "",
                                                  describe(importer, layer)));
    }
    if (importer->project_path) {
        summary_add_line(importer, importer_print(importer, "Classes have the defaults of %s.",
                                                  importer->project_path));
    }
}
