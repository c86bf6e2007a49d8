// The product as an engine: a scene played through a link.
#pragma once

#include "engine.h"
#include "link.h"

// Uploads the scene to a session of its own. With a NULL server there is no wire.
Engine *product_new(const Server *server, const BenchScene *scene);

Link *product_link(Engine *engine);

// A lap that moves every mover and records a frame, but asks for no contacts.
double product_record(void *context);

// Puts `count` actors from `first` on, where they stand at tick 0.
void upload_actors(Link *link, const BenchScene *scene, uint32_t first, uint32_t count);

// These add a command to the link's next request.
Collide__V1__SetPoses *add_poses(Link *link, uint32_t count, uint32_t *ids, double *x, double *y);
void add_step_with_contacts(Link *link);
Collide__V1__Raycasts *add_casts(Link *link, const Casts *casts);
Collide__V1__Shape *add_shape(Link *link, uint32_t id);
void add_player_shape(Link *link, uint32_t id); // a head, a body and feet: 12 wide and 32 tall
Collide__V1__PutBodies *add_put_bodies(Link *link, uint32_t room);

Collide__V1__Body *put_body(Link *link, Collide__V1__PutBodies *put, uint32_t id);

// Makes `*parts` a list of one part, and returns that.
Collide__V1__Part *only_part(Link *link, Collide__V1__Part ***parts, size_t *count);

// A fixed square mask at the origin. `side` is a multiple of 8.
Collide__V1__Body *add_mask_body(Link *link, uint32_t id, uint32_t side, double cell,
                                 uint8_t *rows);

Collide__V1__Pose *new_pose(Link *link, double x, double y, double angle);
Collide__V1__Moment *new_moment(Link *link, double time);
