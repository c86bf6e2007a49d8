#include "codec/json_parse.h"

#include <string.h>

#include "codec/allocator.h"
#include "codec/text.h"

#define INVALID COLLIDE__V1__CODE__CODE_INVALID

typedef struct Feed {
    const char *next;
    size_t left;
    const JsonOptions *options;
    CodecError *error;
    bool stopped;
} Feed;

bool json_poll(const JsonOptions *options, CodecError *error) {
    return !options->poll || options->poll(options->context) ||
           codec_error_set(error, COLLIDE__V1__CODE__CODE_TIMEOUT, "stopped while reading JSON");
}

// An upper bound on what jansson allocates, malloc's headers included. Its allocator can only be
// replaced for the whole process, which a library must not do; but every value that it makes is
// announced by one of these characters.
static size_t estimate_memory(const char *text, size_t length) {
    static const uint16_t cost[256] = {
        ['{'] = 256, ['['] = 160, [':'] = 80, [','] = 56, ['"'] = 24};
    // The longest token is kept in a buffer that doubles, and then copied.
    size_t total = 256 + 4 * length;
    for (size_t i = 0; i < length; i++) {
        total += cost[(uint8_t)text[i]];
    }
    return total;
}

static size_t feed_parser(void *buffer, size_t room, void *context) {
    Feed *feed = context;
    feed->stopped = feed->stopped || !json_poll(feed->options, feed->error);
    size_t count = feed->stopped ? 0 : feed->left < room ? feed->left : room;
    memcpy(buffer, feed->next, count);
    feed->next += count;
    feed->left -= count;
    return count;
}

static bool ends_with(const char *text, size_t end, const char *word) {
    return end >= strlen(word) && strncmp(text + end - strlen(word), word, strlen(word)) == 0;
}

// The habits of other languages. `end` is just past the token that jansson could not take.
static const char *explain_syntax(const char *text, size_t end) {
    char token = text[end > 0 ? end - 1 : 0];
    if (token == '/' || token == '#') {
        return "; JSON has no comments";
    }
    if (token == '\'') {
        return "; JSON needs double quotes";
    }
    if (ends_with(text, end, "NaN") || ends_with(text, end, "Infinity")) {
        return "; JSON has no such number";
    }
    size_t before = end > 0 ? end - 1 : 0;
    while (before > 0 && strchr(" \t\n", text[before - 1])) {
        before--;
    }
    bool trailing = (token == '}' || token == ']') && before > 0 && text[before - 1] == ',';
    return trailing ? "; JSON allows no comma after the last item" : "";
}

static json_t *parse_text(const char *text, size_t length, const JsonOptions *options,
                          CodecError *error) {
    if (strspn(text, " \t\n") == length) {
        codec_error_set(error, INVALID, "there is no JSON: the text is empty");
        return NULL;
    }
    Feed feed = {.next = text, .left = length, .options = options, .error = error};
    size_t flags = JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL;
    json_error_t fault;
    json_t *root = json_load_callback(feed_parser, &feed, flags, &fault);
    if (feed.stopped) {
        json_decref(root);
        return NULL;
    }
    if (!root) {
        const char *advice =
            json_error_code(&fault) == json_error_invalid_utf8
                ? "; save it as UTF-8"
                : explain_syntax(text, (size_t)(fault.position > 0 ? fault.position : 0));
        codec_error_set(error, INVALID, "line %d, column %d: %s%s", fault.line, fault.column,
                        fault.text, advice);
    }
    return root;
}

json_t *json_parse(const uint8_t *data, size_t size, const JsonOptions *options,
                   CodecError *error) {
    size_t length;
    char *text = text_decode(data, size, options->allocator, &length, error);
    if (!text) {
        return NULL;
    }
    json_t *root = NULL;
    void *deposit = allocator_take(options->allocator, estimate_memory(text, length), error);
    if (deposit) {
        root = parse_text(text, length, options, error);
        allocator_free(options->allocator, deposit);
    }
    allocator_free(options->allocator, text);
    return root;
}
