#include "recording/format.h"

#include <string.h>
#include <zlib.h>

#define HEAD_MAGIC (ZSTD_MAGIC_SKIPPABLE_START + 12)
#define MARKER "collide"

// Offsets in the prefix. The length counts all that follows it.
enum {
    AT_LENGTH = 4,
    AT_MARKER = 8,
    AT_CHECKSUM = 16,
};

// Below 0, zstd only looks for repeats. The rest is nearly random bits, which nothing would shrink.
#define COMPRESSION_LEVEL (-1)

static void put_word(uint8_t *out, uint32_t word) {
    for (int i = 0; i < 4; i++) {
        out[i] = (uint8_t)(word >> 8 * i);
    }
}

static uint32_t word_at(const uint8_t *in) {
    return in[0] | (uint32_t)in[1] << 8 | (uint32_t)in[2] << 16 | (uint32_t)in[3] << 24;
}

static uint32_t checksum(const void *data, size_t size) {
    return (uint32_t)crc32_z(0, data, size);
}

bool format_append_head(Buffer *out, const RecordHead *head, Error *error) {
    size_t size = protobuf_c_message_get_packed_size(&head->base);
    if (!buffer_reserve(out, HEAD_PREFIX_BYTES + size, error)) {
        return false;
    }
    uint8_t *prefix = out->data + out->size;
    protobuf_c_message_pack(&head->base, prefix + HEAD_PREFIX_BYTES);
    put_word(prefix, HEAD_MAGIC);
    put_word(prefix + AT_LENGTH, (uint32_t)(HEAD_PREFIX_BYTES - AT_MARKER + size));
    memcpy(prefix + AT_MARKER, MARKER, sizeof MARKER);
    put_word(prefix + AT_CHECKSUM, checksum(prefix + HEAD_PREFIX_BYTES, size));
    out->size += HEAD_PREFIX_BYTES + size;
    return true;
}

bool format_append_entries(Buffer *out, Bytes entries, ZSTD_CCtx *zstd, Error *error) {
    size_t room = ZSTD_compressBound(entries.size);
    if (!buffer_reserve(out, room, error)) {
        return false;
    }
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_checksumFlag, 1);
    size_t size = ZSTD_compress2(zstd, out->data + out->size, room, entries.data, entries.size);
    if (ZSTD_isError(size)) {
        return error_set(error, ERROR_LIMIT, "zstd failed: %s", ZSTD_getErrorName(size));
    }
    out->size += size;
    return true;
}

size_t format_head_size(const uint8_t prefix[HEAD_PREFIX_BYTES]) {
    uint32_t size = word_at(prefix + AT_LENGTH) - (HEAD_PREFIX_BYTES - AT_MARKER);
    bool is_prefix =
        word_at(prefix) == HEAD_MAGIC && memcmp(prefix + AT_MARKER, MARKER, sizeof MARKER) == 0;
    return is_prefix && size <= MAX_HEAD_BYTES ? size : 0;
}

bool format_head_is_whole(const uint8_t *prefix) {
    return word_at(prefix + AT_CHECKSUM) ==
           checksum(prefix + HEAD_PREFIX_BYTES, format_head_size(prefix));
}

const uint8_t *format_find_prefix(Bytes bytes) {
    for (size_t i = 0; i + HEAD_PREFIX_BYTES <= bytes.size; i++) {
        if (bytes.data[i] == (uint8_t)HEAD_MAGIC && format_head_size(bytes.data + i) > 0) {
            return bytes.data + i;
        }
    }
    return NULL;
}

uint32_t format_hash_tag(Bytes tag) {
    return checksum(tag.data, tag.size);
}

const char *loss_cause(Loss loss) {
    switch (loss) {
    case LOSS(BACKLOG):
        return "too much waited to be written";
    case LOSS(DISK_FULL):
        return "the disk was full";
    case LOSS(DISK_ERROR):
        return "the file could not be written";
    case LOSS(LIMIT):
        return "--max-record-bytes left no room";
    case LOSS(MEMORY):
        return "--max-memory-bytes left no memory to record it";
    default:
        return "the server did not record it";
    }
}
