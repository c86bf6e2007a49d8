#include "net/routes.h"

#include <string.h>

#include "inspector/inspector.h"
#include "net/guard.h"
#include "net/parameters.h"
#include "net/recording_routes.h"
#include "net/websocket.h"

#define MEDIA_METRICS "text/plain; version=0.0.4; charset=utf-8"

struct Route {
    const char *method;
    const char *path; // a '*' stands for a world's name
    Need need;        // what a request may change is for the service to say
    bool (*handler)(Transaction *transaction);
};

static Buffer *reply_of(const Transaction *transaction) {
    return &transaction->channel->output.buffer;
}

// NULL if the path names none.
static const char *world_of(const Transaction *transaction) {
    return transaction->world[0] ? transaction->world : NULL;
}

static bool respond_with(Transaction *transaction, const void *data, size_t size,
                         const char *media_type) {
    transaction->media_type = media_type;
    return buffer_append(reply_of(transaction), data, size, &transaction->refusal);
}

static bool post_commands(Transaction *transaction) {
    Channel *channel = transaction->channel;
    Error *refusal = &transaction->refusal;
    OneShot one_shot = {.rights = &transaction->rights, .world = world_of(transaction)};
    Parameter read_only = {.name = "read_only"};
    if (!parameters_read(transaction->head->query, &read_only, one_shot.world ? 1 : 0, refusal) ||
        !parameter_flag(&read_only, &one_shot.read_only, refusal) ||
        !channel_begin_session(channel, NULL, one_shot.rights, refusal)) {
        return false;
    }
    transaction->served =
        session_serve_one_shot(channel->session, &one_shot, transaction->body,
                               transaction->encoding, reply_of(transaction), transaction->work);
    return true;
}

static bool get_worlds(Transaction *transaction) {
    Service *service = transaction->channel->server->service;
    transaction->served = service_list_worlds(service, &transaction->rights, reply_of(transaction),
                                              transaction->work);
    return true;
}

static bool get_picture(Transaction *transaction) {
    PictureOptions options = {.world = transaction->world,
                              .svg = strstr(transaction->route->path, ".svg") != NULL};
    Parameter known[] = {{.name = "time"}, {.name = "width"}};
    if (!parameters_read(transaction->head->query, known, COUNT_OF(known), &transaction->refusal) ||
        !parameter_number(&known[0], &options.time, &transaction->refusal) ||
        !parameter_count(&known[1], &options.width, &transaction->refusal)) {
        return false;
    }
    options.has_time = known[0].is_given;
    transaction->media_type = options.svg ? "image/svg+xml" : "image/png";
    // An SVG that is opened by itself is a document of the server's origin.
    transaction->headers =
        "Content-Security-Policy: default-src 'none'; style-src 'unsafe-inline'\r\n";
    Service *service = transaction->channel->server->service;
    transaction->served = service_draw(service, &options, reply_of(transaction), transaction->work);
    return true;
}

static bool get_socket(Transaction *transaction) {
    return websocket_accept(transaction, world_of(transaction));
}

static bool get_health(Transaction *transaction) {
    return respond_with(transaction, "ok\n", 3, MEDIA_TEXT);
}

static bool get_readiness(Transaction *transaction) {
    if (transaction->channel->server->stopping) {
        return error_set(&transaction->refusal, ERROR_UNAVAILABLE, "the server is shutting down");
    }
    return get_health(transaction);
}

// The page is wanted most when memory is short.
static bool get_metrics(Transaction *transaction) {
    ServerContext *server = transaction->channel->server;
    Buffer *page = reply_of(transaction);
    Error *refusal = &transaction->refusal;
    transaction->media_type = MEDIA_METRICS;
    service_set_urgency(server->service, page->budget, true);
    bool printed =
        service_print_metrics(server->service, page, refusal) &&
        traffic_print_metrics(&server->traffic, pool_load(server->pool), page, refusal) &&
        buffer_reserve(page, MAX_RESPONSE_HEAD, refusal);
    service_set_urgency(server->service, page->budget, false);
    return printed;
}

static bool get_inspector(Transaction *transaction) {
    const InspectorFile *file = inspector_find(transaction->head->path);
    transaction->headers = "Content-Security-Policy: " INSPECTOR_POLICY "\r\n";
    return respond_with(transaction, file->data.data, file->data.size, file->media_type);
}

// A browser asks before it lets a page of another origin send a token or a binary body.
static bool answer_preflight(Transaction *transaction) {
    transaction->headers = "Access-Control-Allow-Methods: GET, POST\r\n"
                           "Access-Control-Allow-Headers: Authorization, Content-Type\r\n"
                           "Access-Control-Max-Age: 600\r\n";
    return respond_with(transaction, "", 0, MEDIA_TEXT);
}

static const Route routes[] = {
    {"POST", "/v1/run", NEED_ANY_TOKEN, post_commands},
    {"POST", "/v1/worlds/*", NEED_ANY_TOKEN, post_commands},
    {"GET", "/v1/worlds", NEED_ANY_TOKEN, get_worlds},
    {"GET", "/v1/worlds/*/picture.png", NEED_ANY_TOKEN, get_picture},
    {"GET", "/v1/worlds/*/picture.svg", NEED_ANY_TOKEN, get_picture},
    // A browser cannot give a WebSocket a header, so its token may come in Open.
    {"GET", "/v1/socket", NEED_NOTHING, get_socket},
    {"GET", "/v1/worlds/*/socket", NEED_NOTHING, get_socket},
    {"GET", "/v1/recording", NEED_SERVER_TOKEN, get_recording},
    {"GET", "/v1/recording/shots", NEED_SERVER_TOKEN, get_recorded_shots},
    {"GET", "/v1/recording/scene", NEED_SERVER_TOKEN, get_recorded_scene},
    {"GET", "/healthz", NEED_NOTHING, get_health},
    {"GET", "/readyz", NEED_NOTHING, get_readiness},
    {"GET", "/metrics", NEED_SERVER_TOKEN, get_metrics},
};
static const Route inspector_route = {"GET", "/", NEED_NOTHING, get_inspector};
static const Route preflight_route = {"OPTIONS", "/", NEED_NOTHING, answer_preflight};

// The token may have been removed while the body was on its way.
bool route_run(Transaction *transaction) {
    const Route *route = transaction->route;
    return (!key_is_revoked(transaction->rights.key) || guard_token(transaction, route->need)) &&
           route->handler(transaction);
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

// A full server is alive, and ready for the matches that it has. What a session may do is for the
// service to say.
static void refuse_if_unavailable(Transaction *transaction) {
    const Channel *channel = transaction->channel;
    ServerContext *server = channel->server;
    bool (*handler)(Transaction *) = transaction->route->handler;
    bool is_probe = handler == get_health || handler == get_readiness || handler == get_metrics;
    bool is_session = handler == get_socket || handler == post_commands;
    if (channel->began_in_shutdown && handler != get_health) {
        error_set(&transaction->refusal, ERROR_UNAVAILABLE, "the server is shutting down");
    } else if (channel_is_on_probation(channel) && !is_probe && !is_session) {
        transaction->refusal = server->dismiss_errors[DISMISS_FULL];
        traffic_note_dismissal(&server->traffic, DISMISS_FULL, channel->session_options.peer,
                               &transaction->refusal);
    }
}

void route_resolve(Transaction *transaction) {
    if (guard_origin(transaction) && find_route(transaction) &&
        guard_token(transaction, transaction->route->need)) {
        refuse_if_unavailable(transaction);
    }
}
