// Writing to a terminal, where text from a file or a server must stay text.
#pragma once

#include <stdio.h>

#include "base/macros.h"
#include "collide/client.h"

// The program's exit statuses.
typedef enum Status {
    STATUS_DONE,
    STATUS_FAILED, // a command failed, or the server could not be reached
    STATUS_MISUSE, // a wrong call, or a file that cannot be read or written
} Status;

// A short string by value, so that one call can format several.
typedef struct Phrase {
    char text[1024];
} Phrase;

// Control characters, marks that reorder text and broken UTF-8 become escapes, and so do tabs and
// line ends. What is too long for a Phrase ends in "...".
PRINTF_LIKE(1, 2) Phrase phrase(const char *format, ...);

// To four decimals, for people; --json has every digit.
Phrase phrase_number(double number);

// To four decimals, or else in full: collide replay can find its frame again.
Phrase phrase_time(double time);

// For example "1 body" or "3 bodies".
Phrase phrase_count(size_t count, const char *one, const char *many);

// For example "INVALID at raycast.start.x: ...".
Phrase phrase_error(const CollideError *error);

// One line on standard error. Returns `status`.
PRINTF_LIKE(2, 3) Status complain(Status status, const char *format, ...);
Status complain_of(const CollideError *error);

// For memory that the program cannot go on without: exits if it is NULL.
void *require(void *block);

// Rows of cells that are printed in columns. Zero is an empty one.
typedef struct TextGrid {
    FILE *stream;
    char *text;
    size_t size;
} TextGrid;

// Tabs part the cells. The first row is the heading.
PRINTF_LIKE(2, 3) void grid_add(TextGrid *grid, const char *format, ...);

// Any message, written as a scene would be. Returns it if it fits one line, and else adds its
// lines.
Phrase grid_add_message(TextGrid *grid, const ProtobufCMessage *message);

// Leaves out the columns that have only a heading, and frees the grid.
void grid_print(TextGrid *grid, int indent);

// On standard output, with a line end.
void print_json(const ProtobufCMessage *message, bool as_scene);

// On standard output, in JSON or in protobuf.
void print_scene(const CollideRequest *scene, bool binary);
