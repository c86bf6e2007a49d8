// One HTTP request and its response. http.c owns it, and lends it to the routes to fill in.
#pragma once

#include "net/channel.h"
#include "net/http_request.h"

#define MEDIA_JSON "application/json"
#define MEDIA_TEXT "text/plain; charset=utf-8"

#define MAX_RESPONSE_HEAD 1024

typedef struct Route Route;

typedef struct Transaction {
    Channel *channel;
    HttpReader *reader;
    const HttpHead *head;    // NULL until it has been read
    Encoding encoding;       // of the request, and so of a Response
    const char *binary_type; // what the request called that encoding, if it is binary

    // What route_resolve found.
    const Route *route;
    char world[256]; // the name in the path; the service checks it
    Rights rights;
    const char *origin; // another one than the server's, that is allowed
    Error refusal;

    // For the route's handler, once the request is whole.
    Bytes body;
    Work *work;

    // The response. A status of 0 means 200, or the usual one for the refusal.
    int status;
    Served served;
    const char *media_type;
    const char *headers; // further lines, each with its CRLF; or NULL
    bool is_last;        // the connection closes after it
} Transaction;
