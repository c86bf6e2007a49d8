#include "import/frame_numbers.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "import/node.h"

// More than any sprite has; it keeps sums of frame numbers from overflowing.
#define MAX_FRAME_NUMBER 1000000000

typedef struct NamePart {
    const char *text;
    size_t length;
} NamePart;

typedef struct FrameName {
    bool is_default; // in Aseprite's own format. In any other, all before the number is the title
    NamePart title;
    NamePart tag;
    bool has_number;
    uint32_t number;
    uint32_t sprite; // counts the changes of title
} FrameName;

typedef struct SheetNames {
    Importer *importer;
    const DocNode *meta;
    const Slices *slices;
    LIST_OF(FrameName) frames;
    uint32_t sprite_count;
} SheetNames;

const char *frame_name(Importer *importer, const DocNode *frame) {
    return frame->name[0] ? frame->name : node_text(importer, frame, "filename", "");
}

static bool parts_equal(NamePart a, NamePart b) {
    return a.length == b.length && strncmp(a.text, b.text, a.length) == 0;
}

// Cuts `whole` at the first `mark`, and returns what came after that.
static NamePart cut_at(NamePart *whole, const char *mark) {
    const char *at = memmem(whole->text, whole->length, mark, strlen(mark));
    if (!at) {
        return (NamePart){"", 0};
    }
    size_t before = (size_t)(at - whole->text);
    NamePart after = {at + strlen(mark), whole->length - before - strlen(mark)};
    whole->length = before;
    return after;
}

static FrameName parse_name(const char *text) {
    const char *dot = strrchr(text, '.');
    bool has_extension = dot && !isdigit((unsigned char)dot[1]);
    const char *end = has_extension ? dot : text + strlen(text);
    const char *digits = end;
    while (digits > text && isdigit((unsigned char)digits[-1])) {
        digits--;
    }
    // A sprite that was never saved has a dot and no extension.
    FrameName name = {.is_default = has_extension && (dot[1] == '\0' || !strcasecmp(dot, ".ase") ||
                                                      !strcasecmp(dot, ".aseprite")),
                      .tag = {"", 0}};
    name.has_number = digits < end && (!name.is_default || (digits > text && digits[-1] == ' '));
    if (name.has_number) {
        name.number = (uint32_t)MIN(strtoull(digits, NULL, 10), MAX_FRAME_NUMBER);
        end = digits - name.is_default;
    }
    name.title = (NamePart){text, (size_t)(end - text)};
    if (name.is_default) {
        name.tag = cut_at(&name.title, " #");
        // "hero (2)" may be a sprite's own name, but then it is mostly a copy with the same slices.
        if (name.title.length > 0 && text[name.title.length - 1] == ')') {
            cut_at(&name.title, " (");
        }
    }
    return name;
}

// Whether it matters at all which frame of its sprite a frame is.
static bool slices_change(const Slices *slices) {
    for (uint32_t i = 0; i < slices->count; i++) {
        const Slice *slice = &slices->items[i];
        if (slice->keys.count > 0 && slice->keys.items[slice->keys.count - 1].frame > 0) {
            return true;
        }
    }
    return false;
}

static void warn_of_doubt(const SheetNames *sheet, const char *doubt) {
    if (slices_change(sheet->slices)) {
        importer_warn(sheet->importer, node_child(sheet->meta, "slices"),
                      "hit boxes may be on the wrong frames, as %s; export one whole sprite, or "
                      "list its tags, with the default item filename",
                      doubt);
    }
}

// The tags of all sprites are in one list, so a name must be there once, or once for each sprite.
static bool find_tag_start(const SheetNames *sheet, const FrameName *name, uint32_t *start) {
    uint32_t found = 0;
    EACH_ITEM(tag, sheet->meta, "frameTags", "") {
        const char *text = node_text(sheet->importer, tag, "name", "");
        if (parts_equal(name->tag, (NamePart){text, strlen(text)}) && found++ <= name->sprite) {
            *start = MIN(node_count(sheet->importer, tag, "from", 0), MAX_FRAME_NUMBER);
        }
    }
    return found == 1 || found == sheet->sprite_count;
}

// The slices of all sprites are in one list too. If that repeats the same names for each sprite,
// returns how many each has, and otherwise 0.
static uint32_t slices_per_sprite(const SheetNames *sheet) {
    const Slices *slices = sheet->slices;
    uint32_t each = slices->count / sheet->sprite_count;
    bool repeats = slices->count % sheet->sprite_count == 0;
    for (uint32_t i = each; repeats && i < slices->count; i++) {
        repeats = strcmp(slices->items[i].name, slices->items[i - each].name) == 0;
    }
    if (!repeats) {
        importer_warn(sheet->importer, node_child(sheet->meta, "slices"),
                      "the slices are ignored, as the file does not say which of its %u sprites "
                      "each belongs to; export each sprite as a sheet of its own",
                      sheet->sprite_count);
    }
    return repeats ? each : 0;
}

static void number_by_default_names(const SheetNames *sheet, FrameNumber *numbers) {
    uint32_t each = slices_per_sprite(sheet);
    uint32_t start = 0;
    for (uint32_t i = 0; each > 0 && i < sheet->frames.count; i++) {
        const FrameName *name = &sheet->frames.items[i];
        if (i == 0 || name[-1].sprite != name->sprite || !parts_equal(name[-1].tag, name->tag)) {
            start = 0;
            if (name->tag.length > 0 && !find_tag_start(sheet, name, &start)) {
                warn_of_doubt(sheet, "the file does not say where their tag starts");
            }
        }
        numbers[i] = (FrameNumber){start + name->number, name->sprite * each, each};
    }
    for (uint32_t i = 0; each == 0 && i < sheet->frames.count; i++) {
        numbers[i].slice_count = 0;
    }
}

static bool holds_a_tag(const SheetNames *sheet, NamePart title) {
    EACH_ITEM(tag, sheet->meta, "frameTags", "") {
        const char *text = node_text(sheet->importer, tag, "name", "");
        if (text[0] != '\0' && memmem(title.text, title.length, text, strlen(text))) {
            return true;
        }
    }
    return false;
}

// Names of the user's own may count from anywhere, so they are believed only if they rise from 0.
// Otherwise the sheet's order stands, and the names can only cast doubt on it.
static void number_by_custom_names(const SheetNames *sheet, FrameNumber *numbers) {
    const FrameName *names = sheet->frames.items;
    bool rises = sheet->sprite_count == 1 && names[0].has_number && names[0].number == 0;
    bool has_gap = false;
    bool has_stranger = false;
    for (uint32_t i = 1; i < sheet->frames.count; i++) {
        bool is_same = names[i].sprite == names[i - 1].sprite;
        bool is_numbered = names[i].has_number && names[i - 1].has_number;
        rises &= is_numbered && names[i].number > names[i - 1].number;
        has_gap |= is_same && is_numbered && names[i].number != names[i - 1].number + 1;
        has_stranger = has_stranger || (!is_same && is_numbered && names[i].number <= 1 &&
                                        !holds_a_tag(sheet, names[i].title));
    }
    for (uint32_t i = 0; rises && i < sheet->frames.count; i++) {
        numbers[i].in_sprite = names[i].number;
    }
    if (has_stranger) {
        importer_warn(sheet->importer, node_child(sheet->meta, "slices"),
                      "hit boxes may be on the wrong frames, as the frames' names suggest several "
                      "sprites or layers; export with the default item filename");
    } else if (has_gap && !rises) {
        warn_of_doubt(sheet, "the numbers in the frames' names have gaps");
    }
}

// A range of frames is numbered from 0 like a whole sprite. Only keys and tags past its end show
// it.
static void check_length(const SheetNames *sheet, const FrameNumber *numbers) {
    uint64_t length = 0;
    for (uint32_t i = 0; i < sheet->frames.count; i++) {
        if (sheet->frames.items[i].tag.length > 0 || numbers[i].slice_count == 0) {
            return;
        }
        length = MAX(length, (uint64_t)numbers[i].in_sprite + 1);
    }
    bool is_short = false;
    EACH_ITEM(tag, sheet->meta, "frameTags", "") {
        is_short |= node_count(sheet->importer, tag, "to", 0) >= length;
    }
    for (uint32_t i = 0; i < sheet->slices->count; i++) {
        const Slice *slice = &sheet->slices->items[i];
        for (uint32_t k = 0; k < slice->keys.count; k++) {
            // An empty key may end a slice just after the last frame.
            const SliceKey *key = &slice->keys.items[k];
            is_short |= key->frame >= length + (key->size.x > 0 ? 0 : 1);
        }
    }
    if (is_short) {
        warn_of_doubt(sheet, "the sprite has more frames than the sheet");
    }
}

bool frame_numbers_find(Importer *importer, const DocNode *frames, const DocNode *meta,
                        const Slices *slices, FrameNumbers *numbers) {
    SheetNames sheet = {importer, meta, slices, .sprite_count = 1};
    bool are_default = true;
    for (const DocNode *frame = frames->first; frame; frame = frame->next) {
        uint32_t index = sheet.frames.count;
        FrameName name = parse_name(slices->count > 0 ? frame_name(importer, frame) : "");
        sheet.sprite_count +=
            index > 0 && !parts_equal(name.title, sheet.frames.items[index - 1].title);
        name.sprite = sheet.sprite_count - 1;
        are_default &= name.is_default;
        if (!LIST_ADD(&sheet.frames, importer->work, name) ||
            !LIST_ADD(numbers, importer->work, (FrameNumber){index, 0, slices->count})) {
            return false;
        }
    }
    if (slices->count > 0 && sheet.frames.count > 0) {
        (are_default ? number_by_default_names : number_by_custom_names)(&sheet, numbers->items);
        check_length(&sheet, numbers->items);
    }
    return importer_ok(importer);
}
