#include "import/sheet.h"

#include <stdio.h>
#include <string.h>

#include "import/disk.h"
#include "import/document.h"
#include "import/image.h"
#include "import/slices.h"

typedef struct SpriteSheet {
    SceneBuilder *builder;
    Importer *importer;
    const DocNode *node;
    const DocNode *meta;
    Slices slices;
    Bitmap pixels; // read when a frame first needs them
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
    const char *given = node_text(importer, sheet->meta, "image", "");
    const char *first = given[0] ? path_beside(importer, file, given) : path_with(sheet, ".png");
    const char *second =
        given[0] ? path_beside(importer, file, path_name(given)) : path_with(sheet, ".PNG");
    return first && second && !disk_has(first) && disk_has(second) ? second : first;
}

static bool read_pixels(SpriteSheet *sheet) {
    Importer *importer = sheet->importer;
    const char *path = find_image(sheet);
    Bytes content;
    if (!path || !file_read(importer, node_child(sheet->meta, "image"), "image", path, &content) ||
        !image_read(importer, path, content, &sheet->pixels)) {
        return false;
    }
    const DocNode *size = node_child(sheet->meta, "size");
    if (node_number(importer, size, "w", sheet->pixels.width) != sheet->pixels.width ||
        node_number(importer, size, "h", sheet->pixels.height) != sheet->pixels.height) {
        importer_warn(importer, size, "%s is %u x %u; it may not belong to this sheet", path,
                      sheet->pixels.width, sheet->pixels.height);
    }
    return true;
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
    // A frame that was trimmed to nothing still takes its number.
    if (!builder_mask(sheet->builder, place, MAX(width, 1), MAX(height, 1), part)) {
        return false;
    }
    for (uint32_t j = 0; j < height; j++) {
        for (uint32_t i = 0; i < width; i++) {
            if (rotated ? bitmap_get(pixels, x + (height - 1 - j), y + i)
                        : bitmap_get(pixels, x + i, y + j)) {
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
    part.name = frame->name[0] ? frame->name : node_text(importer, frame, "filename", "");
    return LIST_ADD(parts, importer->work, part);
}

static bool import_frame(SpriteSheet *sheet, const DocNode *frame, uint32_t index) {
    Importer *importer = sheet->importer;
    if (index + 1 == FIRST_FREE_ID) {
        return importer_fail(importer, frame, "the sheet has too many frames");
    }
    Vec2 origin = origin_of(importer, frame);
    Parts parts = {0};
    if (!slices_apply(importer, &sheet->slices, index, &origin, &parts) ||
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

bool sheet_import(SceneBuilder *builder, const DocNode *node) {
    Importer *importer = builder->importer;
    SpriteSheet sheet = {builder, importer, node, .meta = node_child(node, "meta")};
    if (node_child(node, "textures")) {
        return importer_fail(importer, node,
                             "a sheet with \"textures\" has several images; export it as JSON "
                             "(Hash) or JSON (Array), one sheet for each");
    }
    const DocNode *frames = node_child(node, "frames");
    if (frames && frames->text) {
        return importer_fail(importer, frames, "frames must be a hash or an array of frames");
    }
    if (!slices_read(importer, sheet.meta, &sheet.slices)) {
        return false;
    }
    uint32_t index = 0;
    EACH_ITEM(frame, node, "frames", "") {
        if (!import_frame(&sheet, frame, index++)) {
            return false;
        }
    }
    return true;
}
