// The standard protobuf JSON mapping, both ways, for any message of the protocol. Thread-safe.
//
// Throughout the codec a NULL allocator means malloc, and a message is freed by
// protobuf_c_message_free_unpacked with the same allocator, or along with its arena.
#pragma once

#include "codec/error.h"

// Zero is the default.
typedef struct JsonOptions {
    ProtobufCAllocator *allocator;
    // If set, called for each kilobyte of text and each item of an array. False stops the reading
    // with TIMEOUT.
    bool (*poll)(void *context);
    // If set, gives the bytes of a field written as "@name", in memory from `allocator`.
    bool (*load)(void *context, const char *name, ProtobufCBinaryData *bytes, CodecError *error);
    void *context;
} JsonOptions;

// Reads text in any encoding that text_decode does. Any fault refuses the whole message, with its
// line and column or a path such as "commands[2].raycast.start.x".
//
// jansson's own memory is estimated first, and a block of that size is taken from the allocator
// and left untouched. So a capped allocator bounds all of the memory, and with it the time.
CODEC_MUST_USE ProtobufCMessage *json_read_message(const ProtobufCMessageDescriptor *descriptor,
                                                   const uint8_t *data, size_t size,
                                                   const JsonOptions *options, CodecError *error);

typedef enum JsonStyle {
    JSON_STYLE_FULL,  // for programs: one line, with zeros printed, so that a push always has an x
    JSON_STYLE_SCENE, // for people: indented, with zeros left out and short messages on one line
} JsonStyle;

// Takes the text a few kilobytes at a time. False stops the writing.
typedef bool JsonSink(void *context, const char *text, size_t size);

// Uses the .proto's names, allocates nothing, and adds no final newline. False if the sink was.
CODEC_MUST_USE bool json_write_message(const ProtobufCMessage *message, JsonStyle style,
                                       JsonSink *sink, void *context);

// A sink whose context is a FILE.
bool json_sink_file(void *file, const char *text, size_t size);
