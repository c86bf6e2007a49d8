#include "message/write_result.h"

// A message with those that it points to, so that one can be made on the stack.
typedef struct ContactMessage {
    PbContact contact;
    PbVec2 push;
    PbVec2 normal;
    PbVec2 point;
    PbFeature feature_a;
    PbFeature feature_b;
} ContactMessage;

typedef struct HitMessage {
    PbHit hit;
    PbVec2 point;
    PbVec2 normal;
    PbFeature feature;
} HitMessage;

// protobuf-c leaves out a lone -0.0 as it does 0.0, but in an array it keeps the sign.
static double *drop_negative_zeros(double *values, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        values[i] += 0.0;
    }
    return values;
}

PbVec2 vec_message(Vec2 vec) {
    return (PbVec2)PB_WITH(vec2, .x = vec.x, .y = vec.y);
}

PbPose pose_message(const Pose *pose) {
    return (PbPose)PB_WITH(pose, .x = pose->position.x, .y = pose->position.y, .angle = pose->angle,
                           .flip_x = pose->flip_x, .flip_y = pose->flip_y, .scale = pose->scale);
}

PbRect rect_message(Vec2 corner, Vec2 size) {
    return (PbRect)PB_WITH(rect, .x = corner.x, .y = corner.y, .width = size.x, .height = size.y);
}

static PbFeature feature_message(const Feature *feature) {
    return (PbFeature)PB_WITH(feature, .part = feature->part, .name = protocol_text(feature->name),
                              .element = feature->element);
}

static PbContact *fill_contact(ContactMessage *message, const Contacts *contacts, uint32_t i,
                               bool has_geometry) {
    PbContact *contact = &message->contact;
    *contact = (PbContact)PB(CONTACT);
    contact->a = contacts->a[i];
    contact->b = contacts->b[i];
    contact->sensor = (contacts->flags[i] & CONTACT_SENSOR) != 0;
    contact->began = (contacts->flags[i] & CONTACT_BEGAN) != 0;
    contact->swept = (contacts->flags[i] & CONTACT_SWEPT) != 0;
    contact->approximate = (contacts->flags[i] & CONTACT_APPROXIMATE) != 0;
    contact->removed = (contacts->flags[i] & CONTACT_REMOVED) != 0;
    if (!has_geometry) {
        return contact;
    }
    const ContactGeometry *geometry = &contacts->geometry[i];
    message->push = vec_message((Vec2){contacts->push_x[i], contacts->push_y[i]});
    message->normal = vec_message(geometry->normal);
    message->point = vec_message(geometry->site.point);
    message->feature_a = feature_message(&geometry->site.feature_a);
    message->feature_b = feature_message(&geometry->site.feature_b);
    contact->push = &message->push;
    contact->normal = &message->normal;
    contact->point = &message->point;
    contact->feature_a = &message->feature_a;
    contact->feature_b = &message->feature_b;
    contact->depth = geometry->depth;
    contact->distance = geometry->distance;
    contact->fraction = geometry->fraction;
    return contact;
}

static PbPackedContacts packed_contacts_message(const Contacts *contacts) {
    PbPackedContacts packed = PB(PACKED_CONTACTS);
    packed.n_a = packed.n_b = contacts->count;
    packed.a = contacts->a;
    packed.b = contacts->b;
    packed.flags = (ProtobufCBinaryData){contacts->count, contacts->flags};
    if (contacts->push_x) {
        packed.n_push_x = packed.n_push_y = contacts->count;
        packed.push_x = drop_negative_zeros(contacts->push_x, contacts->count);
        packed.push_y = drop_negative_zeros(contacts->push_y, contacts->count);
    }
    return packed;
}

void write_contacts(Writer *writer, const Contacts *contacts, bool packed, double time) {
    PbContacts rest = PB(CONTACTS);
    rest.time = time;
    PbPackedContacts arrays;
    if (packed) {
        arrays = packed_contacts_message(contacts);
        rest.packed = &arrays;
    }
    for (uint32_t i = 0; !packed && i < contacts->count && work_ok(writer->work); i++) {
        ContactMessage message;
        writer_put(writer, CONTACTS_CONTACTS,
                   &fill_contact(&message, contacts, i, contacts->geometry != NULL)->base);
    }
    writer_merge(writer, &rest.base);
}

void write_packed_hits(Writer *writer, const PackedHits *hits, uint32_t count, double time) {
    PbPackedHits packed = PB(PACKED_HITS);
    packed.n_body = packed.n_fraction = packed.n_normal_x = packed.n_normal_y = count;
    packed.n_part = count;
    packed.body = hits->body;
    packed.fraction = drop_negative_zeros(hits->fraction, count);
    packed.normal_x = drop_negative_zeros(hits->normal_x, count);
    packed.normal_y = drop_negative_zeros(hits->normal_y, count);
    packed.part = hits->part;
    packed.flags = (ProtobufCBinaryData){count, hits->flags};
    packed.time = time;
    writer_merge(writer, &packed.base);
}

void write_seen(Writer *writer, const Sightings *sightings, double time) {
    uint32_t count = sightings->count;
    PbSeen seen =
        PB_WITH(seen, .n_eye = count, .eye = sightings->eye, .n_target = count,
                .target = sightings->target, .n_distance = count, .distance = sightings->distance,
                .n_exposure = sightings->exposure ? count : 0, .exposure = sightings->exposure,
                .flags = {count, sightings->flags}, .time = time);
    writer_merge(writer, &seen.base);
}

void write_area(Writer *writer, const AreaPoints *points, double time) {
    uint32_t count = 2 * points->count;
    PbArea area =
        PB_WITH(area, .n_points = count,
                .points = drop_negative_zeros((double *)points->items, count), .time = time);
    writer_merge(writer, &area.base);
}

void write_stepped(Writer *writer, const Stepped *stepped, bool packed) {
    PbStepped message = PB(STEPPED);
    message.time = stepped->time;
    writer_merge(writer, &message.base);
    if (stepped->has_contacts) {
        Nest contacts = writer_open(writer, STEPPED_CONTACTS);
        write_contacts(writer, &stepped->contacts, packed, 0);
        writer_close(writer, contacts);
    }
    PbBodyPair pair = PB(BODY_PAIR);
    for (uint32_t i = 0; i < stepped->ended_count && work_ok(writer->work); i++) {
        pair.a = stepped->ended[i].a;
        pair.b = stepped->ended[i].b;
        writer_put(writer, STEPPED_ENDED, &pair.base);
    }
}

void write_pair(Writer *writer, const Contacts *contact, bool has_geometry, double area,
                double time) {
    ContactMessage message;
    PbPairResult pair = PB(PAIR_RESULT);
    pair.contact = fill_contact(&message, contact, 0, has_geometry);
    pair.contact->sensor = pair.contact->sensor && has_geometry;
    pair.overlap = pair.contact->depth > 0;
    pair.area = area;
    pair.time = time;
    writer_merge(writer, &pair.base);
}

static PbHit *fill_hit(HitMessage *message, const Hit *hit) {
    message->point = vec_message(hit->point);
    message->normal = vec_message(hit->normal);
    message->feature = feature_message(&hit->feature);
    message->hit = (PbHit)PB(HIT);
    message->hit.body = hit->body;
    message->hit.fraction = hit->fraction;
    message->hit.inside = (hit->flags & HIT_INSIDE) != 0;
    message->hit.removed = (hit->flags & HIT_REMOVED) != 0;
    message->hit.exit_fraction = hit->exit_fraction;
    message->hit.time = hit->time;
    message->hit.point = &message->point;
    message->hit.normal = message->hit.inside ? NULL : &message->normal;
    message->hit.feature = &message->feature;
    return &message->hit;
}

static void put_hits(Writer *writer, uint32_t field, const Hits *hits) {
    for (uint32_t i = 0; i < hits->count && work_ok(writer->work); i++) {
        HitMessage message;
        writer_put(writer, field, &fill_hit(&message, &hits->items[i])->base);
    }
}

void write_hits(Writer *writer, const Hits *hits, double time) {
    put_hits(writer, HITS_HITS, hits);
    PbHits rest = PB(HITS);
    rest.time = time;
    writer_merge(writer, &rest.base);
}

void write_moved(Writer *writer, const Moved *moved, double time) {
    PbVec2 position = vec_message(moved->position);
    PbVec2 velocity = vec_message(moved->velocity);
    PbMoved first = PB_WITH(moved, .position = &position, .velocity = &velocity);
    writer_merge(writer, &first.base);

    put_hits(writer, MOVED_HITS, &moved->hits);

    PbVec2 push = vec_message(moved->push);
    PbMoved rest = PB_WITH(moved, .n_sensors = moved->sensors.count, .sensors = moved->sensors.ids,
                           .floor = moved->floor, .hit_wall = moved->hit_wall,
                           .hit_ceiling = moved->hit_ceiling, .push = &push, .time = time,
                           .stuck = moved->stuck, .approximate = moved->approximate);
    writer_merge(writer, &rest.base);
}

void write_packed_moved(Writer *writer, const PackedMoved *moved, double time) {
    uint32_t count = moved->count;
    PbPackedMoved arrays = PB(PACKED_MOVED);
    arrays.n_x = arrays.n_y = arrays.n_velocity_x = arrays.n_velocity_y = arrays.n_floor = count;
    arrays.x = drop_negative_zeros(moved->x, count);
    arrays.y = drop_negative_zeros(moved->y, count);
    arrays.velocity_x = drop_negative_zeros(moved->velocity_x, count);
    arrays.velocity_y = drop_negative_zeros(moved->velocity_y, count);
    arrays.floor = moved->floor;
    arrays.flags = (ProtobufCBinaryData){count, moved->flags};
    writer_merge(writer, &arrays.base);
    for (uint32_t i = 0; i < moved->sensors.count && work_ok(writer->work); i++) {
        SensorCrossing crossing = moved->sensors.items[i];
        PbBodyPair pair = PB_WITH(body_pair, .a = crossing.mover, .b = crossing.sensor);
        writer_put(writer, PACKED_MOVED_SENSORS, &pair.base);
    }
    PbPackedMoved rest = PB_WITH(packed_moved, .time = time);
    writer_merge(writer, &rest.base);
}

void write_shot(Writer *writer, const Shot *shot, const Pose *target, double time) {
    PbShot message = PB_WITH(shot, .verdict = (Collide__V1__Verdict)shot->verdict,
                             .miss_distance = shot->miss_distance, .time = time);
    HitMessage hit;
    if (shot->verdict == VERDICT_HIT || shot->verdict == VERDICT_BLOCKED) {
        message.hit = fill_hit(&hit, &shot->hit);
    }
    PbPose pose;
    if (target) {
        pose = pose_message(target);
        message.target_pose = &pose;
    }
    writer_merge(writer, &message.base);
}
