// Turns what has changed in a world's mirror into commands.
#include <stdlib.h>
#include <sys/param.h>

#include "level.h"
#include "world_internal.h"

// A large world goes up in many commands, so that it can be cut into requests. They are small until
// the server has told its limit.
#define FIRST_COMMAND_BYTES ((size_t)1 << 10)
#define MAX_COMMAND_BYTES ((size_t)1 << 20)

// The most that an entry takes beside its message: its pose, tags and lengths.
#define ENTRY_BYTES ((size_t)48)

#define FIRST_CELL 0x80 // in the first byte of Bits

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

typedef struct Upload {
    Mirror *mirror;
    SyncBatch *batch;
    ScratchSlab *scratch;
    size_t command_bytes;
    // The entries of the next command.
    BatchCommand record;
    TableEntry **entries;
    uint32_t *ids;
} Upload;

// `body` is a message of the given kind.
static bool add(Upload *upload, Collide__V1__Command__CommandCase kind, void *body) {
    upload->record.upload = ++upload->mirror->uploads;
    return batch_add(upload->batch, kind, body, &upload->record, upload->ids);
}

static bool add_draft(Upload *upload, Collide__V1__Command__CommandCase kind, Draft *draft) {
    if (!draft->wanted) {
        return true;
    }
    bool added = add(upload, kind, draft->wanted);
    draft_note_upload(draft, upload->record.upload);
    return added;
}

static void *take_array(const Upload *upload, size_t item_size) {
    return slab_take(upload->scratch, upload->record.id_count * item_size);
}

static bool put_shapes(Upload *upload) {
    CollidePutShapes put = COLLIDE__V1__PUT_SHAPES__INIT;
    put.shapes = take_array(upload, sizeof(CollideShape *));
    for (; put.shapes && put.n_shapes < upload->record.id_count; put.n_shapes++) {
        put.shapes[put.n_shapes] = upload->entries[put.n_shapes]->draft.wanted;
    }
    return put.shapes && add(upload, KIND(PUT_SHAPES), &put);
}

// The draft's shape lacks the body's edits, some of which may still be unanswered.
static bool keeps_shape(const TableEntry *body) {
    return (body->unknown & CHANGE_GEOMETRY) ||
           (entry_is_edited(body) && !(body->changes & CHANGES_OF_SHAPE));
}

static bool put_bodies(Upload *upload) {
    CollidePutBodies put = COLLIDE__V1__PUT_BODIES__INIT;
    put.n_bodies = upload->record.id_count;
    put.bodies = take_array(upload, sizeof(Collide__V1__Body *));
    Collide__V1__Body *placed = take_array(upload, sizeof *placed);
    if (!put.bodies || !placed) {
        return false;
    }
    for (size_t i = 0; i < put.n_bodies; i++) {
        TableEntry *entry = upload->entries[i];
        placed[i] = *(Collide__V1__Body *)entry->draft.wanted;
        // With no pose, a body stays where its Move has left it.
        placed[i].pose =
            entry->first_move == 0 && !(entry->unknown & CHANGES_OF_POSE) ? &entry->pose : NULL;
        if (keeps_shape(entry)) {
            placed[i].keep_shape = true;
            placed[i].shape = 0;
            placed[i].n_parts = 0;
        }
        put.bodies[i] = &placed[i];
    }
    return add(upload, KIND(PUT_BODIES), &put);
}

static bool remove_entries(Upload *upload) {
    CollideRemoveShapes shapes = COLLIDE__V1__REMOVE_SHAPES__INIT;
    CollideRemoveBodies bodies = COLLIDE__V1__REMOVE_BODIES__INIT;
    shapes.n_ids = bodies.n_ids = upload->record.id_count;
    shapes.ids = bodies.ids = upload->ids;
    return upload->record.table == &upload->mirror->shapes
               ? add(upload, KIND(REMOVE_SHAPES), &shapes)
               : add(upload, KIND(REMOVE_BODIES), &bodies);
}

static bool ask_origins(Upload *upload) {
    CollideGetShapes shapes = COLLIDE__V1__GET_SHAPES__INIT;
    CollideGetBodies bodies = COLLIDE__V1__GET_BODIES__INIT;
    shapes.n_ids = bodies.n_ids = upload->record.id_count;
    shapes.ids = bodies.ids = upload->ids;
    return upload->record.table == &upload->mirror->shapes ? add(upload, KIND(GET_SHAPES), &shapes)
                                                           : add(upload, KIND(GET_BODIES), &bodies);
}

static bool set_poses(Upload *upload) {
    size_t count = upload->record.id_count;
    unsigned changes = upload->record.changes;
    CollideSetPoses poses = COLLIDE__V1__SET_POSES__INIT;
    poses.ids = poses.teleported = upload->ids;
    poses.x = take_array(upload, sizeof *poses.x);
    poses.y = take_array(upload, sizeof *poses.y);
    poses.angle = take_array(upload, sizeof *poses.angle);
    poses.flip_x = take_array(upload, sizeof *poses.flip_x);
    poses.shape = take_array(upload, sizeof *poses.shape);
    if (!poses.x || !poses.y || !poses.angle || !poses.flip_x || !poses.shape) {
        return false;
    }
    poses.n_teleported = changes == CHANGE_TELEPORT ? count : 0;
    poses.n_ids = count - poses.n_teleported;
    poses.n_x = poses.n_y = changes & CHANGE_POSITION ? count : 0;
    poses.n_angle = changes & CHANGE_ANGLE ? count : 0;
    poses.n_flip_x = changes & CHANGE_FLIP ? count : 0;
    poses.n_shape = changes & CHANGE_SHAPE ? count : 0;
    for (size_t i = 0; i < poses.n_ids; i++) {
        const TableEntry *entry = upload->entries[i];
        poses.x[i] = entry->pose.x;
        poses.y[i] = entry->pose.y;
    }
    for (size_t i = 0; i < MAX(poses.n_angle, poses.n_flip_x); i++) {
        poses.angle[i] = upload->entries[i]->pose.angle;
        poses.flip_x[i] = upload->entries[i]->pose.flip_x;
    }
    for (size_t i = 0; i < poses.n_shape; i++) {
        poses.shape[i] = ((Collide__V1__Body *)upload->entries[i]->draft.wanted)->shape;
    }
    return add(upload, KIND(SET_POSES), &poses);
}

typedef enum Presence {
    LIVE = 1,
    REMOVED = 2,
    ORIGINAL = 4, // a copied level's body
} Presence;

static unsigned presence_of(const TableEntry *entry) {
    return entry->unknown != 0 ? ORIGINAL : entry->draft.wanted ? LIVE : REMOVED;
}

// One kind of command, and the entries that need it.
typedef struct UploadPhase {
    bool of_shapes;
    unsigned presence;
    unsigned needed_by; // any of these changes,
    unsigned unless;    // and none of these
    unsigned carries;   // which of an entry's changes it can make
    bool (*add)(Upload *upload);
} UploadPhase;

#define ORIENTATION (CHANGE_ANGLE | CHANGE_FLIP)

// These go before anything is done to those ids.
static const UploadPhase questions[] = {
    {true, LIVE | REMOVED, CHANGE_ORIGIN, 0, CHANGE_ORIGIN, ask_origins},
    {false, LIVE | REMOVED, CHANGE_ORIGIN, 0, CHANGE_ORIGIN, ask_origins},
};

static const UploadPhase removals = {false, LIVE | REMOVED, CHANGE_REMOVE,
                                     0,     CHANGE_REMOVE,  remove_entries};

// In an order in which no body lacks its shape. Poses come last, so that a LIMIT on them holds up
// nothing that would make room. A position is sent only for a body whose position changed, since an
// unanswered Move may have moved the others.
static const UploadPhase updates[] = {
    {true, LIVE, CHANGE_PUT, 0, CHANGE_PUT, put_shapes},
    {false, LIVE | ORIGINAL, CHANGE_PUT, 0, CHANGE_WHOLE, put_bodies},
    {false, LIVE | ORIGINAL, CHANGE_SHAPE, CHANGE_PUT, CHANGE_SHAPE, set_poses},
    {true, REMOVED, CHANGE_REMOVE, 0, CHANGE_REMOVE, remove_entries},
    {false, LIVE, CHANGE_POSITION, CHANGE_PUT, CHANGE_POSITION | ORIENTATION, set_poses},
    {false, LIVE, ORIENTATION, CHANGE_POSITION, ORIENTATION, set_poses},
    {false, ORIGINAL, CHANGE_POSITION, 0, CHANGE_POSITION, set_poses},
    {false, ORIGINAL, CHANGE_ANGLE, 0, CHANGE_ANGLE, set_poses},
    {false, ORIGINAL, CHANGE_FLIP, 0, CHANGE_FLIP, set_poses},
    {false, LIVE | ORIGINAL, CHANGE_TELEPORT, 0, CHANGE_TELEPORT, set_poses},
};

// Fills the next command from `entry` on, and returns the entry at which it stopped.
static TableEntry *gather(Upload *upload, UploadPhase phase, TableEntry *entry) {
    // In locals, since the stores in the loop could otherwise change them.
    TableEntry **entries = upload->entries;
    uint32_t *ids = upload->ids;
    size_t limit = upload->command_bytes;
    size_t bytes = 0;
    size_t count = 0;
    unsigned changes = 0;
    for (; entry; entry = entry->next_changed) {
        if (!(entry->changes & phase.needed_by) || (entry->changes & phase.unless) ||
            !(phase.presence & presence_of(entry))) {
            continue;
        }
        bytes += ENTRY_BYTES;
        if (phase.carries & CHANGE_PUT) {
            bytes += protobuf_c_message_get_packed_size(entry->draft.wanted);
        }
        if (bytes > limit && count > 0) {
            break;
        }
        changes |= entry->changes;
        entries[count] = entry;
        ids[count++] = entry->id;
    }
    upload->record.id_count = count;
    upload->record.changes = changes & phase.carries;
    return entry;
}

static bool run_phase(Upload *upload, const UploadPhase *phase) {
    EntryTable *table = phase->of_shapes ? &upload->mirror->shapes : &upload->mirror->bodies;
    size_t room = MIN(table->count, upload->command_bytes / ENTRY_BYTES + 1);
    bool is_needed = (table->changes & phase->needed_by) &&
                     (phase->presence != ORIGINAL || upload->mirror->is_copy);
    for (TableEntry *next = is_needed ? table->first_changed : NULL; next;) {
        slab_reset(upload->scratch);
        upload->record = (BatchCommand){.table = table};
        upload->entries = slab_take(upload->scratch, room * sizeof(TableEntry *));
        upload->ids = slab_take(upload->scratch, room * sizeof *upload->ids);
        if (!upload->entries || !upload->ids) {
            return false;
        }
        next = gather(upload, *phase, next);
        if (upload->record.id_count > 0 && !phase->add(upload)) {
            return false;
        }
        for (size_t i = 0; (phase->carries & CHANGES_OF_DRAFT) && i < upload->record.id_count;
             i++) {
            draft_note_upload(&upload->entries[i]->draft, upload->record.upload);
        }
    }
    return true;
}

static bool run_phases(Upload *upload, const UploadPhase *phases, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!run_phase(upload, &phases[i])) {
            return false;
        }
    }
    return true;
}

// The shapes are as they were then, until the later phases bring them up to date.
static bool put_former_shapes(Upload *upload, CollidePutShapes *former) {
    EntryTable *shapes = &upload->mirror->shapes;
    for (size_t i = 0; former && i < former->n_shapes; i++) {
        CollidePutShapes put = *former;
        put.n_shapes = 1;
        put.shapes += i;
        upload->record = (BatchCommand){0};
        TableEntry *shape = entry_table_find_or_add(shapes, put.shapes[0]->id);
        if (!shape || !add(upload, KIND(PUT_SHAPES), &put)) {
            return false;
        }
        entry_table_mark(shapes, shape, shape->draft.wanted ? CHANGE_PUT : CHANGE_REMOVE);
    }
    return true;
}

static bool add_tile(Upload *upload, const EditedTile *tile) {
    CollideEditMask edit = COLLIDE__V1__EDIT_MASK__INIT;
    edit.body = *upload->ids;
    edit.part = tile->part;
    edit.with_case = COLLIDE__V1__EDIT_MASK__WITH_PATCH;
    edit.patch = tile->patch;
    return add(upload, KIND(EDIT_MASK), &edit);
}

// A body leaves its shared shape only when a cell changes, and its edits may have cancelled out.
static bool add_altered_tile(Upload *upload, const EditedTile *tile) {
    uint8_t *cells = tile->patch->bits->data.data;
    *cells ^= FIRST_CELL;
    bool added = add_tile(upload, tile);
    *cells ^= FIRST_CELL;
    return added;
}

static bool replay_body(Upload *upload, TableEntry *body) {
    const Edits *edits = body->edits;
    const Collide__V1__Body *message = body->draft.wanted;
    if (!put_former_shapes(upload, edits->shapes)) {
        return false;
    }
    upload->record =
        (BatchCommand){.table = &upload->mirror->bodies, .changes = CHANGE_SHAPE, .id_count = 1};
    upload->entries = &body;
    upload->ids = &body->id;
    slab_reset(upload->scratch);
    draft_note_upload(&body->draft, upload->mirror->uploads + 1);
    bool added = (body->changes & CHANGES_OF_DRAFT) != CHANGE_SHAPE || set_poses(upload);
    upload->record.changes = CHANGE_WHOLE;
    added = added && (!(body->changes & CHANGE_PUT) || put_bodies(upload)) &&
            (message->n_parts > 0 || add_altered_tile(upload, edits_tile(edits, 0)));
    for (size_t i = 0; added && i < edits_count(edits); i++) {
        added = add_tile(upload, edits_tile(edits, i));
    }
    upload->entries = NULL;
    if (added) {
        body->changes = (body->changes & ~(CHANGE_WHOLE | CHANGE_SHAPE)) | CHANGE_NOTHING;
    }
    return added;
}

static int compare_first_edits(const void *left, const void *right) {
    uint64_t l = (*(TableEntry *const *)left)->edits->began;
    uint64_t r = (*(TableEntry *const *)right)->edits->began;
    return (l > r) - (l < r);
}

// For the bodies that are put afresh, or have been copied afresh. They go in the order of their
// first edits, since a shape of a copied level cannot be had back once it has been replaced.
static bool replay_edits(Upload *upload) {
    EntryTable *table = &upload->mirror->bodies;
    Vector found = {0};
    bool added = true;
    TableEntry *body = table->changes & CHANGE_GEOMETRY ? table->first_changed : NULL;
    for (; added && body; body = body->next_changed) {
        const Edits *edits = body->changes & CHANGE_GEOMETRY ? entry_edits(body) : NULL;
        added =
            !edits || edits_count(edits) == 0 || vector_append(&found, &body, sizeof(TableEntry *));
    }
    TableEntry **bodies = found.data;
    size_t count = found.size / sizeof(TableEntry *);
    if (count > 0) {
        qsort(bodies, count, sizeof(TableEntry *), compare_first_edits);
    }
    for (size_t i = 0; added && i < count; i++) {
        added = replay_body(upload, bodies[i]);
    }
    vector_fini(&found);
    return added;
}

static bool set_layers(Upload *upload) {
    Mirror *mirror = upload->mirror;
    upload->record = (BatchCommand){.changes = CHANGE_LAYERS};
    CollideLayers known = COLLIDE__V1__SET_LAYERS__INIT;
    known.n_names = mirror->layer_count;
    known.names = (char **)mirror->layer_names;
    // Naming layers replaces the matrix, which must not be done to one that was copied.
    bool naming = (mirror->changes & CHANGE_RESET) && known.n_names > 0 &&
                  (mirror->layers.wanted || !mirror->is_copy);
    return (!naming || add(upload, KIND(SET_LAYERS), &known)) &&
           add_draft(upload, KIND(SET_LAYERS), &mirror->layers);
}

// A copy keeps its level's matrix, so only bodies can name its layers. Each layer's first body
// is in it for a moment. The game has since put, changed or removed whatever has that id.
static bool name_layers_by_bodies(Upload *upload) {
    Mirror *mirror = upload->mirror;
    bool is_needed = (mirror->changes & CHANGE_RESET) && mirror->is_copy && !mirror->layers.wanted;
    CollideCircle circle = COLLIDE__V1__CIRCLE__INIT;
    circle.radius = 1;
    Collide__V1__Part part = COLLIDE__V1__PART__INIT;
    part.geometry_case = COLLIDE__V1__PART__GEOMETRY_CIRCLE;
    part.circle = &circle;
    Collide__V1__Body body = COLLIDE__V1__BODY__INIT;
    body.n_parts = 1;
    body.parts = (Collide__V1__Part *[]){&part};
    CollidePutBodies put = COLLIDE__V1__PUT_BODIES__INIT;
    put.n_bodies = 1;
    put.bodies = (Collide__V1__Body *[]){&body};
    for (size_t i = 0; is_needed && i < mirror->layer_count; i++) {
        body.id = mirror->layer_bodies[i];
        body.layer = mirror->layer_names[i];
        if (body.id == 0) {
            continue;
        }
        upload->record = (BatchCommand){0};
        TableEntry *entry = entry_table_find_or_add(&mirror->bodies, body.id);
        body.keep_shape = entry && entry->unknown != 0;
        body.n_parts = !body.keep_shape;
        if (!entry || !add(upload, KIND(PUT_BODIES), &put)) {
            return false;
        }
        entry_table_mark(&mirror->bodies, entry, body.keep_shape ? 0 : CHANGE_REMOVE);
    }
    return true;
}

static bool upload_world(Upload *upload) {
    Mirror *mirror = upload->mirror;
    if (mirror->changes & CHANGE_RESET) {
        mirror->changes |= CHANGE_SETTINGS | CHANGE_LAYERS;
        entry_table_start_over(&mirror->shapes);
        entry_table_start_over(&mirror->bodies);
        // Clear would also take away what was copied. The lease has made a new copy instead.
        upload->record = (BatchCommand){.changes = CHANGE_RESET};
        if (!mirror->is_copy &&
            !add(upload, KIND(CLEAR), &(CollideClear)COLLIDE__V1__CLEAR__INIT)) {
            return false;
        }
    }
    upload->record = (BatchCommand){.changes = CHANGE_SETTINGS};
    if ((mirror->changes & CHANGE_SETTINGS) &&
        !add_draft(upload, KIND(CONFIGURE), &mirror->settings)) {
        return false;
    }
    return !(mirror->changes & CHANGE_LAYERS) || set_layers(upload);
}

bool world_upload_changes(CollideWorld *world) {
    Mirror *mirror = &world->mirror;
    const Lease *lease = &world->lease;
    Upload upload = {.mirror = mirror, .batch = &world->gathering, .scratch = &world->scratch};
    upload.command_bytes = lease->stage == LEASE_HELD
                               ? MIN(lease->limits.bytes / 2, MAX_COMMAND_BYTES)
                               : FIRST_COMMAND_BYTES;
    if (!(mirror->changes | mirror->shapes.changes | mirror->bodies.changes)) {
        return true;
    }
    if (!upload_world(&upload)) {
        return false;
    }
    level_restrict_changes(mirror);
    if (!run_phases(&upload, questions, COUNT_OF(questions)) || !name_layers_by_bodies(&upload) ||
        !run_phase(&upload, &removals) || !replay_edits(&upload) ||
        !run_phases(&upload, updates, COUNT_OF(updates))) {
        return false;
    }
    mirror->changes = 0;
    entry_table_forget_changes(&mirror->shapes);
    entry_table_forget_changes(&mirror->bodies);
    return true;
}
