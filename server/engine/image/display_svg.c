#include "image/display.h"
#include "image/font.h"

// At this size the usual fixed-width fonts advance by FONT_ADVANCE.
#define FONT_SIZE 11.6

static bool write_colour(Buffer *file, const char *attribute, Colour colour, Error *error) {
    if (!colour) {
        return true;
    }
    return buffer_print(file, error, " %s=\"#%06x\"", attribute, colour >> 8) &&
           ((colour & 0xff) == 0xff ||
            buffer_print(file, error, " %s-opacity=\"%.2f\"", attribute, (colour & 0xff) / 255.0));
}

// Writes a reference for every character that could be markup, or is not ASCII.
static bool write_escaped(Buffer *file, const char *text, Error *error) {
    bool written = true;
    while (written && *text) {
        uint32_t character = font_next_character(&text);
        const char *entity = character == '<'   ? "lt"
                             : character == '>' ? "gt"
                             : character == '&' ? "amp"
                                                : NULL;
        written = entity            ? buffer_print(file, error, "&%s;", entity)
                  : character > '~' ? buffer_print(file, error, "&#x%x;", character)
                                    : buffer_print(file, error, "%c", (char)character);
    }
    return written;
}

static bool write_text(Buffer *file, const Mark *mark, Vertex corner, Error *error) {
    return buffer_print(file, error, "<text x=\"%.0f\" y=\"%.0f\"", corner.x,
                        corner.y + FONT_BASELINE) &&
           write_colour(file, "fill", mark->style.stroke, error) &&
           buffer_print(file, error, ">") && write_escaped(file, mark->text, error) &&
           buffer_print(file, error, "</text>\n");
}

// To two places. Most of a file is these, and printf takes ten times as long.
static char *prepend_number(char *text, float number) {
    long long hundredths = llroundf(fabsf(number) * 100);
    for (int place = -2; place <= 0 || hundredths > 0; place++, hundredths /= 10) {
        if (place == 0) {
            *--text = '.';
        }
        *--text = (char)('0' + hundredths % 10);
    }
    if (number < 0) {
        *--text = '-';
    }
    return text;
}

static bool write_vertex(Buffer *file, Vertex vertex, Error *error) {
    char room[48];
    char *end = room + sizeof room;
    char *text = prepend_number(end, vertex.y);
    *--text = ' ';
    text = prepend_number(text, vertex.x);
    *--text = vertex.starts ? 'M' : 'L';
    return buffer_append(file, text, (size_t)(end - text), error);
}

static bool write_path(Buffer *file, const Mark *mark, const Vertex *vertices, Work *work) {
    Error *error = &work->error;
    const Style *style = &mark->style;
    bool written = buffer_print(file, error, "<path d=\"");
    for (uint32_t i = 0; written && i < mark->count; i++) {
        written = work_poll(work, 4) && write_vertex(file, vertices[i], error);
    }
    return written && buffer_print(file, error, "\"") &&
           write_colour(file, "fill", style->fill, error) &&
           write_colour(file, "stroke", style->stroke, error) &&
           (!style->stroke || buffer_print(file, error, " stroke-width=\"%.2g\"", style->width)) &&
           (!style->dashed || buffer_print(file, error, " stroke-dasharray=\"%g %g\"", DASH_LENGTH,
                                           DASH_PERIOD - DASH_LENGTH)) &&
           buffer_print(file, error, "/>\n");
}

bool display_write_svg(const Display *display, Buffer *file) {
    Work *work = display->work;
    bool written =
        buffer_print(file, &work->error,
                     "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%u\" height=\"%u\""
                     " viewBox=\"0 0 %.1f %.1f\" fill=\"none\" stroke-linecap=\"round\""
                     " stroke-linejoin=\"round\" font-family=\"monospace\" font-size=\"%g\">\n"
                     "<rect width=\"100%%\" height=\"100%%\" fill=\"#%06x\"/>\n",
                     display->width, display->height, display->page.max.x, display->page.max.y,
                     FONT_SIZE, display->background >> 8);
    for (uint32_t i = 0; written && i < display->marks.count; i++) {
        const Mark *mark = &display->marks.items[i];
        const Vertex *vertices = display->vertices.items + mark->first;
        written =
            work_poll(work, 100) && (mark->text ? write_text(file, mark, vertices[0], &work->error)
                                                : write_path(file, mark, vertices, work));
    }
    return written && buffer_print(file, &work->error, "</svg>\n");
}
