#include "output.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "codec/json.h"

#define MAX_COLUMNS 12
#define COLUMN_GAP 2

static bool is_harmless(wchar_t character) {
    bool reorders = character == 0x61c || character == 0x200e || character == 0x200f ||
                    (character >= 0x2028 && character <= 0x202e) ||
                    (character >= 0x2066 && character <= 0x2069);
    return iswprint((wint_t)character) && !reorders;
}

static Phrase escape(const char *text) {
    Phrase safe = {0};
    size_t used = 0;
    const size_t room = sizeof safe.text - sizeof "\\u{10ffff}...";
    while (*text != '\0' && used < room) {
        wchar_t character = 0;
        size_t length = mbrtowc(&character, text, strnlen(text, 4), &(mbstate_t){0});
        char *out = safe.text + used;
        size_t left = sizeof safe.text - used;
        if (length > 4) {
            length = 1;
            (void)snprintf(out, left, "\\x%02x", (uint8_t)*text);
        } else if (is_harmless(character)) {
            memcpy(out, text, length);
        } else {
            (void)snprintf(out, left, "\\u{%x}", (unsigned)character);
        }
        used += strlen(out);
        text += length;
    }
    if (*text != '\0') {
        memcpy(safe.text + used, "...", sizeof "...");
    }
    return safe;
}

PRINTF_LIKE(1, 0) static Phrase format_phrase(const char *format, va_list arguments) {
    char text[sizeof(Phrase)];
    (void)vsnprintf(text, sizeof text, format, arguments);
    return escape(text);
}

Phrase phrase(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Phrase made = format_phrase(format, arguments);
    va_end(arguments);
    return made;
}

Phrase phrase_number(double number) {
    // Smaller than this is the rounding of a turn by a right angle.
    if (fabs(number) < 1e-12) {
        return phrase("0");
    }
    if (!(fabs(number) >= 1e-3 && fabs(number) < 1e15)) {
        return phrase("%.4g", number);
    }
    Phrase made = phrase("%.4f", number);
    size_t end = strlen(made.text);
    while (made.text[end - 1] == '0') {
        end--;
    }
    made.text[made.text[end - 1] == '.' ? end - 1 : end] = '\0';
    return made;
}

Phrase phrase_time(double time) {
    if (time == 0 || (fabs(time) >= 1e-3 && fabs(time) < 1e15)) {
        return phrase_number(time);
    }
    Phrase brief = phrase("%.15g", time);
    return strtod(brief.text, NULL) == time ? brief : phrase("%.17g", time);
}

Phrase phrase_count(size_t count, const char *one, const char *many) {
    return count == 0 ? phrase("no %s", many) : phrase("%zu %s", count, count == 1 ? one : many);
}

Phrase phrase_error(const CollideError *error) {
    return phrase("%s%s%s: %s", collide_code_name(error->code), *error->field ? " at " : "",
                  error->field, error->message);
}

Status complain(Status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Phrase line = format_phrase(format, arguments);
    va_end(arguments);
    (void)fflush(stdout);
    (void)fprintf(stderr, "collide: %s\n", line.text);
    return status;
}

Status complain_of(const CollideError *error) {
    return complain(error->code == COLLIDE_INVALID ? STATUS_MISUSE : STATUS_FAILED, "%s",
                    error->code >= COLLIDE_UNREACHABLE ? error->message : phrase_error(error).text);
}

void *require(void *block) {
    if (!block) {
        exit(complain(STATUS_FAILED, "out of memory"));
    }
    return block;
}

void grid_add(TextGrid *grid, const char *format, ...) {
    if (!grid->stream) {
        grid->stream = require(open_memstream(&grid->text, &grid->size));
    }
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(grid->stream, format, arguments);
    va_end(arguments);
    (void)fputc('\n', grid->stream);
}

Phrase grid_add_message(TextGrid *grid, const ProtobufCMessage *message) {
    char *text = NULL;
    FILE *stream = require(open_memstream(&text, &(size_t){0}));
    bool written = json_write_message(message, JSON_STYLE_SCENE, json_sink_file, stream);
    char *rest = require(fclose(stream) == 0 && written ? text : NULL);
    Phrase line = phrase("%s", strchr(text, '\n') ? "" : text);
    while (rest && !*line.text) {
        grid_add(grid, "%s", phrase("%s", strsep(&rest, "\n")).text);
    }
    free(text);
    return line;
}

typedef struct Cell {
    const char *text;
    int size;
    int width; // on the screen
    bool ends_row;
} Cell;

static Cell next_cell(const char **text) {
    Cell cell = {.text = *text, .size = (int)strcspn(*text, "\t\n")};
    const char *end = cell.text + cell.size;
    for (const char *at = cell.text; at < end;) {
        wchar_t character = 0;
        size_t length = mbrtowc(&character, at, (size_t)(end - at), &(mbstate_t){0});
        cell.width += length <= 4 ? MAX(wcwidth(character), 0) : 1;
        at += length <= 4 ? length : 1;
    }
    cell.ends_row = *end == '\n';
    *text = end + 1;
    return cell;
}

void grid_print(TextGrid *grid, int indent) {
    require(fclose(grid->stream) == 0 ? grid->text : NULL);
    int widths[MAX_COLUMNS] = {0};
    bool filled[MAX_COLUMNS] = {0};
    size_t row = 0;
    size_t column = 0;
    for (const char *at = grid->text; *at != '\0';) {
        Cell cell = next_cell(&at);
        widths[column] = MAX(widths[column], cell.width);
        filled[column] = filled[column] || (row > 0 && cell.size > 0);
        row += cell.ends_row;
        column = cell.ends_row ? 0 : column + 1;
    }
    int padding = indent;
    for (const char *at = grid->text; row > 1 && *at != '\0';) {
        Cell cell = next_cell(&at);
        if (filled[column] && cell.size > 0) {
            printf("%*s%.*s", padding, "", cell.size, cell.text);
            padding = -cell.width;
        }
        padding += filled[column] ? widths[column] + COLUMN_GAP : 0;
        column++;
        if (cell.ends_row) {
            putchar('\n');
            padding = indent;
            column = 0;
        }
    }
    free(grid->text);
    *grid = (TextGrid){0};
}

void print_json(const ProtobufCMessage *message, bool as_scene) {
    // main checks the stream at the end.
    if (json_write_message(message, as_scene ? JSON_STYLE_SCENE : JSON_STYLE_FULL, json_sink_file,
                           stdout)) {
        putchar('\n');
    }
}

void print_scene(const CollideRequest *scene, bool binary) {
    if (!binary) {
        print_json(&scene->base, true);
        return;
    }
    uint8_t *bytes = require(malloc(collide__v1__request__get_packed_size(scene) + 1));
    (void)fwrite(bytes, 1, collide__v1__request__pack(scene, bytes), stdout);
    free(bytes);
}
