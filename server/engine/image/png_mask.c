// libpng turns every kind of PNG into rows of 8-bit RGBA, and each row becomes bits at once. The
// passes of an interlaced file are read as they are stored, so only one row is ever in memory.
#include "image/png_mask.h"

#include <inttypes.h>
#include <string.h>

#include "image/png_session.h"

#define HALF_OPAQUE 127
#define SIGNATURE_SIZE 8
#define TRANSPARENCY_CHUNK 0x74524e53 // "tRNS"

typedef struct PngReader {
    png_structp png;
    png_infop info;
    Bytes unread;
    const PngRule *rule; // NULL to read the header alone
    Crop crop;           // with its real width and height
    PngMask *mask;
    Work *work;
} PngReader;

// The pixels that one pass holds: (x + i << x_shift, y + j << y_shift).
typedef struct Pass {
    uint32_t x;
    uint32_t y;
    uint32_t x_shift;
    uint32_t y_shift;
    uint32_t columns;
    uint32_t rows;
} Pass;

// What people send by mistake.
static const struct {
    size_t offset;
    const char *magic;
    const char *what;
} IMPOSTORS[] = {
    {0, "\xff\xd8\xff", "a JPEG, not a PNG; convert it"},
    {0, "GIF8", "a GIF, not a PNG; convert it"},
    {8, "WEBP", "a WebP image, not a PNG; convert it"},
    {4, "ftyp", "an AVIF or HEIC image, not a PNG; convert it"},
    {0, "BM", "a BMP, not a PNG; convert it"},
    {0, "II*", "a TIFF, not a PNG; convert it"},
    {0, "8BPS", "a Photoshop file, not a PNG; export it"},
    {4, "\xe0\xa5", "an Aseprite file, not a PNG; export it"},
    {0, "iVBORw0KGg", "a PNG in base64; decode it once more"},
    {0, "data:", "a data URL; send the bytes that it encodes"},
    {0, "version https://git-lfs", "a Git LFS pointer, not the image; run git lfs pull"},
    {1, "PNG", "a PNG that was damaged by being copied as text"},
};

static bool check_signature(Bytes data, Error *error) {
    if (data.size == 0) {
        return error_set(error, ERROR_INVALID, "the PNG is empty");
    }
    if (png_sig_cmp(data.data, 0, MIN(data.size, SIGNATURE_SIZE)) == 0) {
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(IMPOSTORS); i++) {
        size_t length = strlen(IMPOSTORS[i].magic);
        if (data.size >= IMPOSTORS[i].offset + length &&
            memcmp(data.data + IMPOSTORS[i].offset, IMPOSTORS[i].magic, length) == 0) {
            return error_set(error, ERROR_INVALID, "this is %s", IMPOSTORS[i].what);
        }
    }
    return error_set(error, ERROR_INVALID, "this is not a PNG: it lacks the signature");
}

static void on_error(png_structp png, const char *message) {
    Work *work = png_get_error_ptr(png);
    error_set(&work->error, ERROR_INVALID, "the PNG is damaged: %s", message);
    png_longjmp(png, 1);
}

// libpng only warns of a broken tRNS chunk and goes on without it, which would give a wrong mask.
static void on_warning(png_structp png, const char *message) {
    const PngReader *reader = png_get_io_ptr(png);
    if (reader && png_get_io_chunk_type(png) == TRANSPARENCY_CHUNK &&
        !(png_get_color_type(png, reader->info) & PNG_COLOR_MASK_ALPHA)) {
        on_error(png, message);
    }
}

static void on_read(png_structp png, uint8_t *out, size_t size) {
    PngReader *reader = png_get_io_ptr(png);
    if (size > reader->unread.size) {
        on_error(png, "it is cut short");
    }
    // A byte can inflate to a thousand, even after the last row.
    png_session_poll(png, size);
    memcpy(out, reader->unread.data, size);
    reader->unread = (Bytes){reader->unread.data + size, reader->unread.size - size};
}

static bool check_value(const PngRule *rule, Error *error) {
    static const struct {
        const char *field;
        uint32_t most;
    } RANGES[] = {
        [SOLID_OPAQUE] = {"", UINT32_MAX},
        [SOLID_ALPHA_ABOVE] = {"alpha_above", 255},
        [SOLID_COLOR_KEY] = {"color_key", 0xffffff},
        [SOLID_DARKER_THAN] = {"darker_than", 256},
    };
    if (rule->value <= RANGES[rule->solid].most) {
        return true;
    }
    return error_at(error, ERROR_INVALID, RANGES[rule->solid].field,
                    "must be at most %" PRIu32 ", not %" PRIu32, RANGES[rule->solid].most,
                    rule->value);
}

// Along one axis. A length of 0 becomes the rest of the image.
static bool fit_span(uint32_t start, uint32_t *length, uint32_t whole) {
    if (start >= whole || *length > whole - start) {
        return false;
    }
    *length = *length ? *length : whole - start;
    return true;
}

static bool fit_crop(Crop *crop, PngSize size, Error *error) {
    const char *field;
    if (!fit_span(crop->x, &crop->width, size.width)) {
        field = crop->x >= size.width ? "x" : "width";
    } else if (!fit_span(crop->y, &crop->height, size.height)) {
        field = crop->y >= size.height ? "y" : "height";
    } else {
        return true;
    }
    error_set(error, ERROR_INVALID,
              "the crop reaches outside the image, which is %" PRIu32 " x %" PRIu32, size.width,
              size.height);
    return error_within(error, "crop.%s", field);
}

static bool check_size(PngSize size, Limit max_cells, Error *error) {
    if (max_cells.most == 0 || (uint64_t)size.width * size.height <= max_cells.most) {
        return true;
    }
    return error_set(error, ERROR_LIMIT,
                     "the PNG has %" PRIu32 " x %" PRIu32 " pixels, more than %s allows (%" PRIu64
                     ")",
                     size.width, size.height, max_cells.name, max_cells.most);
}

static bool is_solid(const PngRule *rule, const uint8_t rgba[4]) {
    switch (rule->solid) {
    case SOLID_ALPHA_ABOVE:
        return rgba[3] > rule->value;
    case SOLID_COLOR_KEY:
        return (uint32_t)(rgba[0] << 16 | rgba[1] << 8 | rgba[2]) != rule->value;
    case SOLID_DARKER_THAN:
        return (uint32_t)(rgba[0] + rgba[1] + rgba[2]) < 3 * rule->value && rgba[3] > HALF_OPAQUE;
    case SOLID_OPAQUE:
        break;
    }
    return rgba[3] > HALF_OPAQUE;
}

static bool has_transparency(const uint8_t *pixels, size_t count) {
    uint8_t common = UINT8_MAX;
    for (size_t i = 0; i < count; i++) {
        common &= pixels[4 * i + 3];
    }
    return common != UINT8_MAX;
}

static void read_pass(PngReader *reader, Pass pass, uint8_t *pixels) {
    const PngRule rule = *reader->rule;
    const Crop crop = reader->crop;
    Bitmap bits = reader->mask->bits;
    for (uint32_t row = 0; row < pass.rows && pass.columns > 0; row++) {
        png_session_poll(reader->png, 4 + pass.columns / 2);
        png_read_row(reader->png, pixels, NULL);
        if (!reader->mask->has_transparency) {
            reader->mask->has_transparency = has_transparency(pixels, pass.columns);
        }
        // A pixel before the crop wraps round to far beyond it.
        uint32_t j = pass.y + (row << pass.y_shift) - crop.y;
        for (uint32_t column = 0; j < crop.height && column < pass.columns; column++) {
            uint32_t i = pass.x + (column << pass.x_shift) - crop.x;
            if (i < crop.width && is_solid(&rule, pixels + 4 * (size_t)column)) {
                bitmap_set(&bits, i, j);
            }
        }
    }
}

static Pass interlaced_pass(PngSize size, uint32_t number) {
    return (Pass){PNG_PASS_START_COL(number),        PNG_PASS_START_ROW(number),
                  PNG_PASS_COL_SHIFT(number),        PNG_PASS_ROW_SHIFT(number),
                  PNG_PASS_COLS(size.width, number), PNG_PASS_ROWS(size.height, number)};
}

static bool read_pixels(PngReader *reader) {
    png_structp png = reader->png;
    PngSize size = reader->mask->size;
    Work *work = reader->work;
    if (!check_size(size, reader->rule->max_cells, &work->error) ||
        !fit_crop(&reader->crop, size, &work->error) ||
        !bitmap_init(&reader->mask->bits, reader->crop.width, reader->crop.height, work)) {
        return false;
    }
    // libpng expands before it strips, so tRNS is compared at the file's own depth.
    png_set_expand(png);
    png_set_strip_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, UINT16_MAX, PNG_FILLER_AFTER);
    png_read_update_info(png, reader->info);
    uint8_t *pixels = scratch_alloc(work, size.width, 4);
    if (!pixels) {
        return false;
    }
    if (png_get_interlace_type(png, reader->info) == PNG_INTERLACE_NONE) {
        read_pass(reader, (Pass){.columns = size.width, .rows = size.height}, pixels);
    } else {
        for (uint32_t number = 0; number < PNG_INTERLACE_ADAM7_PASSES; number++) {
            read_pass(reader, interlaced_pass(size, number), pixels);
        }
    }
    png_read_end(png, reader->info);
    return true;
}

static bool read_file(PngReader *reader) {
    png_structp png = reader->png;
    if (setjmp(png_jmpbuf(png))) {
        return false;
    }
    png_set_read_fn(png, reader, on_read);
    // The limits are ours. Every chunk that a mask does not need is skipped, never inflated.
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_chunk_malloc_max(png, 0);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    // A skipped chunk with a wrong checksum may have been tRNS.
    png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
    png_read_info(png, reader->info);
    reader->mask->size =
        (PngSize){png_get_image_width(png, reader->info), png_get_image_height(png, reader->info)};
    return !reader->rule || read_pixels(reader);
}

static bool decode(PngReader *reader) {
    Work *work = reader->work;
    ArenaMark mark = arena_mark(&work->scratch);
    if (check_signature(reader->unread, &work->error)) {
        reader->png = png_create_read_struct_2(PNG_LIBPNG_VER_STRING, work, on_error, on_warning,
                                               work, png_session_take, png_session_drop);
        reader->info = png_create_info_struct(reader->png);
    }
    bool read = png_session_started(reader->info, work) && read_file(reader) && work_ok(work);
    arena_rewind(&work->scratch, mark);
    if (!read && work->error.field[0] == '\0') {
        error_within(&work->error, "data");
    }
    return read;
}

bool png_mask_read(Bytes data, const PngRule *rule, PngMask *mask, Work *work) {
    *mask = (PngMask){0};
    PngReader reader = {
        .unread = data, .rule = rule, .crop = rule->crop, .mask = mask, .work = work};
    return check_value(rule, &work->error) && decode(&reader);
}

bool png_mask_size(Bytes data, PngSize *size, Work *work) {
    PngMask mask = {0};
    bool read = decode(&(PngReader){.unread = data, .mask = &mask, .work = work});
    *size = mask.size;
    return read;
}
