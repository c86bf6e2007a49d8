// The engine's answers as the protocol's results. Each writes the fields of the open message.
#pragma once

#include "message/writer.h"
#include "move/packed.h"
#include "query/shot.h"
#include "query/step.h"
#include "query/sweep.h"
#include "sight/area.h"
#include "sight/look.h"

// Packed arrays go out as they lie, but for their -0.0s, which are made 0.0 in place.
void write_contacts(Writer *writer, const Contacts *contacts, bool packed, double time);
void write_packed_hits(Writer *writer, const PackedHits *hits, uint32_t count, double time);
void write_seen(Writer *writer, const Sightings *sightings, double time);
void write_area(Writer *writer, const AreaPoints *points, double time);
void write_stepped(Writer *writer, const Stepped *stepped, bool packed);

// `area` is 0 unless it was asked for. If either shape is empty, the contact has no geometry.
void write_pair(Writer *writer, const Contacts *contact, bool has_geometry, double area,
                double time);

void write_hits(Writer *writer, const Hits *hits, double time);
void write_moved(Writer *writer, const Moved *moved, double time);
void write_packed_moved(Writer *writer, const PackedMoved *moved, double time);

// `target` is NULL if there was none at that time.
void write_shot(Writer *writer, const Shot *shot, const Pose *target, double time);

PbVec2 vec_message(Vec2 vec);
PbPose pose_message(const Pose *pose);
PbRect rect_message(Vec2 corner, Vec2 size);
