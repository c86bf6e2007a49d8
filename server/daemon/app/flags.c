#include "app/flags.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MAX_WORKERS 1024

#define MAX_BYTES (UINT64_C(1) << 50)

static void *field_of(DaemonOptions *options, const Flag *flag) {
    return (char *)options + flag->offset;
}

// The index of `value` among the words, which end with NULL; or -1.
static int choose(const char *value, const char *const *words) {
    for (int i = 0; words[i]; i++) {
        if (strcasecmp(value, words[i]) == 0) {
            return i;
        }
    }
    return -1;
}

static bool refuse_value(const char *value, const char *expected, Error *error) {
    return error_set(error, ERROR_INVALID, "'%s' is not %s", value, expected);
}

// The unit may be written K, Ki or KiB, and so on up to T.
static bool read_number(const char *value, bool has_unit, uint64_t most, uint64_t *number,
                        Error *error) {
    static const char prefixes[] = "KMGT";
    char *unit = NULL;
    errno = 0;
    *number = strtoull(value, &unit, 10);
    const char *prefix = has_unit && *unit ? strchr(prefixes, toupper((uint8_t)*unit)) : NULL;
    bool is_unit = prefix && choose(unit + 1, (const char *const[]){"", "i", "iB", NULL}) >= 0;
    if (!isdigit((uint8_t)value[0]) || (*unit && !is_unit)) {
        return refuse_value(value, has_unit ? "a size, such as 65536 or 16MiB" : "a whole number",
                            error);
    }
    int shift = is_unit ? 10 * (int)(prefix - prefixes + 1) : 0;
    if (errno != 0 || *number == 0 || *number > most >> shift) {
        return error_set(error, ERROR_INVALID, "'%s' is not from 1 to %" PRIu64, value, most);
    }
    *number <<= shift;
    return true;
}

static bool set_limit(DaemonOptions *options, const Flag *flag, const char *value, Error *error) {
    const ServerLimits *limits = &options->limits;
    uint64_t *limit = field_of(options, flag);
    bool is_memory = limit == &limits->engine.scratch_bytes.most ||
                     limit == &limits->engine.world_bytes.most ||
                     limit == &limits->memory_bytes.most || limit == &limits->record_bytes.most;
    return read_number(value, strstr(flag->name, "-bytes"),
                       is_memory ? MAX_BYTES : GREATEST_COUNT_LIMIT, limit, error);
}

static bool set_workers(DaemonOptions *options, const Flag *flag, const char *value, Error *error) {
    (void)flag;
    uint64_t workers = 0;
    bool ok = read_number(value, false, MAX_WORKERS, &workers, error);
    options->workers = (uint32_t)workers;
    return ok;
}

static bool set_switch(DaemonOptions *options, const Flag *flag, const char *value, Error *error) {
    int choice = choose(value, (const char *const[]){"false", "true", "0", "1", "no", "yes", NULL});
    *(bool *)field_of(options, flag) = choice % 2 == 1;
    return choice >= 0 || refuse_value(value, "true or false", error);
}

static bool set_endpoint(DaemonOptions *options, const Flag *flag, const char *value,
                         Error *error) {
    bool is_http = strcmp(flag->name, "http") == 0;
    if (is_http && strcmp(value, "off") == 0) {
        return true;
    }
    Endpoint *endpoint = &options->endpoints[options->endpoint_count++];
    endpoint->protocol = is_http ? &http_protocol : &stream_protocol;
    return address_parse(value, &endpoint->address, error);
}

static bool set_path(DaemonOptions *options, const Flag *flag, const char *value, Error *error) {
    *(const char **)field_of(options, flag) = value;
    return value[0] || refuse_value(value, "a path", error);
}

// As a browser spells it, or it would never match.
static bool set_origin(DaemonOptions *options, const Flag *flag, const char *value, Error *error) {
    (void)flag;
    const char *host = strstr(value, "://");
    bool is_origin = host && host != value && host[3] && !strpbrk(host + 3, "/*") &&
                     strlen(value) <= MAX_ORIGIN_BYTES;
    for (const char *next = value; is_origin && *next; next++) {
        is_origin = isgraph((uint8_t)*next);
    }
    options->origins[options->origin_count++] = value;
    return is_origin || refuse_value(value, "an origin, such as https://example.com:8080", error);
}

static bool set_preload(DaemonOptions *options, const Flag *flag, const char *value, Error *error) {
    (void)flag;
    size_t length = strcspn(value, "=");
    if (length == 0 || !value[length] || !value[length + 1]) {
        return refuse_value(value, "NAME=SCENE", error);
    }
    char *world = arena_alloc(&options->memory, length + 1, error);
    if (world) {
        snprintf(world, length + 1, "%s", value);
        options->preloads[options->preload_count++] = (Preload){world, value + length + 1};
    }
    return world != NULL;
}

static bool set_simd(DaemonOptions *options, const Flag *flag, const char *value, Error *error) {
    (void)flag;
    int choice = choose(value, (const char *const[]){"scalar", "auto", NULL});
    options->simd = choice == 1;
    return choice >= 0 || refuse_value(value, "auto or scalar", error);
}

static bool set_log_level(DaemonOptions *options, const Flag *flag, const char *value,
                          Error *error) {
    (void)flag;
    for (LogLevel level = LOG_DEBUG; level <= LOG_OFF; level++) {
        if (strcasecmp(value, log_level_name(level)) == 0) {
            options->log_level = level;
            return true;
        }
    }
    return refuse_value(value, "debug, info, warn, error or off", error);
}

static bool set_log_format(DaemonOptions *options, const Flag *flag, const char *value,
                           Error *error) {
    (void)flag;
    int choice = choose(value, (const char *const[]){"text", "json", NULL});
    options->log_format = choice == 1 ? LOG_AS_JSON : LOG_AS_TEXT;
    return choice >= 0 || refuse_value(value, "text or json", error);
}

#define LIMIT_FLAG(field, name, value, text)                                                       \
    {name, "N", text, .set = set_limit, .offset = offsetof(DaemonOptions, limits.field.most)},
#define ENGINE_FLAG(field, ...) LIMIT_FLAG(engine.field, __VA_ARGS__)

const Flag flags[] = {
    {"listen", "ADDRESS", "accept sessions on HOST:PORT or unix:PATH", "127.0.0.1:7420",
     .set = set_endpoint, .repeats = true},
    {"http", "ADDRESS", "serve HTTP and WebSocket there, or 'off'", "127.0.0.1:7421",
     .set = set_endpoint},
    {"workers", "N", "requests that run at once (default: the CPUs that the cgroup allows)",
     .set = set_workers},
    {"token-file", "FILE", "require a token from this file", .set = set_path,
     .offset = offsetof(DaemonOptions, token_files.write)},
    {"read-token-file", "FILE", "admit readers with a token from this file", .set = set_path,
     .offset = offsetof(DaemonOptions, token_files.read)},
    {"no-auth", NULL, "listen beyond loopback with no token", .set = set_switch,
     .offset = offsetof(DaemonOptions, no_auth)},
    {"allow-origin", "ORIGIN", "let web pages of this origin use HTTP", .set = set_origin,
     .repeats = true},
    {"preload", "NAME=SCENE", "start with a world made from a scene file", .set = set_preload,
     .repeats = true},
    {"record", "FOLDER", "keep every frame and shot of each named world there", .set = set_path,
     .offset = offsetof(DaemonOptions, record)},
    {"inspect", "FILE", "show this recording in the inspector", .set = set_path,
     .offset = offsetof(DaemonOptions, inspect)},
    {"simd", "MODE", "'auto' or 'scalar'; the answers are the same", "auto", .set = set_simd},
    {"log-level", "LEVEL", "debug, info, warn, error or off", "info", .set = set_log_level},
    {"log-format", "FORMAT", "text or json", "text", .set = set_log_format},
    EACH_ENGINE_LIMIT(ENGINE_FLAG) EACH_SERVER_LIMIT(LIMIT_FLAG)};

const size_t flag_count = COUNT_OF(flags);

bool flag_is_limit(const Flag *flag) {
    return flag->set == set_limit;
}
