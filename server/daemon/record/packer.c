// The second stage: gathers each world's entries into blocks, and compresses them.
//
// It never touches the disk, so the frames that a world has lent it always come back soon.
#include "record/internal.h"
#include "telemetry/clock.h"

// How long an entry waits for others. A server that is killed loses this much.
#define GATHER_NANOSECONDS (NANOSECONDS_PER_SECOND / 2)

// A block is what damage takes at once, and what must be decompressed to find one shot.
#define BLOCK_BYTES (128 * KIB)
#define BLOCK_FRAMES 32
#define BLOCK_SHOTS 4096

// Larger buffers are not kept for the next block, and so much does not wait for more.
static size_t kept_bytes(const Recorder *recorder) {
    return (size_t)MIN(4 * BLOCK_BYTES, recorder->world_memory.most / 8);
}

typedef struct Packer {
    ZSTD_CCtx *zstd;
    Work work;
    Buffer entries;
    Buffer packed;
    uint32_t tags[BLOCK_SHOTS];
} Packer;

// Earliest deadline first. Needs the lock.
static void make_due(Recorder *recorder, Recording *recording, int64_t due, bool is_urgent) {
    if (recording->due != 0) {
        TAILQ_REMOVE(&recorder->due, recording, link);
    }
    recording->due = due;
    Recording *later = is_urgent ? TAILQ_FIRST(&recorder->due) : NULL;
    while (later && later->due <= due) {
        later = TAILQ_NEXT(later, link);
    }
    if (later) {
        TAILQ_INSERT_BEFORE(later, recording, link);
    } else {
        TAILQ_INSERT_TAIL(&recorder->due, recording, link);
    }
    if (TAILQ_FIRST(&recorder->due) == recording) {
        pthread_cond_signal(&recorder->packer.has_work);
    }
}

void packer_push(Parcel *parcel) {
    Recording *recording = parcel->recording;
    Recorder *recorder = recording->recorder;
    pthread_mutex_lock(&recorder->packer.lock);
    STAILQ_INSERT_TAIL(&recording->waiting, parcel, link);
    recording->waiting_bytes += sizeof *parcel + parcel->head.size;
    // A world may also run faster than in real time, and must not fill its share by waiting.
    bool is_urgent =
        parcel->head.kind != BLOCK(CHANGES) || recording->waiting_bytes > kept_bytes(recorder);
    if (recording->due == 0 || is_urgent) {
        int64_t due = clock_now() + (is_urgent ? 0 : GATHER_NANOSECONDS);
        if (recording->due == 0 || due < recording->due) {
            make_due(recorder, recording, due, is_urgent);
        }
    }
    pthread_mutex_unlock(&recorder->packer.lock);
}

// Waits for a world's parcels to fall due. False when it is time to stop.
static bool take_parcels(Recorder *recorder, ParcelQueue *parcels) {
    StageThread *thread = &recorder->packer;
    pthread_mutex_lock(&thread->lock);
    Recording *next;
    while ((next = TAILQ_FIRST(&recorder->due)) ? next->due > clock_now() : !thread->must_stop) {
        if (next) {
            struct timespec due = {next->due / NANOSECONDS_PER_SECOND,
                                   next->due % NANOSECONDS_PER_SECOND};
            pthread_cond_timedwait(&thread->has_work, &thread->lock, &due);
        } else {
            pthread_cond_wait(&thread->has_work, &thread->lock);
        }
    }
    if (next) {
        TAILQ_REMOVE(&recorder->due, next, link);
        STAILQ_CONCAT(parcels, &next->waiting);
        next->waiting_bytes = 0;
        next->due = 0;
    }
    pthread_mutex_unlock(&thread->lock);
    return next != NULL;
}

static Parcel *pop(ParcelQueue *parcels) {
    Parcel *parcel = STAILQ_FIRST(parcels);
    STAILQ_REMOVE_HEAD(parcels, link);
    return parcel;
}

static bool has_room(const RecordHead *head, const Buffer *entries, const Parcel *next) {
    return next && head->kind == BLOCK(CHANGES) && next->head.kind == BLOCK(CHANGES) &&
           head->frames < BLOCK_FRAMES && head->shots < BLOCK_SHOTS &&
           entries->size + next->head.size <= BLOCK_BYTES;
}

static Bytes tag_of(const Parcel *shot) {
    Bytes entry = message_bytes_at((Bytes){shot->data, shot->head.size}, ENTRIES_ENTRIES);
    return message_bytes_at(message_bytes_at(entry, ENTRY_CHECK_SHOT), CHECK_SHOT_TAG);
}

// Takes the parcels of one block, and leaves their entries in the packer.
static RecordHead gather(Packer *packer, ParcelQueue *parcels) {
    Recording *recording = STAILQ_FIRST(parcels)->recording;
    Limit limit = {MIN(recording->recorder->world_memory.most, MAX_ENTRIES_BYTES),
                   recording->recorder->world_memory.name};
    Writer writer = {&packer->entries, &packer->work, .limit = limit};
    RecordHead head = STAILQ_FIRST(parcels)->head;
    head.frames = head.shots = 0;
    head.tags = packer->tags;
    head.n_tags = 0;
    do {
        Parcel *parcel = pop(parcels);
        head.frames += parcel->head.frames;
        head.shots += parcel->head.shots;
        head.last_time = parcel->head.last_time;
        head.bodies = MAX(head.bodies, parcel->head.bodies);
        Bytes tag = parcel->head.shots > 0 ? tag_of(parcel) : (Bytes){0};
        if (tag.size > 0) {
            head.tags[head.n_tags++] = format_hash_tag(tag);
        }
        if (parcel->clip) {
            recording_write_clip(recording, parcel->clip, &writer);
        } else {
            writer_append(&writer, parcel->data, parcel->head.size);
        }
        parcel_free(parcel);
    } while (has_room(&head, &packer->entries, STAILQ_FIRST(parcels)));
    head.entries_size = (uint32_t)packer->entries.size;
    return head;
}

static void pack_block(Packer *packer, Recording *recording, ParcelQueue *parcels) {
    Error *error = &packer->work.error;
    RecordHead head = gather(packer, parcels);
    packer->zstd = packer->zstd ? packer->zstd : ZSTD_createCCtx();
    bool is_packed =
        work_ok(&packer->work) &&
        (packer->zstd || error_set(error, ERROR_LIMIT, "out of memory")) &&
        format_append_entries(&packer->packed, (Bytes){packer->entries.data, packer->entries.size},
                              packer->zstd, error);
    Bytes packed = {packer->packed.data, packer->packed.size};
    Parcel *block = is_packed ? parcel_new(recording, &head, packed, error) : NULL;
    if (block) {
        recording->packer_lost = LOSS(NONE);
        disk_push(block);
    } else {
        loss_begin(recording, &recording->packer_lost, loss_of_memory(recording), error->message);
    }
}

static void empty(Buffer *buffer, size_t kept) {
    buffer->size = 0;
    if (buffer->capacity > kept) {
        buffer_fini(buffer);
    }
}

static void pack_next(Packer *packer, ParcelQueue *parcels) {
    Parcel *next = STAILQ_FIRST(parcels);
    Recording *recording = next->recording;
    if (!loss_admits(recording->packer_lost, &next->head)) {
        parcel_free(pop(parcels));
    } else if (next->head.kind == BLOCK(END)) {
        recording->packer_lost = LOSS(NONE);
        disk_push(pop(parcels));
    } else {
        size_t kept = kept_bytes(recording->recorder);
        pack_block(packer, recording, parcels);
        work_reset(&packer->work, kept);
        empty(&packer->entries, kept);
        empty(&packer->packed, kept);
    }
}

void *packer_main(void *recorder) {
    Budget *budget = ((Recorder *)recorder)->own_budget;
    Packer packer = {.work = {.scratch.budget = budget, .results.budget = budget},
                     .entries.budget = budget,
                     .packed.budget = budget};
    ParcelQueue parcels = STAILQ_HEAD_INITIALIZER(parcels);
    while (take_parcels(recorder, &parcels)) {
        while (!STAILQ_EMPTY(&parcels)) {
            pack_next(&packer, &parcels);
        }
    }
    ZSTD_freeCCtx(packer.zstd);
    work_fini(&packer.work);
    buffer_fini(&packer.entries);
    buffer_fini(&packer.packed);
    return NULL;
}
