// The files are put together here from the PNG specification, with zlib and without libpng.
#include "image/png_mask.h"

#include <string.h>
#include <zlib.h>

#include "support/random.h"
#include "support/test.h"

enum {
    GREY = 0,
    RGB = 2,
    PALETTE = 3,
    GREY_ALPHA = 4,
    RGBA = 6,
    SIDE = 70
};

static const int CHANNELS[] = {[GREY] = 1, [RGB] = 3, [PALETTE] = 1, [GREY_ALPHA] = 2, [RGBA] = 4};

typedef struct Image {
    uint32_t width, height;
    int type, depth;
    bool interlaced, keyed;
    uint16_t samples[SIDE][SIDE][4]; // with `keyed`, the first pixel's colour is transparent
    uint8_t palette[256][3];
    uint8_t palette_alpha[256];
} Image;

static Work work;
static Buffer file;
static Image image;

static void clean_up(void) {
    work_fini(&work);
    buffer_fini(&file);
    work = (Work){0};
}

static void put(const void *data, size_t size) {
    ck_assert(buffer_append(&file, data, size, &work.error));
}

static void put_number(uint32_t n) {
    put((uint8_t[]){n >> 24, n >> 16, n >> 8, n}, 4);
}

static void put_chunk(const char *name, const void *data, size_t size) {
    put_number(size);
    put(name, 4);
    put(data, size);
    put_number(crc32(0, file.data + file.size - size - 4, size + 4));
}

static void put_header(void) {
    uint32_t w = image.width, h = image.height;
    file.size = 0;
    put("\x89PNG\r\n\x1a\n", 8);
    put_chunk("IHDR",
              (uint8_t[]){w >> 24, w >> 16, w >> 8, w, h >> 24, h >> 16, h >> 8, h, image.depth,
                          image.type, 0, 0, image.interlaced},
              13);
}

static void put_colours(void) {
    const uint16_t *key = image.samples[0][0];
    if (image.type == PALETTE) {
        put_chunk("PLTE", image.palette, (size_t)3 << image.depth);
    }
    if (image.keyed && image.type == PALETTE) {
        put_chunk("tRNS", image.palette_alpha, (size_t)1 << image.depth);
    } else if (image.keyed) {
        uint8_t bytes[] = {key[0] >> 8, key[0], key[1] >> 8, key[1], key[2] >> 8, key[2]};
        put_chunk("tRNS", bytes, (size_t)2 * CHANNELS[image.type]);
    }
}

static void put_pixels(void) {
    static const uint32_t PASSES[][4] = {{0, 0, 1, 1}, {0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8},
                                         {2, 0, 4, 4}, {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}};
    static uint8_t raw[SIDE * SIDE * 9], packed[sizeof raw + 1024];
    memset(raw, 0, sizeof raw);
    size_t bit = 0;
    for (int p = image.interlaced; p < (image.interlaced ? 8 : 1); p++) {
        const uint32_t *pass = PASSES[p];
        for (uint32_t y = pass[1]; y < image.height && pass[0] < image.width; y += pass[3]) {
            bit += 8; // no filter
            for (uint32_t x = pass[0]; x < image.width; x += pass[2]) {
                for (int n = 0; n < CHANNELS[image.type] * image.depth; n++, bit++) {
                    int sample = image.samples[y][x][n / image.depth];
                    int set = sample >> (image.depth - 1 - n % image.depth) & 1;
                    raw[bit / 8] |= set << (7 - bit % 8);
                }
            }
            bit = (bit + 7) / 8 * 8;
        }
    }
    uLongf size = sizeof packed;
    ck_assert_int_eq(compress(packed, &size, raw, bit / 8), Z_OK);
    put_chunk("IDAT", packed, size);
    put_chunk("IEND", "", 0);
}

static void make_file(Random *random, Image kind) {
    image = kind;
    for (int i = 0; i < SIDE * SIDE * 4; i++) {
        // Few values, so that the key recurs, and so does its high byte with another low one.
        static const uint16_t VALUES[] = {0x0000, 0x7fff, 0x8000, 0x8001, 0xffff};
        uint16_t value = image.type == PALETTE ? (uint16_t)random_bits(random)
                                               : VALUES[random_int(random, 0, 4)];
        image.samples[i / 4 / SIDE][i / 4 % SIDE][i % 4] = value >> (16 - image.depth);
    }
    for (int i = 0; i < 256 * 3; i++) {
        image.palette[i / 3][i % 3] = (uint8_t)random_bits(random);
        image.palette_alpha[i / 3] = (uint8_t)random_bits(random);
    }
    put_header();
    put_colours();
    put_pixels();
}

static void make_plain_file(void) {
    make_file(&(Random){1}, (Image){9, 7, GREY, 8, .keyed = true});
}

static uint32_t byte_of(uint16_t sample) {
    return image.depth == 16 ? sample >> 8 : sample * 255 / ((1 << image.depth) - 1);
}

static uint32_t colour_at(uint32_t x, uint32_t y) {
    const uint16_t *s = image.samples[y][x];
    if (image.type == PALETTE) {
        const uint8_t *entry = image.palette[s[0]];
        return entry[0] << 16 | entry[1] << 8 | entry[2];
    }
    return image.type & RGB ? byte_of(s[0]) << 16 | byte_of(s[1]) << 8 | byte_of(s[2])
                            : byte_of(s[0]) * 0x10101;
}

static uint32_t alpha_at(uint32_t x, uint32_t y) {
    const uint16_t *s = image.samples[y][x];
    if (image.type & GREY_ALPHA) {
        return byte_of(s[CHANNELS[image.type] - 1]);
    }
    if (image.keyed && image.type == PALETTE) {
        return image.palette_alpha[s[0]];
    }
    bool is_key = memcmp(s, image.samples[0][0], CHANNELS[image.type] * sizeof *s) == 0;
    return image.keyed && is_key ? 0 : 255;
}

static bool solid_at(const PngRule *rule, uint32_t x, uint32_t y) {
    uint32_t c = colour_at(x, y), alpha = alpha_at(x, y);
    double mean = ((c >> 16) + (c >> 8 & 255) + (c & 255)) / 3.0;
    return rule->solid == SOLID_COLOR_KEY     ? c != rule->value
           : rule->solid == SOLID_DARKER_THAN ? mean < rule->value && alpha > 127
           : rule->solid == SOLID_ALPHA_ABOVE ? alpha > rule->value
                                              : alpha > 127;
}

static void check_mask(PngRule rule) {
    PngMask mask;
    bool read = png_mask_read((Bytes){file.data, file.size}, &rule, &mask, &work);
    ck_assert_msg(read, "%s", work.error.message);
    Crop crop = rule.crop;
    ck_assert_uint_eq(mask.bits.width, crop.width ? crop.width : image.width - crop.x);
    ck_assert_uint_eq(mask.bits.height, crop.height ? crop.height : image.height - crop.y);
    int wrong = 0;
    for (uint32_t j = 0; j < mask.bits.height; j++) {
        for (uint32_t i = 0; i < mask.bits.stride * 64; i++) {
            bool solid = i < mask.bits.width && solid_at(&rule, crop.x + i, crop.y + j);
            wrong += bitmap_get(&mask.bits, i, j) != solid;
        }
    }
    ck_assert_msg(wrong == 0, "type %d, depth %d, rule %d", image.type, image.depth, rule.solid);
    bool transparent = false;
    for (uint32_t n = 0; n < image.width * image.height; n++) {
        transparent |= alpha_at(n % image.width, n / image.width) < 255;
    }
    ck_assert(mask.has_transparency == transparent);
}

static void check_refusal(Bytes data, PngRule rule, ErrorCode code, const char *field,
                          const char *words) {
    PngMask mask;
    ck_assert(!png_mask_read(data, &rule, &mask, &work));
    ck_assert_int_eq(work.error.code, code);
    ck_assert_str_eq(work.error.field, field);
    ck_assert_msg(strstr(work.error.message, words), "%s", work.error.message);
    error_clear(&work.error);
}

TEST(every_kind_of_png_gives_the_cells_that_its_samples_say) {
    static const int KINDS[][2] = {{GREY, 1},        {GREY, 2},    {GREY, 4},    {GREY, 8},
                                   {GREY, 16},       {RGB, 8},     {RGB, 16},    {PALETTE, 1},
                                   {PALETTE, 2},     {PALETTE, 4}, {PALETTE, 8}, {GREY_ALPHA, 8},
                                   {GREY_ALPHA, 16}, {RGBA, 8},    {RGBA, 16}};
    Random random = {7};
    for (size_t n = 0; n < 16 * COUNT_OF(KINDS); n++) {
        const int *kind = KINDS[n / 16];
        int most = n & 4 ? SIDE : 5; // a small image has empty passes
        int w = random_int(&random, 1, most), h = random_int(&random, 1, most);
        make_file(&random, (Image){w, h, kind[0], kind[1], n & 1,
                                   .keyed = n & 2 && !(kind[0] & GREY_ALPHA)});
        Crop crop = {.x = random_int(&random, 0, w - 1), .y = random_int(&random, 0, h - 1)};
        crop.width = random_int(&random, 0, w - (int)crop.x);
        crop.height = random_int(&random, 0, h - (int)crop.y);
        check_mask((PngRule){0});
        check_mask((PngRule){.crop = crop});
        check_mask((PngRule){.solid = SOLID_ALPHA_ABOVE, .value = 0});
        check_mask((PngRule){.solid = SOLID_DARKER_THAN, .value = 128});
        check_mask((PngRule){.solid = SOLID_COLOR_KEY, .value = colour_at(w - 1, 0)});
    }
}

TEST(a_file_cut_short_anywhere_is_refused) {
    make_plain_file();
    for (size_t size = 1; size < file.size; size++) {
        check_refusal((Bytes){file.data, size}, (PngRule){0}, ERROR_INVALID, "data", "cut short");
    }
}

TEST(no_flipped_bit_gives_another_mask) {
    make_plain_file();
    for (size_t bit = 0; bit < 8 * file.size; bit++) {
        file.data[bit / 8] ^= 1 << bit % 8;
        PngMask mask;
        if (png_mask_read((Bytes){file.data, file.size}, &(PngRule){0}, &mask, &work)) {
            check_mask((PngRule){0});
        }
        error_clear(&work.error);
        file.data[bit / 8] ^= 1 << bit % 8;
    }
}

TEST(other_files_are_told_by_name) {
    static const char *const FILES[][2] = {{"\xff\xd8\xff\xe0....JFIF", "this is a JPEG"},
                                           {"RIFF....WEBPVP8", "WebP"},
                                           {"\x89PNG\n\x1a\n....", "as text"},
                                           {"iVBORw0KGgoAAAA", "base64"},
                                           {"hello", "not a PNG"},
                                           {"", "empty"}};
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        Bytes data = {(const uint8_t *)FILES[i][0], strlen(FILES[i][0])};
        check_refusal(data, (PngRule){0}, ERROR_INVALID, "data", FILES[i][1]);
    }
}

TEST(a_bad_rule_is_refused_at_its_field) {
    make_plain_file();
    Bytes data = {file.data, file.size};
    check_refusal(data, (PngRule){.crop.x = 9}, ERROR_INVALID, "crop.x", "9 x 7");
    check_refusal(data, (PngRule){.crop.y = 7}, ERROR_INVALID, "crop.y", "9 x 7");
    check_refusal(data, (PngRule){.crop = {1, 0, UINT32_MAX, 0}}, ERROR_INVALID, "crop.width", "9");
    check_refusal(data, (PngRule){.crop = {0, 1, 0, 7}}, ERROR_INVALID, "crop.height", "7");
    check_refusal(data, (PngRule){.solid = SOLID_COLOR_KEY, .value = 1 << 24}, ERROR_INVALID,
                  "color_key", "at most");
}

TEST(a_huge_image_is_refused_from_its_header) {
    image = (Image){2000000, 2000000, GREY, .depth = 1};
    put_header();
    put_chunk("IDAT", "", 0);
    Bytes data = {file.data, file.size};
    check_refusal(data, (PngRule){.max_cells = {64, "--max-mask-cells"}}, ERROR_LIMIT, "data",
                  "--max-mask-cells");
    PngSize size;
    ck_assert(png_mask_size(data, &size, &work));
    ck_assert_uint_eq(size.height, 2000000);
}

TEST(compressed_text_is_never_inflated) {
    static uint8_t text[4 << 20], chunk[8 << 10] = "k";
    uLongf size = sizeof chunk - 3;
    ck_assert_int_eq(compress(chunk + 3, &size, text, sizeof text), Z_OK);
    make_plain_file();
    put_header();
    put_chunk("zTXt", chunk, size + 3);
    put_colours();
    put_pixels();
    work.scratch.budget = budget_new(NULL, (Limit){256 << 10, "--max-scratch-bytes"}, &work.error);
    check_mask((PngRule){0});
    budget_release(work.scratch.budget);
}

TEST(a_lack_of_memory_is_a_limit) {
    make_plain_file();
    work.scratch.budget = budget_new(NULL, (Limit){100, "--max-scratch-bytes"}, &work.error);
    check_refusal((Bytes){file.data, file.size}, (PngRule){0}, ERROR_LIMIT, "data", "scratch");
    budget_release(work.scratch.budget);
}

static void time_out(Work *polled) {
    error_set(&polled->error, ERROR_TIMEOUT, "too late");
}

TEST(reading_stops_at_the_deadline) {
    make_plain_file();
    work.scheduler = &(Scheduler){.poll = time_out};
    check_refusal((Bytes){file.data, file.size}, (PngRule){0}, ERROR_TIMEOUT, "data", "too late");
}

FIXTURE(NULL, clean_up)
