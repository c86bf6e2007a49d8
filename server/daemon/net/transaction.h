// One HTTP request and its response. http.c carries it, and routes.c gives it its meaning.
#pragma once

#include "net/conversation.h"
#include "net/http_request.h"

#define MEDIA_JSON "application/json"
#define MEDIA_BINARY "application/x-protobuf"
#define MEDIA_TEXT "text/plain; charset=utf-8"

typedef struct Route Route;

typedef struct Transaction {
    Conversation *conversation;
    HttpReader *reader;
    const HttpHead *head; // NULL until it has been read
    Encoding encoding;    // of the request, and so of a Response

    // What transaction_judge found.
    const Route *route;
    char world[256]; // the name in the path; the service checks it
    Access access;
    const char *origin; // another one than the server's, that is allowed
    Error refusal;

    // The response. A status of 0 means 200, or the usual one for the refusal.
    int status;
    const char *media_type;
    const char *headers; // further lines, each with its CRLF; or NULL
    bool is_last;        // the connection closes after it
} Transaction;

// Decides from the head alone whether the request is refused.
void transaction_judge(Transaction *transaction);

// Runs a whole request that was not refused. It ends in conversation_settle or transaction_refuse,
// either of which frees the transaction once it is answered.
void transaction_answer(Transaction *transaction, Bytes body, Work *work);

// Answers with the refusal.
void transaction_refuse(Transaction *transaction);

// Frees the transaction unanswered, for another protocol to take the conversation over.
void transaction_abandon(Transaction *transaction);
