// One line on standard error for each event, as text or as JSON:
//
//     LOG(LOG_WARN, "request refused", LOG_TEXT("peer", peer), LOG_NUMBER("bytes", size));
//
// The event is a constant, and whatever varies is a field. Fields are escaped, so a client's text
// can neither forge a line nor steer a terminal. Each LOG in the source has its own rate limit on
// lines, so a flood of one event hides no other; the next line that it writes says how many were
// `suppressed`. Thread-safe, and never waits for the reader.
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#include "base/macros.h"

typedef enum LogLevel {
    LOG_DEBUG,
    LOG_INFO,
    LOG_WARN,
    LOG_ERROR,
    LOG_OFF,
} LogLevel;

typedef enum LogFormat {
    LOG_AS_TEXT,
    LOG_AS_JSON,
} LogFormat;

// Call it before there are threads. Until then the level is LOG_OFF.
void log_configure(LogLevel level, LogFormat format);

// As the log and --log-level spell it.
const char *log_level_name(LogLevel level);

typedef struct LogField {
    const char *key;
    enum {
        LOG_FIELD_TEXT,
        LOG_FIELD_NUMBER
    } kind;
    const char *text; // any bytes; the field is left out if it is NULL or empty
    uint64_t number;
} LogField;

#define LOG_TEXT(name, value) ((LogField){name, LOG_FIELD_TEXT, .text = (value)})
#define LOG_NUMBER(name, value) ((LogField){name, LOG_FIELD_NUMBER, .number = (value)})

// Takes at least one field.
#define LOG(level, event, ...)                                                                     \
    do {                                                                                           \
        static LogSite log_site;                                                                   \
        const LogField log_fields[] = {__VA_ARGS__};                                               \
        log_write(&log_site, level, event, log_fields, COUNT_OF(log_fields));                      \
    } while (0)

typedef struct LogSite {
    _Atomic int64_t full_at; // milliseconds; each line moves it on
    _Atomic uint64_t suppressed;
} LogSite;

void log_write(LogSite *site, LogLevel level, const char *event, const LogField *fields,
               size_t count);
