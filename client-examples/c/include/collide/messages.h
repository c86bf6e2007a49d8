// Short names for the protocol's messages. collide/v1/collide.proto documents every field.
//
// They are protobuf-c's structs, but this library needs no _INIT macro: zero is a valid start, at
// any depth, and a NULL string is an empty one. So a query can be one expression:
//
//     &(CollideRaycast){.start = &(CollideVec2){.x = 1}, .end = &(CollideVec2){.x = 9}}
//
// A oneof's `_case` must be set if it has several members, or if its value is meant to be 0.
#pragma once

#include <collide/v1/collide.pb-c.h>

typedef Collide__V1__Request CollideRequest;
typedef Collide__V1__Response CollideResponse;
typedef Collide__V1__Command CollideCommand;
typedef Collide__V1__Result CollideResult;

typedef Collide__V1__Vec2 CollideVec2;
typedef Collide__V1__Pose CollidePose;
typedef Collide__V1__SetLayers CollideLayers;
typedef Collide__V1__LayerPair CollideLayerPair;
typedef Collide__V1__Configure CollideSettings;

typedef Collide__V1__Moment CollideMoment;
typedef Collide__V1__Filter CollideFilter;
typedef Collide__V1__Probe CollideProbe;
typedef Collide__V1__ContactOptions CollideContactOptions;

typedef Collide__V1__Step CollideStep;
typedef Collide__V1__FindContacts CollideFindContacts;
typedef Collide__V1__TestPair CollideTestPair;
typedef Collide__V1__Overlap CollideOverlap;
typedef Collide__V1__Nearest CollideNearest;
typedef Collide__V1__Raycast CollideRaycast;
typedef Collide__V1__Raycasts CollideRaycasts;
typedef Collide__V1__Sweep CollideSweep;
typedef Collide__V1__Move CollideMove;
typedef Collide__V1__CheckShot CollideCheckShot;

typedef Collide__V1__Stepped CollideStepped;
typedef Collide__V1__Contact CollideContact;
typedef Collide__V1__Contacts CollideContacts;
typedef Collide__V1__PairResult CollidePairResult;
typedef Collide__V1__Hit CollideHit;
typedef Collide__V1__Hits CollideHits;
typedef Collide__V1__PackedHits CollidePackedHits;
typedef Collide__V1__Moved CollideMoved;
typedef Collide__V1__Shot CollideShot;
