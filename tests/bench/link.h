// A session with the product, as bare as a client can be: protobuf-c and a blocking socket.
//
// The same calls can go to a service inside this process instead, to time it without the wire.
#pragma once

#include "base/buffer.h"
#include "collide/v1/collide.pb-c.h"
#include "process.h"

typedef struct Link Link;

// With a NULL server, the link has a service of its own.
Link *link_new(const Server *server);
void link_free(Link *link);

int link_socket(const Link *link);

// These make parts of the next request, which last until it is encoded. `type` is a message's name
// in snake case. CHOOSE also sets the member of its parent's oneof that has this type.
#define NEW(link, type) link_message(link, &collide__v1__##type##__descriptor)
#define CHOOSE(link, parent, type)                                                                 \
    link_choose(link, &(parent)->base, &collide__v1__##type##__descriptor)
#define COMMAND(link, type) CHOOSE(link, link_command(link), type)

void *link_take(Link *link, size_t count, size_t size);
void *link_message(Link *link, const ProtobufCMessageDescriptor *type);
void *link_choose(Link *link, ProtobufCMessage *parent, const ProtobufCMessageDescriptor *type);
Collide__V1__Command *link_command(Link *link);
Collide__V1__Vec2 *link_vec(Link *link, double x, double y);

typedef struct BenchReply {
    Collide__V1__Result **results; // until the link's next reply
    size_t count;
    // From before encoding to after decoding; without a socket, the service's own time.
    double seconds;
} BenchReply;

// Sends the commands that have been added. Dies if one fails.
BenchReply link_call(Link *link);

// A call in steps, for pipelining over a socket. Encoding returns all the bytes that wait to be
// sent; the reply has no time.
Bytes link_encode(Link *link);
void link_send(Link *link);
BenchReply link_receive(Link *link);

// Whatever it says.
const Collide__V1__Response *link_receive_response(Link *link);
