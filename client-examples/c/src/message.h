// What protobuf-c lacks for messages that a caller wrote by hand.
#pragma once

#include "collide/client.h"
#include "storage.h"

// A deep copy that protobuf-c can pack and free, of a message that may have been started from zero.
// A NULL source is an empty message; a NULL allocator is malloc.
void *message_adopt(const ProtobufCMessageDescriptor *descriptor, const void *source,
                    ProtobufCAllocator *allocator, CollideError *error);

// The same for the member of a Command that is of that kind.
void *message_adopt_member(Collide__V1__Command__CommandCase kind, const void *source,
                           ScratchSlab *scratch, CollideError *error);

// Of one that was adopted with malloc. Accepts NULL.
void message_free(void *message);

// Appends the message's length as a varint, and then the message.
bool message_append(Vector *bytes, const ProtobufCMessage *message);
bool message_append_packed(Vector *bytes, const void *message, size_t size);

// False too if there was no memory to tell.
bool message_equal(const ProtobufCMessage *a, const ProtobufCMessage *b);
