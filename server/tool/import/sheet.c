#include "import/sheet.h"

#include <stdio.h>
#include <string.h>

#include "import/disk.h"
#include "import/document.h"
#include "import/frame_numbers.h"
#include "import/image.h"
#include "import/mesh.h"
#include "import/slices.h"

typedef struct SpriteSheet {
    SceneBuilder *builder;
    Importer *importer;
    const DocNode *node;
    bool may_be_padded;
    uint64_t mesh_steps_left;
    Slices slices;
    const DocNode *texture; // has the present image's name and size
    Bitmap pixels;          // read when a frame first needs them
} SpriteSheet;

// The sheet's own path with another extension.
static const char *path_with(SpriteSheet *sheet, const char *extension) {
    const char *file = sheet->node->file;
    const char *dot = strrchr(path_name(file), '.');
    size_t stem = dot ? (size_t)(dot - file) : strlen(file);
    size_t size = stem + strlen(extension) + 1;
    char *path = importer_alloc(sheet->importer, size, 1);
    if (path) {
        (void)snprintf(path, size, "%.*s%s", (int)stem, file, extension);
    }
    return path;
}

// Aseprite often writes a path on the artist's machine, so the bare name is tried too.
static const char *find_image(SpriteSheet *sheet) {
    Importer *importer = sheet->importer;
    const char *file = sheet->node->file;
    const char *given = node_text(importer, sheet->texture, "image", "");
    const char *first = given[0] ? path_beside(importer, file, given) : path_with(sheet, ".png");
    const char *second =
        given[0] ? path_beside(importer, file, path_name(given)) : path_with(sheet, ".PNG");
    return first && second && !disk_has(first) && disk_has(second) ? second : first;
}

static bool read_pixels(SpriteSheet *sheet) {
    Importer *importer = sheet->importer;
    const char *path = find_image(sheet);
    Bytes content;
    if (!path ||
        !file_read(importer, node_child(sheet->texture, "image"), "image", path, &content) ||
        !image_read(importer, path, content, &sheet->pixels)) {
        return false;
    }
    const DocNode *size = node_child(sheet->texture, "size");
    if (node_number(importer, size, "w", sheet->pixels.width) != sheet->pixels.width ||
        node_number(importer, size, "h", sheet->pixels.height) != sheet->pixels.height) {
        importer_warn(importer, size, "%s is %u x %u; it may not belong to this sheet", path,
                      sheet->pixels.width, sheet->pixels.height);
    }
    return true;
}

// Aseprite's Inner Padding is within `frame`, which is so much larger than the sprite all round.
static uint32_t padding_of(const SpriteSheet *sheet, const DocNode *frame, Vec2 size) {
    const DocNode *sprite = sheet->may_be_padded ? node_child(frame, "spriteSourceSize") : NULL;
    double across = size.x - node_number(sheet->importer, sprite, "w", size.x);
    double down = size.y - node_number(sheet->importer, sprite, "h", size.y);
    bool is_padded =
        across == down && across > 0 && across < MIN(size.x, size.y) && fmod(across, 2) == 0;
    return is_padded ? (uint32_t)(across / 2) : 0;
}

static bool cut_mask(SpriteSheet *sheet, const DocNode *frame, Part *part) {
    Importer *importer = sheet->importer;
    const DocNode *place = node_child(frame, "frame");
    if (!node_child(place, "x") || !node_child(place, "y") || !node_child(place, "w") ||
        !node_child(place, "h")) {
        return importer_fail(importer, frame, "a frame needs \"frame\", with x, y, w and h");
    }
    uint32_t x = node_count(importer, place, "x", 0);
    uint32_t y = node_count(importer, place, "y", 0);
    uint32_t width = node_count(importer, place, "w", 0);
    uint32_t height = node_count(importer, place, "h", 0);
    bool rotated = node_flag(importer, frame, "rotated");
    if (!importer_ok(importer) || (!sheet->pixels.words && !read_pixels(sheet))) {
        return false;
    }
    const Bitmap *pixels = &sheet->pixels;
    if ((uint64_t)x + (rotated ? height : width) > pixels->width ||
        (uint64_t)y + (rotated ? width : height) > pixels->height) {
        return importer_fail(importer, place, "the frame lies outside the image, which is %u x %u",
                             pixels->width, pixels->height);
    }
    uint32_t padding = padding_of(sheet, frame, (Vec2){width, height});
    x += padding;
    y += padding;
    width -= 2 * padding;
    height -= 2 * padding;
    // A frame that was trimmed to nothing still takes its number.
    if (!builder_mask(sheet->builder, place, MAX(width, 1), MAX(height, 1), part)) {
        return false;
    }
    part->mask.smooth = importer->options.smooth;
    Cells area = {x, y, x + (rotated ? height : width), y + (rotated ? width : height)};
    Bitmap own = {0};
    if (!cells_are_none(area) &&
        !mesh_cover(importer, frame, area, &sheet->mesh_steps_left, &own)) {
        return false;
    }
    for (uint32_t j = 0; j < height; j++) {
        for (uint32_t i = 0; i < width; i++) {
            uint32_t column = rotated ? height - 1 - j : i;
            uint32_t row = rotated ? i : j;
            if (bitmap_get(pixels, x + column, y + row) &&
                (!own.words || bitmap_get(&own, column, row))) {
                bitmap_set(&part->mask.bits, i, j);
            }
        }
    }
    return true;
}

// In the untrimmed frame.
static Vec2 origin_of(Importer *importer, const DocNode *frame) {
    const DocNode *pivot = node_child(frame, "pivot");
    const DocNode *source = node_child(frame, "sourceSize");
    Vec2 share = node_point(importer, pivot ? pivot : node_child(frame, "anchor"));
    Vec2 size = node_pair(importer, source ? source : node_child(frame, "frame"), "w", "h");
    return (Vec2){share.x * size.x, share.y * size.y};
}

static bool add_pixels(SpriteSheet *sheet, const DocNode *frame, Vec2 origin, Parts *parts) {
    Importer *importer = sheet->importer;
    Part part = {0};
    if (!cut_mask(sheet, frame, &part)) {
        return false;
    }
    bool trimmed = !node_child(frame, "trimmed") || node_flag(importer, frame, "trimmed");
    Vec2 corner = node_point(importer, trimmed ? node_child(frame, "spriteSourceSize") : NULL);
    part.mask.corner = tidy(vec_sub(corner, origin), FINE_STEPS);
    part.name = frame_name(importer, frame);
    return LIST_ADD(parts, importer->work, part);
}

static bool import_frame(SpriteSheet *sheet, const DocNode *frame, FrameNumber number) {
    Importer *importer = sheet->importer;
    if (sheet->builder->shapes.count + 1 == FIRST_FREE_ID) {
        return importer_fail(importer, frame, "the sheet has too many frames");
    }
    Vec2 origin = origin_of(importer, frame);
    Parts parts = {0};
    if (!slices_apply(importer, &sheet->slices, number, &origin, &parts) ||
        (parts.count == 0 && !add_pixels(sheet, frame, origin, &parts))) {
        return false;
    }
    for (uint32_t i = 0; i < parts.count; i++) {
        const Part *part = &parts.items[i];
        Vec2 corner = part->kind == PART_MASK ? part->mask.corner : part->rect.corner;
        if (MAX(fabs(corner.x), fabs(corner.y)) > MAX_COORDINATE) {
            return importer_fail(importer, frame, "the frame lies beyond 1e9 from its origin");
        }
    }
    return builder_add_shape(sheet->builder, frame, 1, parts) != 0;
}

// The frames of one image. `holder` has them, and `texture` describes the image.
static bool import_texture(SpriteSheet *sheet, const DocNode *holder, const DocNode *texture) {
    Importer *importer = sheet->importer;
    const DocNode *frames = node_child(holder, "frames");
    if (!frames || frames->text) {
        return importer_fail(importer, frames ? frames : holder,
                             "frames must be a hash or an array of frames");
    }
    sheet->texture = texture;
    sheet->pixels = (Bitmap){0};
    sheet->slices = (Slices){0};
    FrameNumbers numbers = {0};
    if (!slices_read(importer, texture, &sheet->slices) ||
        !frame_numbers_find(importer, frames, texture, &sheet->slices, &numbers)) {
        return false;
    }
    const FrameNumber *number = numbers.items;
    for (const DocNode *frame = frames->first; frame; frame = frame->next) {
        if (!import_frame(sheet, frame, *number++)) {
            return false;
        }
    }
    return true;
}

bool sheet_is_meant(const Document *document) {
    const DocNode *root = &document->root;
    return !node_is_xml(root) && (node_child(root, "frames") || node_child(root, "textures"));
}

bool sheet_import(SceneBuilder *builder, const DocNode *node) {
    Importer *importer = builder->importer;
    const DocNode *meta = node_child(node, "meta");
    const DocNode *app = node_child(meta, "app");
    SpriteSheet sheet = {builder, importer, node, .mesh_steps_left = MAX_MESH_STEPS};
    sheet.may_be_padded = !app || !app->text || strcasestr(app->text, "aseprite") ||
                          strcasestr(app->text, "libresprite");
    const DocNode *textures = node_child(node, "textures");
    if (!textures) {
        return import_texture(&sheet, node, meta);
    }
    if (!textures->first) {
        return importer_fail(importer, textures, "\"textures\" must list at least one image");
    }
    for (const DocNode *texture = textures->first; texture; texture = texture->next) {
        if (!import_texture(&sheet, texture, texture)) {
            return false;
        }
    }
    return true;
}
