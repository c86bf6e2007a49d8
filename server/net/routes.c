// What each HTTP route does.
#include <string.h>

#include "inspector/inspector.h"
#include "net/guard.h"
#include "net/parameters.h"
#include "net/websocket.h"

#define MEDIA_METRICS "text/plain; version=0.0.4; charset=utf-8"

typedef void Handler(Exchange *exchange, Bytes body, Work *work);

struct Route {
    const char *method;
    const char *path; // a '*' stands for a world's name
    Access access;    // the least; what a request may change is for the service to say
    Handler *handler;
};

static Buffer *reply_of(const Exchange *exchange) {
    return &exchange->conversation->output.buffer;
}

static void respond_with(Exchange *exchange, const void *data, size_t size,
                         const char *media_type) {
    size_t start = reply_of(exchange)->size;
    if (!buffer_append(reply_of(exchange), data, size, &exchange->refusal)) {
        exchange_refuse(exchange);
        return;
    }
    exchange->media_type = media_type;
    conversation_settle(exchange->conversation, start, (Served){0});
}

static void visit(Exchange *exchange, const Visit *visit, Bytes body, Work *work) {
    Conversation *conversation = exchange->conversation;
    if (!conversation_begin_session(conversation, NULL, &exchange->refusal)) {
        exchange_refuse(exchange);
        return;
    }
    size_t start = reply_of(exchange)->size;
    conversation_settle(conversation, start,
                        session_visit(conversation->session, visit, body, exchange->encoding,
                                      reply_of(exchange), work));
}

static void post_run(Exchange *exchange, Bytes body, Work *work) {
    if (!parameters_read(exchange->head->query, NULL, 0, &exchange->refusal)) {
        exchange_refuse(exchange);
        return;
    }
    visit(exchange, &(Visit){.access = exchange->access}, body, work);
}

static void post_world(Exchange *exchange, Bytes body, Work *work) {
    Visit to = {.access = exchange->access, .world = exchange->world};
    Parameter read_only = {.name = "read_only"};
    if (!parameters_read(exchange->head->query, &read_only, 1, &exchange->refusal) ||
        !parameter_flag(&read_only, &to.read_only, &exchange->refusal)) {
        exchange_refuse(exchange);
        return;
    }
    visit(exchange, &to, body, work);
}

static void get_worlds(Exchange *exchange, Bytes body, Work *work) {
    (void)body;
    Conversation *conversation = exchange->conversation;
    size_t start = reply_of(exchange)->size;
    conversation_settle(conversation, start,
                        service_list_worlds(conversation->site->service, reply_of(exchange), work));
}

static void get_picture(Exchange *exchange, Bytes body, Work *work) {
    (void)body;
    Conversation *conversation = exchange->conversation;
    PictureOptions options = {.world = exchange->world,
                              .svg = strstr(exchange->route->path, ".svg") != NULL};
    Parameter known[] = {{.name = "time"}, {.name = "width"}};
    if (!parameters_read(exchange->head->query, known, COUNT_OF(known), &exchange->refusal) ||
        !parameter_number(&known[0], &options.time, &exchange->refusal) ||
        !parameter_count(&known[1], &options.width, &exchange->refusal)) {
        exchange_refuse(exchange);
        return;
    }
    options.has_time = known[0].is_given;
    exchange->media_type = options.svg ? "image/svg+xml" : "image/png";
    // An SVG that is opened by itself is a document of the server's origin.
    exchange->headers =
        "Content-Security-Policy: default-src 'none'; style-src 'unsafe-inline'\r\n";
    size_t start = reply_of(exchange)->size;
    conversation_settle(
        conversation, start,
        service_draw(conversation->site->service, &options, reply_of(exchange), work));
}

static void get_socket(Exchange *exchange, Bytes body, Work *work) {
    (void)body, (void)work;
    websocket_accept(exchange, exchange->world[0] ? exchange->world : NULL);
}

static void get_health(Exchange *exchange, Bytes body, Work *work) {
    (void)body, (void)work;
    respond_with(exchange, "ok\n", 3, MEDIA_TEXT);
}

static void get_readiness(Exchange *exchange, Bytes body, Work *work) {
    if (exchange->conversation->site->stopping) {
        error_set(&exchange->refusal, ERROR_UNAVAILABLE, "the server is shutting down");
        exchange_refuse(exchange);
        return;
    }
    get_health(exchange, body, work);
}

static void get_metrics(Exchange *exchange, Bytes body, Work *work) {
    (void)body, (void)work;
    Site *site = exchange->conversation->site;
    Buffer *page = reply_of(exchange);
    size_t start = page->size;
    if (!service_print_metrics(site->service, page, &exchange->refusal) ||
        !metrics_print(&site->metrics, pool_load(site->pool), page, &exchange->refusal)) {
        page->size = start;
        exchange_refuse(exchange);
        return;
    }
    exchange->media_type = MEDIA_METRICS;
    conversation_settle(exchange->conversation, start, (Served){0});
}

static void get_inspector(Exchange *exchange, Bytes body, Work *work) {
    (void)body, (void)work;
    const InspectorFile *file = inspector_find(exchange->head->path);
    exchange->headers = "Content-Security-Policy: " INSPECTOR_POLICY "\r\n";
    respond_with(exchange, file->data.data, file->data.size, file->media_type);
}

// A browser asks before it lets a page of another origin send a token or a binary body.
static void answer_preflight(Exchange *exchange, Bytes body, Work *work) {
    (void)body, (void)work;
    exchange->headers = "Access-Control-Allow-Methods: GET, POST\r\n"
                        "Access-Control-Allow-Headers: Authorization, Content-Type\r\n"
                        "Access-Control-Max-Age: 600\r\n";
    respond_with(exchange, "", 0, MEDIA_TEXT);
}

static const Route routes[] = {
    {"POST", "/v1/run", ACCESS_READ, post_run},
    {"POST", "/v1/worlds/*", ACCESS_READ, post_world},
    {"GET", "/v1/worlds", ACCESS_READ, get_worlds},
    {"GET", "/v1/worlds/*/picture.png", ACCESS_READ, get_picture},
    {"GET", "/v1/worlds/*/picture.svg", ACCESS_READ, get_picture},
    // A browser cannot give a WebSocket a header, so its token comes in Open.
    {"GET", "/v1/socket", ACCESS_NONE, get_socket},
    {"GET", "/v1/worlds/*/socket", ACCESS_NONE, get_socket},
    {"GET", "/healthz", ACCESS_NONE, get_health},
    {"GET", "/readyz", ACCESS_NONE, get_readiness},
    {"GET", "/metrics", ACCESS_READ, get_metrics},
};
static const Route inspector_route = {"GET", "/", ACCESS_NONE, get_inspector};
static const Route preflight_route = {"OPTIONS", "/", ACCESS_NONE, answer_preflight};

void exchange_answer(Exchange *exchange, Bytes body, Work *work) {
    exchange->route->handler(exchange, body, work);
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

static bool find_route(Exchange *exchange) {
    const HttpHead *head = exchange->head;
    const Route *route = inspector_find(head->path) ? &inspector_route : NULL;
    for (size_t i = 0; !route && i < COUNT_OF(routes); i++) {
        if (matches(&routes[i], head->path, exchange->world, sizeof exchange->world)) {
            route = &routes[i];
        }
    }
    if (!route) {
        return error_set(&exchange->refusal, ERROR_NOT_FOUND, "there is no such route");
    }
    if (exchange->origin && strcmp(head->method, "OPTIONS") == 0) {
        route = &preflight_route;
    }
    exchange->route = route;
    bool is_get = strcmp(route->method, "GET") == 0;
    if (strcmp(head->method, route->method) == 0 || (is_get && strcmp(head->method, "HEAD") == 0)) {
        return true;
    }
    exchange->status = 405;
    exchange->headers = is_get ? "Allow: GET, HEAD\r\n" : "Allow: POST\r\n";
    return error_set(&exchange->refusal, ERROR_INVALID, "this route takes %s, not %s",
                     route->method, head->method);
}

void exchange_judge(Exchange *exchange) {
    if (guard_sender(exchange) && find_route(exchange) &&
        guard_token(exchange, exchange->route->access) && exchange->conversation->late &&
        exchange->route->handler != get_health) {
        error_set(&exchange->refusal, ERROR_UNAVAILABLE, "the server is shutting down");
    }
}
