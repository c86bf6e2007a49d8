#include "import/cells.h"

#include <endian.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/buffer.h"
#include "codec/base64.h"

// Lets zlib tell gzip's header from its own.
#define ZLIB_EITHER_HEADER (MAX_WBITS + 32)

static size_t cell_count(const TileChunk *chunk) {
    return (size_t)chunk->width * chunk->height;
}

static bool check_count(Importer *importer, const TileChunk *chunk, size_t found) {
    size_t wanted = cell_count(chunk);
    return found == wanted ||
           importer_fail(importer, chunk->node, "the data has %s%zu cells, but %u x %u needs %zu",
                         found > wanted ? "more than " : "", MIN(found, wanted), chunk->width,
                         chunk->height, wanted);
}

static bool read_csv(Importer *importer, const char *text, TileChunk *chunk) {
    size_t found = 0;
    for (text = skip_space(text); *text != '\0' && found <= cell_count(chunk); found++) {
        char *end;
        unsigned long long gid = strtoull(text, &end, 10);
        const char *next = skip_space(end);
        if (*text < '0' || *text > '9' || gid > UINT32_MAX || (*next != ',' && *next != '\0')) {
            return importer_fail(importer, chunk->node, "cell %zu is \"%.*s\", which is no GID",
                                 found, (int)MIN(strcspn(text, ","), 20), text);
        }
        chunk->gids[found] = (uint32_t)gid;
        text = skip_space(next + (*next == ','));
    }
    return check_count(importer, chunk, found);
}

// <tile gid="7"/> elements, or a JSON array whose numbers are quoted.
static bool read_items(Importer *importer, const DocNode *data, TileChunk *chunk) {
    size_t found = 0;
    bool xml = node_is_xml(data);
    for (const DocNode *item = xml ? node_child(data, "tile") : data->first;
         item && found <= cell_count(chunk); item = node_next_item(item)) {
        chunk->gids[found++] =
            xml ? node_count(importer, item, "gid", 0)
                : node_count(importer, &(DocNode){.first = (DocNode *)item}, "", 0);
    }
    return check_count(importer, chunk, found);
}

static bool decode_base64(Importer *importer, const char *text, const TileChunk *chunk,
                          Bytes *bytes) {
    char *digits = importer_alloc(importer, strlen(text), 1);
    uint8_t *data = importer_alloc(importer, strlen(text), 1);
    if (!digits || !data) {
        return false;
    }
    size_t length = 0;
    for (text = skip_space(text); *text != '\0'; text = skip_space(text + 1)) {
        digits[length++] = *text;
    }
    bytes->data = data;
    return base64_decode(digits, length, data, &bytes->size) ||
           importer_fail(importer, chunk->node, "the data is not base64");
}

// Each unpacker fills `*size` bytes at most, and leaves the count there. NULL means success.
typedef const char *Unpacker(Bytes packed, void *out, size_t *size);

static const char *unpack_plain(Bytes packed, void *out, size_t *size) {
    *size = MIN(*size, packed.size);
    memcpy(out, packed.data, *size);
    return NULL;
}

static const char *unpack_zlib(Bytes packed, void *out, size_t *size) {
    z_stream stream = {.next_in = packed.data,
                       .avail_in = (uInt)packed.size,
                       .next_out = out,
                       .avail_out = (uInt)*size};
    if (inflateInit2(&stream, ZLIB_EITHER_HEADER) != Z_OK) {
        return strerror(ENOMEM);
    }
    bool ended = inflate(&stream, Z_FINISH) == Z_STREAM_END;
    const char *cause = stream.msg ? stream.msg : "it is cut short";
    *size -= stream.avail_out;
    inflateEnd(&stream);
    return ended || stream.avail_out == 0 ? NULL : cause;
}

static const char *unpack_zstd(Bytes packed, void *out, size_t *size) {
    size_t result = ZSTD_decompress(out, *size, packed.data, packed.size);
    if (!ZSTD_isError(result)) {
        *size = result;
        return NULL;
    }
    bool full = ZSTD_getErrorCode(result) == ZSTD_error_dstSize_tooSmall;
    return full ? NULL : ZSTD_getErrorName(result);
}

static bool read_base64(Importer *importer, const char *text, const char *compression,
                        TileChunk *chunk) {
    Unpacker *unpack = NULL;
    if (compression[0] == '\0') {
        unpack = unpack_plain;
    } else if (strcmp(compression, "gzip") == 0 || strcmp(compression, "zlib") == 0) {
        unpack = unpack_zlib;
    } else if (strcmp(compression, "zstd") == 0) {
        unpack = unpack_zstd;
    } else {
        return importer_fail(importer, chunk->node,
                             "the compression \"%.40s\" is not gzip, zlib or zstd", compression);
    }
    Bytes packed = {0};
    if (!decode_base64(importer, text, chunk, &packed)) {
        return false;
    }
    size_t size = (cell_count(chunk) + 1) * sizeof *chunk->gids;
    const char *failure = unpack(packed, chunk->gids, &size);
    if (failure) {
        return importer_fail(importer, chunk->node, "the %s data is corrupt: %s", compression,
                             failure);
    }
    if (size % sizeof *chunk->gids != 0) {
        return importer_fail(importer, chunk->node, "the data ends in the middle of a cell");
    }
    for (size_t i = 0; i < cell_count(chunk); i++) {
        chunk->gids[i] = le32toh(chunk->gids[i]);
    }
    return check_count(importer, chunk, size / sizeof *chunk->gids);
}

typedef struct Format {
    const char *encoding;
    const char *compression;
} Format;

static bool allocate_cells(Importer *importer, TileChunk *chunk) {
    if ((uint64_t)chunk->width * chunk->height > importer->cells_left) {
        importer_fail(importer, chunk->node, "with %u x %u cells more, the map has too many",
                      chunk->width, chunk->height);
        return false;
    }
    importer->cells_left -= cell_count(chunk);
    // The spare cell shows that there are too many, without unpacking them all.
    chunk->gids = importer_alloc(importer, cell_count(chunk) + 1, sizeof *chunk->gids);
    return chunk->gids != NULL;
}

static bool read_chunk(Importer *importer, Format format, const DocNode *data, TileChunk *chunk) {
    if (!allocate_cells(importer, chunk)) {
        return false;
    }
    if (!data) {
        return check_count(importer, chunk, 0);
    }
    if (!data->text || (node_is_xml(data) && format.encoding[0] == '\0')) {
        return read_items(importer, data, chunk);
    }
    if (strcmp(format.encoding, "base64") == 0) {
        return read_base64(importer, data->text, format.compression, chunk);
    }
    if (strcmp(format.encoding, "csv") == 0 || format.encoding[0] == '\0') {
        return read_csv(importer, data->text, chunk);
    }
    return importer_fail(importer, chunk->node, "the encoding \"%.40s\" is not csv or base64",
                         format.encoding);
}

static bool is_blank(const DocNode *data) {
    if (data && !data->text) {
        return !data->first;
    }
    return !data || (*skip_space(data->text) == '\0' && !node_child(data, "tile"));
}

bool cells_read(Importer *importer, const DocNode *map, const DocNode *layer, Chunks *chunks) {
    bool xml = node_is_xml(layer);
    const DocNode *data = node_child(layer, "data");
    const DocNode *holder = xml ? data : layer;
    Format format = {node_text(importer, holder, "encoding", ""),
                     node_text(importer, holder, "compression", "")};
    int64_t x = node_integer(importer, layer, "x", 0);
    int64_t y = node_integer(importer, layer, "y", 0);
    EACH_ITEM(item, holder, "chunks", "chunk") {
        TileChunk chunk = {.node = item};
        chunk.x = x + node_integer(importer, item, "x", 0);
        chunk.y = y + node_integer(importer, item, "y", 0);
        chunk.width = node_size(importer, item, "width");
        chunk.height = node_size(importer, item, "height");
        if (!read_chunk(importer, format, xml ? item : node_child(item, "data"), &chunk) ||
            !LIST_ADD(chunks, importer->work, chunk)) {
            return false;
        }
    }
    if (chunks->count > 0 || (node_flag(importer, map, "infinite") && is_blank(data))) {
        return importer_ok(importer);
    }
    TileChunk whole = {.node = data ? data : layer};
    whole.x = x + node_integer(importer, layer, "startx", 0);
    whole.y = y + node_integer(importer, layer, "starty", 0);
    whole.width = node_size(importer, node_child(layer, "width") ? layer : map, "width");
    whole.height = node_size(importer, node_child(layer, "height") ? layer : map, "height");
    return read_chunk(importer, format, data, &whole) && importer_ok(importer) &&
           LIST_ADD(chunks, importer->work, whole);
}

bool cells_read_list(Importer *importer, const DocNode *list, TileChunk *chunk) {
    return (list ? read_chunk(importer, (Format){"", ""}, list, chunk)
                 : allocate_cells(importer, chunk)) &&
           importer_ok(importer);
}
