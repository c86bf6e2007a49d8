// Writes scenes: the commands that rebuild a world, or that take a copy from one view to another.
//
// It needs no command or session, so a host can record a world with it:
//
//     SceneWriter scene = scene_begin(writer, ALL_LAYERS, NULL);
//     scene_write_rules(&scene, rules, history_frames);
//     scene_write_frame(&scene, NULL, first);
//     scene_write_frame(&scene, first, second);
//
// Each writes `commands` of the Request that is open. Failure is sticky, in the writer's work.
#pragma once

#include "message/limits.h"
#include "message/writer.h"
#include "world/difference.h"

typedef struct SceneWriter {
    Writer *writer;
    uint64_t layers;
    const Limits *limits;
    size_t start;
    uint64_t commands;
    uint32_t batched; // entries in the open command, if there is one
    Nest command;
    Nest kind;
} SceneWriter;

// `layers` is as for difference_find. With `limits`, it fails where one request could not hold it.
SceneWriter scene_begin(Writer *writer, uint64_t layers, const Limits *limits);

// `message` is the member `number` of Command.
void scene_write_command(SceneWriter *scene, uint32_t number, const ProtobufCMessage *message);

// Configure and SetLayers.
void scene_write_rules(SceneWriter *scene, const Rules *rules, uint32_t history_frames);

// The changes from `before`, which is NULL for an empty world, to `view`.
void scene_write_changes(SceneWriter *scene, const View *before, const View *view);

// Those, and the Step that records the frame.
void scene_write_frame(SceneWriter *scene, const View *before, const View *frame);
