#include "image/png_session.h"

void *png_session_take(png_structp png, png_alloc_size_t size) {
    return scratch_alloc(png_get_mem_ptr(png), 1, size);
}

void png_session_drop(png_structp png, void *block) {
    (void)png;
    (void)block;
}

void png_session_poll(png_structp png, size_t cost) {
    if (!work_poll(png_get_error_ptr(png), (uint32_t)MIN(cost, UINT32_MAX))) {
        png_longjmp(png, 1);
    }
}

bool png_session_started(png_const_infop info, Work *work) {
    // If memory ran out, that error is already set, and this one is ignored.
    return info || error_set(&work->error, ERROR_UNSUPPORTED, "libpng %s is needed, not %s",
                             PNG_LIBPNG_VER_STRING, png_get_libpng_ver(NULL));
}
