// The protocol's messages by shorter names, and the bridge from its codec to a Work.
#pragma once

#include "base/work.h"
#include "codec/error.h"

// clang-format off
#define EACH_MESSAGE(X) \
    X(Request) X(Response) X(Command) X(Result) X(Error) X(Vec2) X(Pose) X(Shape) X(Part) \
    X(Rect) X(Circle) X(Capsule) X(Segment) X(Polygon) X(Polyline) X(Mask) X(Png) X(Crop) \
    X(Bits) X(Text) X(Body) X(PutShapes) X(RemoveShapes) X(PutBodies) X(RemoveBodies) \
    X(SetPoses) X(SetLayers) X(LayerPair) X(Step) X(Stepped) X(BodyPair) X(Configure) X(Open) \
    X(Moment) X(Filter) X(Probe) X(ContactOptions) X(FindContacts) X(TestPair) X(PairResult) \
    X(Overlap) X(Nearest) X(Feature) X(Contact) X(Contacts) X(PackedContacts) X(Raycast) \
    X(Raycasts) X(Sweep) X(Hit) X(Hits) X(PackedHits) X(Move) X(Moved) X(CheckShot) X(Shot) \
    X(Info) X(WorldInfo) X(Limit) X(GetBodies) X(Bodies) X(AwaitFrame) X(Draw) X(Picture) \
    X(Save)
// clang-format on

#define SHORT_NAME(name) typedef Collide__V1__##name Pb##name;
EACH_MESSAGE(SHORT_NAME)
#undef SHORT_NAME

// An empty message, such as PB(HIT).
#define PB(NAME) COLLIDE__V1__##NAME##__INIT

// The numbers of a command and of a result in their oneofs.
#define COMMAND(NAME) COLLIDE__V1__COMMAND__COMMAND_##NAME
#define RESULT(NAME) COLLIDE__V1__RESULT__RESULT_##NAME

// The fields that are written an element at a time, rather than with their message.
enum {
    REQUEST_COMMANDS = 2,
    RESPONSE_RESULTS = 2,
    SHAPE_PARTS = 2,
    BODY_PARTS = 3,
    PUT_SHAPES_SHAPES = 1,
    PUT_BODIES_BODIES = 1,
    SET_LAYERS_ONLY = 2,
    SET_LAYERS_NEVER = 3,
    STEPPED_CONTACTS = 2,
    STEPPED_ENDED = 3,
    CONTACTS_CONTACTS = 1,
    HITS_HITS = 1,
    MOVED_HITS = 3,
    INFO_LIMITS = 5,
    WORLDS_WORLDS = 1,
    BODIES_BODIES = 1,
};

// Takes from the work's results and never frees. It polls, so decoding gives way and stops in time.
ProtobufCAllocator protocol_allocator(Work *work);

// Makes the codec's error the work's, unless the work failed first. Returns false.
bool protocol_fail(const CodecError *cause, Work *work);

// The protocol's Bits put the first cell in a byte's high bit, and a Bitmap puts it in the low one.
static inline uint8_t reverse_byte(uint8_t byte) {
    byte = (uint8_t)(byte >> 4 | byte << 4);
    byte = (uint8_t)((byte & 0xcc) >> 2 | (byte & 0x33) << 2);
    return (uint8_t)((byte & 0xaa) >> 1 | (byte & 0x55) << 1);
}

// protobuf-c's structs want mutable pointers even to what they only pack.
static inline char *protocol_text(const char *text) {
    return (char *)(text ? text : protobuf_c_empty_string);
}
