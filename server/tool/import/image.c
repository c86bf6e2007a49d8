#include "import/image.h"

#include <string.h>
#include <strings.h>

#include "image/png_mask.h"
#include "import/document.h"

static bool starts_with(Bytes content, const char *prefix) {
    return content.size >= strlen(prefix) && memcmp(content.data, prefix, strlen(prefix)) == 0;
}

bool image_is_meant(const char *path, Bytes content) {
    if (starts_with(content, "\x89PNG") || starts_with(content, "\xff\xd8\xff")) {
        return true;
    }
    const char *extension = strrchr(path, '.');
    return extension && strcasecmp(extension, ".png") == 0 && !starts_with(content, "<") &&
           !starts_with(content, "{");
}

bool image_read(Importer *importer, const char *path, Bytes content, Bitmap *solid) {
    PngMask mask;
    PngRule rule = {.solid = SOLID_OPAQUE, .max_cells = DEFAULT_LIMITS.mask_cells};
    if (!png_mask_read(content, &rule, &mask, importer->work)) {
        return importer_blame(importer, path);
    }
    if (!mask.has_transparency) {
        importer_warn(importer, &(DocNode){.file = path},
                      "the image has no transparency, so every pixel is solid");
    }
    *solid = mask.bits;
    return true;
}

static bool is_blank(const Bitmap *bits) {
    for (size_t i = 0; i < (size_t)bits->stride * bits->height; i++) {
        if (bits->words[i] != 0) {
            return false;
        }
    }
    return true;
}

bool image_import(SceneBuilder *builder, const char *path, Bytes content) {
    Importer *importer = builder->importer;
    Part part = {.kind = PART_MASK, .mask.cell = {1, 1}, .mask.smooth = importer->options.smooth};
    if (!image_read(importer, path, content, &part.mask.bits)) {
        return false;
    }
    if (is_blank(&part.mask.bits)) {
        importer_warn(importer, NULL, "the mask is empty: no pixel has alpha above 127");
    }
    const char *label = importer_print(importer, "%s", path_name(path));
    NewBody body = {.id = 1, .parts = {&part, 1, 1}, .flags = FLAG_FIXED, .label = label};
    return label && builder_add_body(builder, &body);
}
