// What each HTTP route does.
#include <string.h>

#include "inspector/inspector.h"
#include "net/guard.h"
#include "net/parameters.h"
#include "net/websocket.h"

#define MEDIA_METRICS "text/plain; version=0.0.4; charset=utf-8"

typedef void Handler(Transaction *transaction, Bytes body, Work *work);

struct Route {
    const char *method;
    const char *path; // a '*' stands for a world's name
    Access access;    // the least; what a request may change is for the service to say
    Handler *handler;
};

static Buffer *reply_of(const Transaction *transaction) {
    return &transaction->conversation->output.buffer;
}

static void respond_with(Transaction *transaction, const void *data, size_t size,
                         const char *media_type) {
    size_t start = reply_of(transaction)->size;
    if (!buffer_append(reply_of(transaction), data, size, &transaction->refusal)) {
        transaction_refuse(transaction);
        return;
    }
    transaction->media_type = media_type;
    conversation_settle(transaction->conversation, start, (Served){0});
}

static void visit(Transaction *transaction, const OneShot *visit, Bytes body, Work *work) {
    Conversation *conversation = transaction->conversation;
    if (!conversation_begin_session(conversation, NULL, visit->access, &transaction->refusal)) {
        transaction_refuse(transaction);
        return;
    }
    size_t start = reply_of(transaction)->size;
    conversation_settle(conversation, start,
                        session_serve_one_shot(conversation->session, visit, body,
                                               transaction->encoding, reply_of(transaction), work));
}

static void post_run(Transaction *transaction, Bytes body, Work *work) {
    if (!parameters_read(transaction->head->query, NULL, 0, &transaction->refusal)) {
        transaction_refuse(transaction);
        return;
    }
    visit(transaction, &(OneShot){.access = transaction->access}, body, work);
}

static void post_world(Transaction *transaction, Bytes body, Work *work) {
    OneShot to = {.access = transaction->access, .world = transaction->world};
    Parameter read_only = {.name = "read_only"};
    if (!parameters_read(transaction->head->query, &read_only, 1, &transaction->refusal) ||
        !parameter_flag(&read_only, &to.read_only, &transaction->refusal)) {
        transaction_refuse(transaction);
        return;
    }
    visit(transaction, &to, body, work);
}

static void get_worlds(Transaction *transaction, Bytes body, Work *work) {
    (void)body;
    Conversation *conversation = transaction->conversation;
    size_t start = reply_of(transaction)->size;
    conversation_settle(
        conversation, start,
        service_list_worlds(conversation->site->service, reply_of(transaction), work));
}

static void get_picture(Transaction *transaction, Bytes body, Work *work) {
    (void)body;
    Conversation *conversation = transaction->conversation;
    PictureOptions options = {.world = transaction->world,
                              .svg = strstr(transaction->route->path, ".svg") != NULL};
    Parameter known[] = {{.name = "time"}, {.name = "width"}};
    if (!parameters_read(transaction->head->query, known, COUNT_OF(known), &transaction->refusal) ||
        !parameter_number(&known[0], &options.time, &transaction->refusal) ||
        !parameter_count(&known[1], &options.width, &transaction->refusal)) {
        transaction_refuse(transaction);
        return;
    }
    options.has_time = known[0].is_given;
    transaction->media_type = options.svg ? "image/svg+xml" : "image/png";
    // An SVG that is opened by itself is a document of the server's origin.
    transaction->headers =
        "Content-Security-Policy: default-src 'none'; style-src 'unsafe-inline'\r\n";
    size_t start = reply_of(transaction)->size;
    conversation_settle(
        conversation, start,
        service_draw(conversation->site->service, &options, reply_of(transaction), work));
}

static void get_socket(Transaction *transaction, Bytes body, Work *work) {
    (void)body, (void)work;
    websocket_accept(transaction, transaction->world[0] ? transaction->world : NULL);
}

static void get_health(Transaction *transaction, Bytes body, Work *work) {
    (void)body, (void)work;
    respond_with(transaction, "ok\n", 3, MEDIA_TEXT);
}

static void get_readiness(Transaction *transaction, Bytes body, Work *work) {
    if (transaction->conversation->site->stopping) {
        error_set(&transaction->refusal, ERROR_UNAVAILABLE, "the server is shutting down");
        transaction_refuse(transaction);
        return;
    }
    get_health(transaction, body, work);
}

static void get_metrics(Transaction *transaction, Bytes body, Work *work) {
    (void)body, (void)work;
    Site *site = transaction->conversation->site;
    Buffer *page = reply_of(transaction);
    size_t start = page->size;
    if (!service_print_metrics(site->service, page, &transaction->refusal) ||
        !traffic_print_metrics(&site->traffic, pool_load(site->pool), page,
                               &transaction->refusal)) {
        page->size = start;
        transaction_refuse(transaction);
        return;
    }
    transaction->media_type = MEDIA_METRICS;
    conversation_settle(transaction->conversation, start, (Served){0});
}

static void get_inspector(Transaction *transaction, Bytes body, Work *work) {
    (void)body, (void)work;
    const InspectorFile *file = inspector_find(transaction->head->path);
    transaction->headers = "Content-Security-Policy: " INSPECTOR_POLICY "\r\n";
    respond_with(transaction, file->data.data, file->data.size, file->media_type);
}

// A browser asks before it lets a page of another origin send a token or a binary body.
static void answer_preflight(Transaction *transaction, Bytes body, Work *work) {
    (void)body, (void)work;
    transaction->headers = "Access-Control-Allow-Methods: GET, POST\r\n"
                           "Access-Control-Allow-Headers: Authorization, Content-Type\r\n"
                           "Access-Control-Max-Age: 600\r\n";
    respond_with(transaction, "", 0, MEDIA_TEXT);
}

static const Route routes[] = {
    {"POST", "/v1/run", ACCESS_READ, post_run},
    {"POST", "/v1/worlds/*", ACCESS_READ, post_world},
    {"GET", "/v1/worlds", ACCESS_READ, get_worlds},
    {"GET", "/v1/worlds/*/picture.png", ACCESS_READ, get_picture},
    {"GET", "/v1/worlds/*/picture.svg", ACCESS_READ, get_picture},
    // A browser cannot give a WebSocket a header, so its token may come in Open.
    {"GET", "/v1/socket", ACCESS_NONE, get_socket},
    {"GET", "/v1/worlds/*/socket", ACCESS_NONE, get_socket},
    {"GET", "/healthz", ACCESS_NONE, get_health},
    {"GET", "/readyz", ACCESS_NONE, get_readiness},
    {"GET", "/metrics", ACCESS_READ, get_metrics},
};
static const Route inspector_route = {"GET", "/", ACCESS_NONE, get_inspector};
static const Route preflight_route = {"OPTIONS", "/", ACCESS_NONE, answer_preflight};

void transaction_answer(Transaction *transaction, Bytes body, Work *work) {
    transaction->route->handler(transaction, body, work);
}

static bool matches(const Route *route, const char *path, char *world, size_t room) {
    size_t before = strcspn(route->path, "*");
    world[0] = '\0';
    if (!route->path[before]) {
        return strcmp(route->path, path) == 0;
    }
    if (strncmp(route->path, path, before) != 0) {
        return false;
    }
    size_t length = strcspn(path + before, "/");
    if (length == 0 || strcmp(route->path + before + 1, path + before + length) != 0) {
        return false;
    }
    if (!http_unescape(path + before, length, world, room)) {
        memcpy(world, "?", 2); // no world's name, so the service will say what one looks like
    }
    return true;
}

static bool find_route(Transaction *transaction) {
    const HttpHead *head = transaction->head;
    const Route *route = inspector_find(head->path) ? &inspector_route : NULL;
    for (size_t i = 0; !route && i < COUNT_OF(routes); i++) {
        if (matches(&routes[i], head->path, transaction->world, sizeof transaction->world)) {
            route = &routes[i];
        }
    }
    if (!route) {
        return error_set(&transaction->refusal, ERROR_NOT_FOUND, "there is no such route");
    }
    if (transaction->origin && strcmp(head->method, "OPTIONS") == 0) {
        route = &preflight_route;
    }
    transaction->route = route;
    bool is_get = strcmp(route->method, "GET") == 0;
    if (strcmp(head->method, route->method) == 0 || (is_get && strcmp(head->method, "HEAD") == 0)) {
        return true;
    }
    transaction->status = 405;
    transaction->headers = is_get ? "Allow: GET, HEAD\r\n" : "Allow: POST\r\n";
    return error_set(&transaction->refusal, ERROR_INVALID, "this route takes %s, not %s",
                     route->method, head->method);
}

void transaction_judge(Transaction *transaction) {
    if (guard_sender(transaction) && find_route(transaction) &&
        guard_token(transaction, transaction->route->access) && transaction->conversation->late &&
        transaction->route->handler != get_health) {
        error_set(&transaction->refusal, ERROR_UNAVAILABLE, "the server is shutting down");
    }
}
