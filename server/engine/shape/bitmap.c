#include "shape/bitmap.h"

#include <string.h>

bool bitmap_init(Bitmap *bitmap, uint32_t width, uint32_t height, Work *work) {
    uint32_t stride = width / 64 + (width % 64 != 0);
    uint64_t count = (uint64_t)stride * height;
    uint64_t *words = result_alloc(work, count, sizeof *words);
    if (!words) {
        return false;
    }
    *bitmap = (Bitmap){memset(words, 0, (size_t)count * sizeof *words), width, height, stride};
    return true;
}

bool patch_init(Patch *patch, Cells cells, Work *work) {
    *patch = (Patch){.x = cells.x0, .y = cells.y0};
    return bitmap_init(&patch->bits, cells.x1 - cells.x0, cells.y1 - cells.y0, work);
}

bool patch_copy(Patch *target, const Patch *source, Work *work) {
    Cells common = cells_intersection(patch_cells(target), patch_cells(source));
    if (cells_are_none(common)) {
        return true;
    }
    uint32_t first = common.x0 - target->x;
    uint32_t end = common.x1 - target->x;
    int64_t apart = (int64_t)target->x - source->x;
    for (uint32_t y = common.y0; y < common.y1 && work_poll(work, 1 + (end - first) / 256); y++) {
        uint64_t *row = bitmap_row(&target->bits, y - target->y);
        for (uint32_t k = first / 64; k <= (end - 1) / 64; k++) {
            uint64_t word = bitmap_word_at(&source->bits, apart + 64 * (int64_t)k, y - source->y);
            row[k] ^= (row[k] ^ word) & span_bits(k, first, end);
        }
    }
    return work_ok(work);
}
