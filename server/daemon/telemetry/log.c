#include "telemetry/log.h"

#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "codec/utf8.h"
#include "telemetry/clock.h"

// Each call site has a token bucket: this many lines at once, and then one in each interval.
#define BURST_LINES INT64_C(100)
#define INTERVAL_MILLISECONDS 200

// A value is cut where this much of the line is left, so that the later fields still fit.
#define SPARE_BYTES 512

static LogLevel least_level = LOG_OFF;
static LogFormat line_format;

// A pipe takes this much in one piece, so the lines of two threads never mix.
typedef struct LogLine {
    char text[PIPE_BUF];
    size_t size;
} LogLine;

void log_configure(LogLevel level, LogFormat format) {
    least_level = level;
    line_format = format;
}

const char *log_level_name(LogLevel level) {
    static const char *const names[] = {"debug", "info", "warn", "error", "off"};
    return names[level];
}

PRINTF_LIKE(2, 3) static void add(LogLine *line, const char *format, ...) {
    size_t room = sizeof line->text - line->size;
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(line->text + line->size, room, format, arguments);
    va_end(arguments);
    line->size += MIN(length, room - 1);
}

// Control codes, line separators, and the marks that change the direction of writing.
static bool is_display_control(uint32_t code) {
    return code < 0x20 || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

// As a JSON string, in both formats.
static void add_quoted(LogLine *line, const char *text) {
    add(line, "\"");
    while (*text && line->size < sizeof line->text - SPARE_BYTES) {
        uint32_t code = 0;
        int length = (int)utf8_decode((const uint8_t *)text, UTF8_MAX_BYTES, &code);
        if (length == 0) {
            add(line, "\\ufffd");
        } else if (is_display_control(code)) {
            add(line, "\\u%04" PRIx32, code);
        } else {
            add(line, "%s%.*s", code == '"' || code == '\\' ? "\\" : "", length, text);
        }
        text += MAX(length, 1);
    }
    add(line, "%s\"", *text ? "..." : "");
}

static bool is_short_word(const char *text) {
    size_t length = 0;
    while (text[length] > ' ' && text[length] <= '~' && !strchr("\"\\=", text[length])) {
        length++;
    }
    return text[length] == '\0' && length < SPARE_BYTES / 4;
}

static void add_field(LogLine *line, LogField field) {
    if (field.kind == LOG_FIELD_TEXT && (!field.text || !*field.text)) {
        return;
    }
    add(line, line_format == LOG_AS_JSON ? ",\"%s\":" : " %s=", field.key);
    if (field.kind == LOG_FIELD_NUMBER) {
        add(line, "%" PRIu64, field.number);
    } else if (line_format == LOG_AS_TEXT && is_short_word(field.text)) {
        add(line, "%s", field.text);
    } else {
        add_quoted(line, field.text);
    }
}

static void add_heading(LogLine *line, LogLevel level, const char *event) {
    struct timespec now;
    struct tm calendar;
    char date[32];
    clock_gettime(CLOCK_REALTIME, &now);
    (void)strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%S", gmtime_r(&now.tv_sec, &calendar));
    add(line,
        line_format == LOG_AS_JSON ? "{\"time\":\"%s.%03ldZ\",\"level\":\"%s\",\"event\":\"%s\""
                                   : "%s.%03ldZ %-5s %s",
        date, now.tv_nsec / 1000000, log_level_name(level), event);
}

// The bucket is one number, the time at which it will be full again (the generic cell rate
// algorithm).
static bool take_token(LogSite *site) {
    int64_t now = clock_now() / 1000000;
    int64_t full_at = atomic_load(&site->full_at);
    int64_t next;
    do {
        next = MAX(full_at, now) + INTERVAL_MILLISECONDS;
        if (next - now > BURST_LINES * INTERVAL_MILLISECONDS) {
            return false;
        }
    } while (!atomic_compare_exchange_weak(&site->full_at, &full_at, next));
    return true;
}

// A pipe that nobody drains must cost lines, not ticks.
static bool reader_has_room(void) {
    struct pollfd output = {.fd = STDERR_FILENO, .events = POLLOUT};
    return poll(&output, 1, 0) == 1 && (output.revents & POLLOUT);
}

void log_write(LogSite *site, LogLevel level, const char *event, const LogField *fields,
               size_t count) {
    if (level < least_level) {
        return;
    }
    if (!take_token(site) || !reader_has_room()) {
        atomic_fetch_add(&site->suppressed, 1);
        return;
    }
    LogLine line;
    line.size = 0;
    add_heading(&line, level, event);
    for (size_t i = 0; i < count; i++) {
        add_field(&line, fields[i]);
    }
    uint64_t suppressed = atomic_exchange(&site->suppressed, 0);
    if (suppressed > 0) {
        add_field(&line, LOG_NUMBER("suppressed", suppressed));
    }
    add(&line, line_format == LOG_AS_JSON ? "}\n" : "\n");
    if (write(STDERR_FILENO, line.text, line.size) < 0) {
        atomic_fetch_add(&site->suppressed, suppressed + 1);
    }
}
