#include "invent.h"

#include <assert.h>
#include <math.h>
#include <string.h>

// How likely a field is to be set, in 256ths. Each list is of names with a space either side.
#define USUAL_CHANCE 254
#define EVEN_CHANCE 128
#define RARE_CHANCE 24
static const char USUAL[] = " id ids shapes bodies parts probe a b width height radius points rows "
                            "rect png start end delta x1 y1 x2 y2 start_x start_y end_x end_y "
                            "world range brush bits rules ";
static const char RARE[] = " between from_body token copy_of area rewound tolerance layers ignore "
                           "scale one_way view time after reach max_slope friction restitution "
                           "cell_width cell_height linger_seconds read_only apply keep_shape part "
                           "epoch expect lease ";
static const char SIGNED[] =
    " x y angle facing turn end_x end_y delta_x delta_y velocity_x velocity_y ";

static const double AWKWARD[] = {
    -0.0,   5e-324, 1e-300, 1e-12, 9e-7,        1e-6, 2e-6, 0.1,
    M_PI_2, M_PI,   1e9,    -1e9,  999999999.5, 2e9,  NAN,
};

static const uint32_t COMMANDS[] = {
    COMMAND(PUT_SHAPES),    COMMAND(PUT_SHAPES),    COMMAND(REMOVE_SHAPES), COMMAND(PUT_BODIES),
    COMMAND(PUT_BODIES),    COMMAND(PUT_BODIES),    COMMAND(PUT_BODIES),    COMMAND(PUT_BODIES),
    COMMAND(REMOVE_BODIES), COMMAND(SET_POSES),     COMMAND(SET_POSES),     COMMAND(SET_POSES),
    COMMAND(SET_LAYERS),    COMMAND(STEP),          COMMAND(STEP),          COMMAND(STEP),
    COMMAND(STEP),          COMMAND(FIND_CONTACTS), COMMAND(TEST_PAIR),     COMMAND(OVERLAP),
    COMMAND(NEAREST),       COMMAND(RAYCAST),       COMMAND(RAYCASTS),      COMMAND(SWEEP),
    COMMAND(MOVE),          COMMAND(MOVE),          COMMAND(CHECK_SHOT),    COMMAND(LOOK),
    COMMAND(VISIBLE_AREA),  COMMAND(GET_BODIES),    COMMAND(EDIT_MASK),     COMMAND(EDIT_MASK),
    COMMAND(MOVES),         COMMAND(MOVES),         COMMAND(SAVE),          COMMAND(SAVEPOINT),
    COMMAND(ROLLBACK),
};

typedef struct Inventor {
    Bytes *tape;
    Arena *arena;
} Inventor;

uint8_t invent_byte(Bytes *tape) {
    if (tape->size == 0) {
        return 0;
    }
    tape->size--;
    return *tape->data++;
}

static bool listed(const char *list, const char *name) {
    size_t length = strlen(name);
    for (const char *word = list; (word = strstr(word, name)); word++) {
        if (word[-1] == ' ' && word[length] == ' ') {
            return true;
        }
    }
    return false;
}

static void *take(Inventor *inventor, size_t size) {
    Error error = {0};
    void *block = arena_alloc(inventor->arena, size, &error);
    assert(block);
    return block;
}

static double invent_double(Inventor *inventor, const char *name) {
    uint8_t byte = invent_byte(inventor->tape);
    if (byte == UINT8_MAX) {
        return AWKWARD[invent_byte(inventor->tape) % COUNT_OF(AWKWARD)];
    }
    double value = (byte % 16 + 1) / 2.0;
    if (byte >= 224) {
        value += AWKWARD[invent_byte(inventor->tape) % 10];
    }
    return listed(SIGNED, name) && byte & 16 ? -value : value;
}

static char *invent_text(Inventor *inventor, const char *name) {
    static char *const words[] = {"red", "green", "blue", ""};
    uint8_t byte = invent_byte(inventor->tape);
    if (strcmp(name, "rows") != 0) {
        return words[byte % COUNT_OF(words)];
    }
    char *row = memset(take(inventor, 7), 0, 7);
    for (int i = 0; i < 6; i++) {
        row[i] = byte >> i & 1 ? '.' : '#';
    }
    return row;
}

static ProtobufCMessage *invent_message(Inventor *inventor, const ProtobufCMessageDescriptor *kind);

// Returns the value's size.
static size_t invent_value(Inventor *inventor, const ProtobufCFieldDescriptor *field, void *value) {
    switch (field->type) {
    case PROTOBUF_C_TYPE_DOUBLE:
        *(double *)value = invent_double(inventor, field->name);
        return sizeof(double);
    case PROTOBUF_C_TYPE_STRING:
        *(char **)value = invent_text(inventor, field->name);
        return sizeof(char *);
    case PROTOBUF_C_TYPE_MESSAGE:
        *(ProtobufCMessage **)value = invent_message(inventor, field->descriptor);
        return sizeof(ProtobufCMessage *);
    case PROTOBUF_C_TYPE_BOOL:
        *(protobuf_c_boolean *)value = invent_byte(inventor->tape) % 4 != 0;
        return sizeof(protobuf_c_boolean);
    case PROTOBUF_C_TYPE_BYTES:
        return 0; // masks come from text, and patches are mended
    default:
        *(uint32_t *)value = invent_byte(inventor->tape) % 4 + 1;
        return sizeof(uint32_t);
    }
}

static void invent_field(Inventor *inventor, ProtobufCMessage *message,
                         const ProtobufCFieldDescriptor *field, size_t length) {
    char *value = (char *)message + field->offset;
    char *quantifier = (char *)message + field->quantifier_offset;
    if (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF) {
        *(uint32_t *)quantifier = field->id;
    }
    if (field->label == PROTOBUF_C_LABEL_REPEATED) {
        length = strcmp(field->name, "points") == 0 ? 2 * (length + 2) : length;
        *(size_t *)quantifier = length;
        value = *(char **)value = take(inventor, length * sizeof(double));
    } else {
        length = 1;
    }
    for (size_t i = 0; i < length; i++) {
        value += invent_value(inventor, field, value);
    }
}

// Left to chance, a flight would seldom pass a frame.
static void mend_flight(const PbMoment *at, PbMoment **until, uint8_t choice) {
    if (at && *until) {
        (*until)->time = at->time + choice % 8 / 2.0;
    } else {
        *until = NULL;
    }
}

static void mend_move(PbMove *move) {
    move->ride = move->at ? 0 : move->ride;
    move->grip = move->friction != 0 ? 0 : move->grip / 8;
}

// What each move has of its own is no rule. Half of these commands move their bodies.
static void mend_moves(PbMoves *moves, uint8_t choice) {
    PbMove *rules = moves->rules;
    if (rules) {
        rules->probe = NULL;
        rules->delta = rules->velocity = NULL;
        rules->snap = rules->ride = 0;
        rules->apply = choice % 2;
        rules->at = rules->apply ? NULL : rules->at;
        moves->n_ride = rules->at ? 0 : moves->n_ride;
    }
}

// Fields that exclude each other, which would otherwise make most commands invalid.
static void mend(Inventor *inventor, ProtobufCMessage *message) {
    uint8_t choice = invent_byte(inventor->tape);
    if (choice == UINT8_MAX) {
        return;
    }
    if (message->descriptor == &collide__v1__body__descriptor) {
        PbBody *body = (PbBody *)message;
        body->shape = body->keep_shape ? 0 : body->shape;
        body->n_parts = body->shape || body->keep_shape ? 0 : body->n_parts;
    } else if (message->descriptor == &collide__v1__edit_mask__descriptor) {
        ((PbEditMask *)message)->body = choice % 4 + 1;
    } else if (message->descriptor == &collide__v1__patch__descriptor) {
        ((PbPatch *)message)->y = choice % 4 == 0;
    } else if (message->descriptor == &collide__v1__bits__descriptor) {
        PbBits *bits = (PbBits *)message;
        bits->height = choice % 4 == 0 ? bits->height : 1;
        bits->data.len = bits->height;
        bits->data.data = memset(take(inventor, bits->height), choice, bits->height);
    } else if (message->descriptor == &collide__v1__probe__descriptor) {
        PbProbe *probe = (PbProbe *)message;
        probe->shape = probe->body ? 0 : probe->shape;
        probe->n_parts = probe->body || probe->shape || choice % 4 == 0 ? 0 : probe->n_parts;
    } else if (message->descriptor == &collide__v1__mask__descriptor) {
        PbMask *mask = (PbMask *)message;
        mask->source_case = COLLIDE__V1__MASK__SOURCE_TEXT;
        mask->text = (PbText *)invent_message(inventor, &collide__v1__text__descriptor);
    } else if (message->descriptor == &collide__v1__sweep__descriptor) {
        mend_flight(((PbSweep *)message)->at, &((PbSweep *)message)->until, choice);
    } else if (message->descriptor == &collide__v1__check_shot__descriptor) {
        mend_flight(((PbCheckShot *)message)->at, &((PbCheckShot *)message)->until, choice);
    } else if (message->descriptor == &collide__v1__move__descriptor) {
        mend_move((PbMove *)message);
    } else if (message->descriptor == &collide__v1__moves__descriptor) {
        mend_moves((PbMoves *)message, choice);
    } else if (message->descriptor == &collide__v1__look__descriptor) {
        PbLook *look = (PbLook *)message;
        look->n_bodies = choice % 2 ? look->n_bodies : 0;
        look->half_angle /= 3;
    } else if (message->descriptor == &collide__v1__visible_area__descriptor) {
        ((PbVisibleArea *)message)->half_angle /= 3;
    } else if (message->descriptor == &collide__v1__draw__descriptor) {
        ((PbDraw *)message)->width = choice / 2 + 1;
    }
}

static ProtobufCMessage *invent_message(Inventor *inventor,
                                        const ProtobufCMessageDescriptor *kind) {
    ProtobufCMessage *message = take(inventor, kind->sizeof_message);
    protobuf_c_message_init(kind, message);
    uint8_t shape = invent_byte(inventor->tape);
    size_t length = shape % 2 ? 1 : shape / 2 % 4 + 1; // one for all, as arrays are often parallel
    for (unsigned i = 0, members; i < kind->n_fields; i += members) {
        const ProtobufCFieldDescriptor *field = &kind->fields[i];
        for (members = 1; field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF &&
                          i + members < kind->n_fields &&
                          field[members].quantifier_offset == field->quantifier_offset;) {
            members++;
        }
        int chance = listed(RARE, field->name) ? RARE_CHANCE : EVEN_CHANCE;
        chance = listed(USUAL, field->name) ? USUAL_CHANCE : chance;
        if (UINT8_MAX - invent_byte(inventor->tape) < chance) {
            field += members > 1 ? invent_byte(inventor->tape) % members : 0;
            invent_field(inventor, message, field, length);
        }
    }
    mend(inventor, message);
    return message;
}

PbCommand *invent_command(Bytes *tape, Arena *arena) {
    Inventor inventor = {tape, arena};
    const ProtobufCMessageDescriptor *kind = &collide__v1__command__descriptor;
    uint8_t choice = invent_byte(tape);
    const ProtobufCFieldDescriptor *field =
        choice < 6 * COUNT_OF(COMMANDS)
            ? protobuf_c_message_descriptor_get_field(kind, COMMANDS[choice % COUNT_OF(COMMANDS)])
            : &kind->fields[choice % kind->n_fields];
    PbCommand *command = take(&inventor, sizeof *command);
    *command = (PbCommand)PB(COMMAND);
    invent_field(&inventor, &command->base, field, 1);
    return command;
}
