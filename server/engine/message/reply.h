// One Response, written as its commands are answered.
//
// A client must learn what became of every command, so an error can always be added: the buffer
// keeps room for one, if without its texts, for each command still to come.
#pragma once

#include "message/encoding.h"
#include "message/writer.h"

typedef struct Reply {
    Writer writer;
    Encoding encoding;
    size_t owed;         // results still to come
    size_t result_start; // of the one in hand
    Nest result;
    Nest kind; // the member of its oneof
} Reply;

// Starts a Response of `count` results at the end of `buffer`. On failure nothing is appended.
MUST_USE bool reply_init(Reply *reply, uint32_t id, size_t count, Encoding encoding, Limit limit,
                         Buffer *buffer, Work *work);

// Carries on at the end of another buffer. On failure it stays where it was.
MUST_USE bool reply_move(Reply *reply, Buffer *buffer, Error *error);

// Opens the result in hand as a `kind`, whose fields the writer then takes. Calling it again
// starts that result afresh.
void reply_open_result(Reply *reply, uint32_t kind);

// False if it could not all be written. Until reply_next it can still be replaced by an error.
MUST_USE bool reply_close_result(Reply *reply);

// Makes `error` the result in hand.
void reply_put_error(Reply *reply, const Error *error);

// Moves on to the next result.
void reply_next(Reply *reply);

// Ends the Response, once every result is in.
void reply_finish(Reply *reply);

// Takes back all that was written.
void reply_abandon(Reply *reply);

// Appends a whole Response that holds only `error`. On failure nothing is appended.
MUST_USE bool reply_refuse(uint32_t id, const Error *error, Encoding encoding, Buffer *buffer);
