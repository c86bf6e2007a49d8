#include "image/png_session.h"
#include "image/raster.h"

// Flat colours compress well without filters, and higher levels take much longer to gain little.
#define COMPRESSION_LEVEL 3

static void on_error(png_structp png, const char *message) {
    Work *work = png_get_error_ptr(png);
    error_set(&work->error, ERROR_LIMIT, "the PNG cannot be written: %s", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, const char *message) {
    (void)png;
    (void)message;
}

static void on_write(png_structp png, uint8_t *data, size_t size) {
    Work *work = png_get_error_ptr(png);
    if (!buffer_append(png_get_io_ptr(png), data, size, &work->error)) {
        png_longjmp(png, 1);
    }
}

static void on_flush(png_structp png) {
    (void)png;
}

static bool write_file(png_structp png, png_infop info, Raster *raster, Buffer *file) {
    if (setjmp(png_jmpbuf(png))) {
        return false;
    }
    const Display *display = raster->display;
    png_set_write_fn(png, file, on_write, on_flush);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_IHDR(png, info, display->width, display->height, 8, PNG_COLOR_TYPE_RGB,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_NONE);
    png_set_compression_level(png, COMPRESSION_LEVEL);
    png_write_info(png, info);
    for (uint32_t y = 0; y < display->height; y++) {
        png_write_row(png, raster_row(raster, y));
        png_session_poll(png, 8 + (size_t)display->width * 2);
    }
    png_write_end(png, NULL);
    return true;
}

bool display_write_png(const Display *display, Buffer *file) {
    Work *work = display->work;
    ArenaMark mark = arena_mark(&work->scratch);
    png_structp png = png_create_write_struct_2(PNG_LIBPNG_VER_STRING, work, on_error, on_warning,
                                                work, png_session_take, png_session_drop);
    png_infop info = png_create_info_struct(png);
    Raster raster;
    bool written = png_session_started(info, work) && raster_init(&raster, display) &&
                   write_file(png, info, &raster, file);
    arena_rewind(&work->scratch, mark);
    return written;
}
