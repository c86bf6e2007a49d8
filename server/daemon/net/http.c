// HTTP/1.1 as a channel: gathers each request, and puts a head on each response.
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "net/routes.h"
#include "telemetry/log.h"

// A refused body up to this size is read all the same, so that the connection can be kept.
#define MAX_SKIPPED_BODY ((uint64_t)16 << 10)

static const char *reason_of(int status) {
    static const char *const reasons[HTTP_STATUS_COUNT] = {
        [200] = "OK",
        [400] = "Bad Request",
        [401] = "Unauthorized",
        [403] = "Forbidden",
        [404] = "Not Found",
        [405] = "Method Not Allowed",
        [409] = "Conflict",
        [413] = "Content Too Large",
        [415] = "Unsupported Media Type",
        [503] = "Service Unavailable",
    };
    return reasons[status];
}

static int status_of(ErrorCode refusal) {
    switch (refusal) {
    case ERROR_NONE:
        return 200;
    case ERROR_DENIED:
        return 403;
    case ERROR_NOT_FOUND:
    case ERROR_OUT_OF_HISTORY:
        return 404;
    case ERROR_CONFLICT:
        return 409;
    case ERROR_LIMIT:
        return 413;
    case ERROR_TIMEOUT:
    case ERROR_UNAVAILABLE:
        return 503;
    default:
        return 400;
    }
}

static void transaction_free(void *state) {
    Transaction *transaction = state;
    http_reader_free(transaction->reader);
    memory_free(transaction);
}

static Transaction *transaction_new(Channel *channel, Error *error) {
    // Not charged: a server whose memory is spent must still answer its probes. The head is small.
    Transaction *transaction = memory_new_zeroed(NULL, sizeof *transaction, error);
    if (!transaction) {
        return NULL;
    }
    transaction->channel = channel;
    transaction->encoding = ENCODING_JSON;
    transaction->reader = http_reader_new(error);
    if (!transaction->reader) {
        transaction_free(transaction);
        return NULL;
    }
    return transaction;
}

typedef struct HttpDate {
    char text[sizeof "Thu, 01 Jan 1970 00:00:00 GMT"];
} HttpDate;

// The server never leaves the C locale, whose names are those of HTTP.
static HttpDate date_now(void) {
    HttpDate date = {0};
    struct tm parts = {0};
    gmtime_r(&(time_t){time(NULL)}, &parts);
    (void)strftime(date.text, sizeof date.text, "%a, %d %b %Y %H:%M:%S GMT", &parts);
    return date;
}

// The body is what the output holds from `start` on.
static bool add_head(Transaction *transaction, size_t start, ErrorCode refusal) {
    Channel *channel = transaction->channel;
    ByteQueue *output = &channel->output;
    int status = transaction->status ? transaction->status : status_of(refusal);
    const char *media_type = transaction->media_type;
    if (refusal != ERROR_NONE || !media_type) {
        media_type = transaction->binary_type ? transaction->binary_type : MEDIA_JSON;
    }
    const char *origin = transaction->origin;
    char head[MAX_RESPONSE_HEAD];
    int size = snprintf(head, sizeof head,
                        "HTTP/1.1 %d %s\r\n"
                        "Date: %s\r\n"
                        "Content-Type: %s\r\n"
                        "Content-Length: %zu\r\n"
                        "Connection: %s\r\n"
                        "Cache-Control: no-store\r\n"
                        "X-Content-Type-Options: nosniff\r\n"
                        "Cross-Origin-Resource-Policy: same-origin\r\n"
                        "%s%.*s%s%s\r\n",
                        status, reason_of(status), date_now().text, media_type,
                        output->buffer.size - start, transaction->is_last ? "close" : "keep-alive",
                        origin ? "Access-Control-Allow-Origin: " : "", MAX_ORIGIN_BYTES,
                        origin ? origin : "", origin ? "\r\n" : "",
                        transaction->headers ? transaction->headers : "");
    if (transaction->head && strcmp(transaction->head->method, "HEAD") == 0) {
        output->buffer.size = start;
    }
    channel->server->traffic.http_responses[status]++;
    return byte_queue_insert(output, start, (Bytes){(uint8_t *)head, (size_t)size}, &(Error){0});
}

static bool http_wrap(Channel *channel, size_t start, ErrorCode refusal) {
    Transaction *transaction = channel->state;
    channel_end_session(channel);
    transaction->is_last |= channel->server->stopping && byte_queue_size(&channel->input) == 0;
    if (!add_head(transaction, start, refusal)) {
        return false;
    }
    channel->ended = transaction->is_last;
    channel_reset(channel, &http_protocol, NULL);
    return true;
}

static void transaction_refuse(Transaction *transaction) {
    Channel *channel = transaction->channel;
    const Error *why = &transaction->refusal;
    // A browser asks for its icon, and a balancer for readiness: neither is an operator's concern.
    bool is_routine = why->code == ERROR_NOT_FOUND || why->code == ERROR_UNAVAILABLE;
    LOG(is_routine ? LOG_DEBUG : LOG_WARN, "http request refused",
        LOG_TEXT("peer", channel->session_options.peer),
        LOG_NUMBER("status", transaction->status ? transaction->status : status_of(why->code)),
        LOG_TEXT("origin", transaction->head ? http_header(transaction->head, "Origin") : NULL),
        LOG_TEXT("cause", why->message));
    size_t start = channel->output.buffer.size;
    bool appended = service_refuse(why, transaction->encoding, &channel->output.buffer);
    channel_finish_reply(channel, start, (Served){.refusal = why->code, .must_close = !appended});
}

// For a request whose end will not be found.
static void refuse_and_close(Transaction *transaction) {
    transaction->is_last = true;
    transaction_refuse(transaction);
}

static bool check_size(Transaction *transaction, uint64_t size) {
    return size <= channel_max_request(transaction->channel) ||
           channel_too_large(transaction->channel, &transaction->refusal);
}

static void choose_encoding(Transaction *transaction) {
    static const char *const binary_types[] = {"application/protobuf", "application/x-protobuf"};
    const HttpHead *head = transaction->head;
    for (size_t i = 0; i < COUNT_OF(binary_types) && strcmp(head->method, "POST") == 0; i++) {
        if (http_header_is(head, "Content-Type", binary_types[i])) {
            transaction->encoding = ENCODING_BINARY;
            transaction->binary_type = binary_types[i];
        }
    }
}

// A compressed body would otherwise be refused as a malformed message.
static void refuse_if_compressed(Transaction *transaction) {
    const HttpHead *head = transaction->head;
    const char *content = http_header(head, "Content-Encoding");
    const char *transfer = http_header(head, "Transfer-Encoding");
    bool in_content = content && content[0] && strcasecmp(content, "identity") != 0;
    bool in_transfer = transfer && strcasecmp(transfer, "chunked") != 0;
    if ((in_content || in_transfer) && transaction->refusal.code == ERROR_NONE) {
        transaction->status = 415;
        transaction->headers = "Accept-Encoding: identity\r\n";
        error_set(&transaction->refusal, ERROR_UNSUPPORTED,
                  "the server does not decompress a body: send it with no %s-Encoding of gzip or "
                  "the like",
                  in_content ? "Content" : "Transfer");
    }
}

static void take_head(Transaction *transaction, const HttpHead *head) {
    transaction->head = head;
    transaction->is_last = !head->keep_alive || channel_is_on_probation(transaction->channel);
    choose_encoding(transaction);
    route_resolve(transaction);
    refuse_if_compressed(transaction);
    bool fits =
        head->body_bytes == HTTP_UNKNOWN_LENGTH || check_size(transaction, head->body_bytes);
    bool is_waiting = head->awaits_continue;
    bool is_refused = transaction->refusal.code != ERROR_NONE;
    if (!fits || (is_refused && (is_waiting || head->body_bytes > MAX_SKIPPED_BODY))) {
        refuse_and_close(transaction);
    } else if (is_waiting &&
               !buffer_print(&transaction->channel->output.buffer, &transaction->refusal,
                             "HTTP/1.1 100 Continue\r\n\r\n")) {
        channel_dismiss(transaction->channel, DISMISS_NO_MEMORY, &transaction->refusal);
    }
}

static void transaction_answer(Transaction *transaction, Bytes body, Work *work) {
    Channel *channel = transaction->channel;
    size_t start = channel->output.buffer.size;
    transaction->body = body;
    transaction->work = work;
    if (!route_run(transaction)) {
        channel->output.buffer.size = start;
        transaction_refuse(transaction);
    } else if (channel->protocol == &http_protocol) { // it has not been upgraded
        channel_finish_reply(channel, start, transaction->served);
    }
}

// A body that came in one piece is run where it lies.
static void take_body(Transaction *transaction, Bytes piece, bool is_end, Work *work) {
    ByteQueue *gathered = &transaction->channel->message;
    bool is_whole = is_end && gathered->buffer.size == 0;
    if (!check_size(transaction, gathered->buffer.size + piece.size) ||
        (!is_whole &&
         !buffer_append(&gathered->buffer, piece.data, piece.size, &transaction->refusal))) {
        refuse_and_close(transaction);
    } else if (is_end && transaction->refusal.code != ERROR_NONE) {
        transaction_refuse(transaction);
    } else if (is_end) {
        transaction_answer(transaction, is_whole ? piece : byte_queue_bytes(gathered), work);
    }
}

static void http_step(Channel *channel, Work *work) {
    if (!channel->state) {
        channel->state = transaction_new(channel, &work->error);
    }
    Transaction *transaction = channel->state;
    if (!transaction) {
        channel_dismiss(channel, DISMISS_NO_MEMORY, &work->error);
        return;
    }
    HttpProgress progress =
        http_read(transaction->reader, byte_queue_bytes(&channel->input), &transaction->refusal);
    channel->input.taken += progress.taken;
    channel->mid_request = progress.has_begun;
    switch (progress.event) {
    case HTTP_NEED_MORE:
        break;
    case HTTP_GOT_HEAD:
        take_head(transaction, progress.head);
        break;
    case HTTP_GOT_BODY:
    case HTTP_GOT_END:
        take_body(transaction, progress.body, progress.event == HTTP_GOT_END, work);
        break;
    case HTTP_FAILED:
        refuse_and_close(transaction);
        break;
    }
}

static bool http_write_closing(Channel *channel, const Error *why) {
    // A browser that connected ahead of need would take a refusal for the answer to its request.
    if (!why || (why->code == ERROR_DENIED && !channel->mid_request)) {
        return true;
    }
    const Transaction *interrupted = channel->state;
    Transaction last = {.channel = channel,
                        .encoding = interrupted ? interrupted->encoding : ENCODING_JSON,
                        .binary_type = interrupted ? interrupted->binary_type : NULL,
                        .origin = interrupted ? interrupted->origin : NULL,
                        .is_last = true};
    size_t start = channel->output.buffer.size;
    return service_refuse(why, last.encoding, &channel->output.buffer) &&
           add_head(&last, start, why->code);
}

const Protocol http_protocol = {
    .name = "http",
    .step = http_step,
    .wrap = http_wrap,
    .write_closing = http_write_closing,
    .free_state = transaction_free,
};
