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
