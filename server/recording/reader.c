#include "recording/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "message/protocol.h"

#define SEARCH_BYTES (16 * KIB)
#define READ_COST 100
#define BYTES_PER_COST 8

static bool cannot_read(Work *work) {
    return error_set(&work->error, ERROR_UNAVAILABLE, "cannot be read: %s", strerror(errno));
}

// Makes `packed` those bytes of the file. False if it ends before them.
static bool read_at(RecordReader *reader, uint64_t offset, size_t size) {
    Work *work = reader->work;
    Buffer *packed = &reader->packed;
    packed->size = 0;
    reader->position = offset;
    if (offset + size > reader->size ||
        !work_poll(work, (uint32_t)(READ_COST + size / BYTES_PER_COST)) ||
        !buffer_reserve(packed, size, &work->error)) {
        return false;
    }
    while (packed->size < size) {
        ssize_t got = pread(reader->file, packed->data + packed->size, size - packed->size,
                            (off_t)(offset + packed->size));
        if (got <= 0) {
            return got < 0 && cannot_read(work);
        }
        packed->size += (size_t)got;
    }
    return true;
}

void *message_decode(const ProtobufCMessageDescriptor *kind, Bytes bytes, Work *work) {
    ProtobufCAllocator allocator = protocol_allocator(work);
    return protobuf_c_message_unpack(kind, &allocator, bytes.size, bytes.size ? bytes.data : NULL);
}

// NULL unless a whole head lies there.
static RecordHead *read_head(RecordReader *reader, uint64_t offset) {
    const Buffer *packed = &reader->packed;
    size_t size = read_at(reader, offset, HEAD_PREFIX_BYTES) ? format_head_size(packed->data) : 0;
    if (size == 0 || !read_at(reader, offset, HEAD_PREFIX_BYTES + size) ||
        format_head_size(packed->data) != size || !format_head_is_whole(packed->data)) {
        return NULL;
    }
    RecordHead *head =
        message_decode(&collide__v1__recording__head__descriptor,
                       (Bytes){packed->data + HEAD_PREFIX_BYTES, size}, reader->work);
    if (head && head->version > RECORDING_VERSION) {
        error_set(&reader->work->error, ERROR_UNSUPPORTED,
                  "is a recording of version %u, and this release reads up to version %d",
                  head->version, RECORDING_VERSION);
        return NULL;
    }
    return head && (uint32_t)head->kind <= BLOCK(END) ? head : NULL;
}

// Where the next head may lie, or the file's size.
static uint64_t search_from(RecordReader *reader, uint64_t offset) {
    while (offset + HEAD_PREFIX_BYTES <= reader->size &&
           read_at(reader, offset, (size_t)MIN(SEARCH_BYTES, reader->size - offset))) {
        const Buffer *packed = &reader->packed;
        const uint8_t *prefix = format_find_prefix((Bytes){packed->data, packed->size});
        if (prefix) {
            return offset + (uint64_t)(prefix - packed->data);
        }
        offset += packed->size - (HEAD_PREFIX_BYTES - 1);
    }
    return reader->size;
}

// Where a head is missing, bytes may have been lost from the block before. So the search for the
// next starts within that one.
static void index_blocks(RecordReader *reader) {
    uint64_t searched = 0;
    for (uint64_t offset = 0; offset < reader->size && work_ok(reader->work);) {
        RecordHead *head = read_head(reader, offset);
        IndexedBlock block = {head, offset,
                              .end = offset + reader->packed.size + (head ? head->size : 0)};
        if (head && block.end <= reader->size && LIST_ADD(&reader->blocks, reader->work, block)) {
            searched = offset + 1;
            offset = block.end;
        } else {
            offset = search_from(reader, searched);
            searched = offset + 1;
        }
    }
}

// A world has no time until its first frame, and the heads then say 0, which may be far from any
// time of the match. So what came before that frame is given its time.
static void date_first_blocks(RecordReader *reader) {
    const IndexedBlock *blocks = reader->blocks.items;
    uint32_t first = 0;
    while (first < reader->blocks.count && blocks[first].head->frames_before == 0 &&
           blocks[first].head->frames == 0) {
        first++;
    }
    if (first == reader->blocks.count) {
        return;
    }
    RecordHead *head = blocks[first].head;
    if (head->kind == BLOCK(CHANGES) && head->frames_before == 0) {
        double time = reader_nearest_frame(reader, first, -INFINITY);
        head->first_time = head->oldest_time = isnan(time) ? head->last_time : time;
    }
    for (uint32_t i = 0; i < first; i++) {
        RecordHead *early = blocks[i].head;
        early->first_time = early->last_time = early->oldest_time = head->first_time;
    }
}

bool reader_init(RecordReader *reader, const char *path, Work *work) {
    Budget *budget = work->results.budget;
    *reader = (RecordReader){
        .work = work,
        .file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK),
        .packed.budget = budget,
        .entries.budget = budget,
    };
    struct stat status;
    if (reader->file < 0 || fstat(reader->file, &status) != 0) {
        return cannot_read(work);
    }
    if (!S_ISREG(status.st_mode)) {
        return error_set(&work->error, ERROR_INVALID, "is %s, not a recording's file",
                         S_ISDIR(status.st_mode) ? "a folder" : "a pipe or a device");
    }
    reader->size = (uint64_t)status.st_size;
    reader->zstd = ZSTD_createDCtx();
    if (!reader->zstd) {
        return error_set(&work->error, ERROR_LIMIT, "out of memory");
    }
    index_blocks(reader);
    date_first_blocks(reader);
    return work_ok(work) &&
           (reader->blocks.count > 0 ||
            error_set(&work->error, ERROR_INVALID,
                      "is no recording, or ends within its first block; collided --record makes "
                      "them"));
}

void reader_fini(RecordReader *reader) {
    if (reader->file >= 0) {
        close(reader->file);
    }
    ZSTD_freeDCtx(reader->zstd);
    buffer_fini(&reader->packed);
    buffer_fini(&reader->entries);
}

static double double_of(Bytes bytes) {
    uint64_t bits = 0;
    for (size_t i = 0; i < MIN(bytes.size, sizeof bits); i++) {
        bits |= (uint64_t)bytes.data[i] << 8 * i;
    }
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static void take_field(EntryCursor *cursor, const WireRecord *field, EntryView *entry) {
    Bytes bytes = bytes_of_wire(field->payload);
    switch (field->number) {
    case ENTRY_ROLLED_BACK:
        entry->rolled_back = field->varint != 0;
        break;
    case ENTRY_HISTORY_FRAMES:
        entry->history_frames = (uint32_t)field->varint;
        break;
    case ENTRY_SCENE:
        entry->scene = bytes;
        break;
    case ENTRY_KEPT_FRAMES:
        entry->kept_frames = (uint32_t)field->varint;
        break;
    case ENTRY_FRAME:
        entry->is_frame = cursor->has_frame = true;
        entry->time = cursor->time = double_of(bytes);
        break;
    case ENTRY_CHECK_SHOT:
        entry->number = ++cursor->shots;
        entry->check_shot = bytes;
        break;
    case ENTRY_SHOT:
    case ENTRY_ERROR:
        entry->was_refused = field->number == ENTRY_ERROR;
        entry->answer = bytes;
        break;
    default:
        break;
    }
}

bool cursor_next(EntryCursor *cursor, EntryView *entry) {
    Wire rest = cursor->rest;
    WireRecord record;
    if (!wire_read_record(&rest, &record) || record.number != ENTRIES_ENTRIES) {
        return false;
    }
    *entry = (EntryView){.time = cursor->time};
    for (WireRecord field; record.payload.next != record.payload.end;) {
        if (!wire_read_record(&record.payload, &field)) {
            return false;
        }
        take_field(cursor, &field, entry);
    }
    entry->before_first_frame = !cursor->has_frame;
    cursor->rest = rest;
    return true;
}

static bool decompress(RecordReader *reader, const IndexedBlock *block) {
    const RecordHead *head = block->head;
    Buffer *entries = &reader->entries;
    Work *work = reader->work;
    entries->size = 0;
    if (head->size == 0) {
        return true;
    }
    if (head->entries_size > MAX_ENTRIES_BYTES ||
        !read_at(reader, block->end - head->size, head->size) ||
        !work_poll(work, head->entries_size / BYTES_PER_COST) ||
        !buffer_reserve(entries, head->entries_size, &work->error)) {
        return false;
    }
    entries->size = head->entries_size;
    return ZSTD_decompressDCtx(reader->zstd, entries->data, entries->size, reader->packed.data,
                               head->size) == entries->size;
}

// Whether the entries can all be read, and are those that the head counts.
static bool matches_head(EntryCursor cursor, const RecordHead *head) {
    uint32_t frames = 0;
    for (EntryView entry; cursor_next(&cursor, &entry);) {
        frames += entry.is_frame;
    }
    return cursor.rest.next == cursor.rest.end && frames == head->frames &&
           cursor.shots == head->shots_before + head->shots;
}

bool reader_open_block(RecordReader *reader, uint32_t index, EntryCursor *cursor) {
    IndexedBlock *block = &reader->blocks.items[index];
    const RecordHead *head = block->head;
    bool is_whole = decompress(reader, block);
    Wire entries = wire_of_bytes((Bytes){reader->entries.data, reader->entries.size});
    *cursor = (EntryCursor){entries, head->shots_before, head->first_time, head->frames_before > 0};
    block->is_damaged = !is_whole || !matches_head(*cursor, head);
    if (block->is_damaged) {
        *cursor = (EntryCursor){0};
    }
    return work_poll(reader->work, 1) && !block->is_damaged;
}

double reader_nearest_frame(RecordReader *reader, uint32_t index, double time) {
    double nearest = NAN;
    EntryCursor cursor;
    bool is_whole = reader_open_block(reader, index, &cursor);
    for (EntryView entry; is_whole && cursor_next(&cursor, &entry);) {
        if (entry.is_frame && (isnan(nearest) || fabs(entry.time - time) < fabs(nearest - time))) {
            nearest = entry.time;
        }
    }
    return nearest;
}
