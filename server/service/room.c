#include "service/room.h"

#include <stdio.h>

#define DEFAULT_LINGER_SECONDS 300

Room *room_new(const char *name, Room *source, const Limits *limits, Budget *parent, Error *error) {
    Room *room = memory_new(parent, sizeof *room, error);
    if (!room) {
        return NULL;
    }
    *room = (Room){
        .budget = budget_new(parent, limits->world_bytes, "--max-world-bytes", error),
        .references = 1,
        .linger_seconds = DEFAULT_LINGER_SECONDS,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    (void)snprintf(room->name, sizeof room->name, "%s", name);
    TAILQ_INIT(&room->for_turn);
    TAILQ_INIT(&room->for_quiet);
    TAILQ_INIT(&room->for_frame);
    WorldLimits world_limits = {limit_narrow(limits->bodies), limit_narrow(limits->history_frames)};
    if (room->budget) {
        room->world = source ? world_new_copy(source->world, room->budget, error)
                             : world_new(&world_limits, room->budget, error);
    }
    if (!room->world) {
        room_release(room);
        return NULL;
    }
    return room;
}

Room *room_retain(Room *room) {
    atomic_fetch_add_explicit(&room->references, 1, memory_order_relaxed);
    return room;
}

void room_release(Room *room) {
    if (!room || atomic_fetch_sub(&room->references, 1) > 1) {
        return;
    }
    if (room->world) {
        world_free(room->world);
    }
    budget_release(room->budget);
    pthread_mutex_destroy(&room->lock);
    memory_free(room);
}

static bool check_room(const Room *room, Error *error) {
    return !room->dropped ||
           error_set(error, ERROR_NOT_FOUND, "the world \"%s\" was dropped; send Open", room->name);
}

// The static functions from here on need the room's lock.

static void dequeue(Seat *seat) {
    if (seat->queue) {
        TAILQ_REMOVE(seat->queue, seat, link);
        seat->queue = NULL;
    }
}

static void enqueue(SeatQueue *queue, Seat *seat) {
    if (seat->queue != queue) {
        dequeue(seat);
        TAILQ_INSERT_TAIL(queue, seat, link);
        seat->queue = queue;
    }
}

static void wake(const Seat *seat) {
    if (seat->client.wake) {
        seat->client.wake(seat->client.context);
    }
}

static void wake_all(SeatQueue *queue) {
    for (Seat *seat; (seat = TAILQ_FIRST(queue));) {
        dequeue(seat);
        wake(seat);
    }
}

// The first in line keeps its place until it has come in or given up, and then calls the next.
static void call_next_writer(const Room *room) {
    const Seat *next = TAILQ_FIRST(&room->for_turn);
    if (next && !(room->writer && room->writer->visits)) {
        wake(next);
    }
}

static bool has_gone(const Seat *seat) {
    return seat->client.has_gone && seat->client.has_gone(seat->client.context);
}

static Admission admit_writer(Seat *seat, const Seat *leaving, bool take_over, Error *error) {
    Room *room = seat->room;
    Seat *writer = room->writer;
    if (!take_over && !(writer && writer == leaving)) {
        bool vacant = !writer || has_gone(writer);
        if (!vacant && !writer->visits) {
            error_at(error, ERROR_CONFLICT, "world",
                     "the world \"%s\" has a writer; open it with read_only, or with take_over",
                     room->name);
            return ADMISSION_REFUSED;
        }
        const Seat *next = TAILQ_FIRST(&room->for_turn);
        if (!vacant || (next && next != seat)) {
            enqueue(&room->for_turn, seat);
            return ADMISSION_QUEUED;
        }
    }
    dequeue(seat);
    room->writer = seat;
    if (writer && writer->queue) {
        wake(writer);
    }
    call_next_writer(room);
    return ADMISSION_GRANTED;
}

static bool check_seat(const Seat *seat, Error *error) {
    const Room *room = seat->room;
    return check_room(room, error) &&
           (seat->reads || room->writer == seat ||
            error_set(error, ERROR_CONFLICT,
                      "another session took over the world \"%s\"; send Open", room->name));
}

Occupancy room_occupancy(Room *room, const Seat *leaving, const Seat *coming) {
    pthread_mutex_lock(&room->lock);
    Occupancy occupancy = {room->readers, room->writer && room->writer != leaving};
    pthread_mutex_unlock(&room->lock);
    occupancy.readers -= leaving && leaving->room == room && leaving->reads;
    occupancy.readers += coming && coming->reads;
    occupancy.has_writer |= coming && !coming->reads;
    return occupancy;
}

Admission room_admit(Seat *seat, const Seat *leaving, bool take_over, Error *error) {
    Room *room = seat->room;
    pthread_mutex_lock(&room->lock);
    room->readers += seat->reads;
    Admission admission =
        seat->reads ? ADMISSION_GRANTED : admit_writer(seat, leaving, take_over, error);
    pthread_mutex_unlock(&room->lock);
    seat->taken = admission == ADMISSION_GRANTED;
    return admission;
}

void room_announce_frame(Room *room) {
    pthread_mutex_lock(&room->lock);
    wake_all(&room->for_frame);
    pthread_mutex_unlock(&room->lock);
}

void room_mark_dropped(Room *room) {
    pthread_mutex_lock(&room->lock);
    room->dropped = true;
    wake_all(&room->for_turn);
    wake_all(&room->for_frame);
    pthread_mutex_unlock(&room->lock);
}

Seat *seat_new(Room *room, const Client *client, bool reads, bool visits, Budget *budget,
               Error *error) {
    Seat *seat = memory_new(budget, sizeof *seat, error);
    Viewer *viewer = seat ? viewer_new(room->world, reads, budget, error) : NULL;
    if (!viewer) {
        memory_free(seat);
        return NULL;
    }
    *seat = (Seat){
        .room = room_retain(room),
        .viewer = viewer,
        .client = *client,
        .reads = reads,
        .visits = visits,
    };
    return seat;
}

void seat_free(Seat *seat) {
    seat_end_command(seat);
    seat_end_request(seat);
    viewer_free(seat->viewer);
    Room *room = seat->room;
    pthread_mutex_lock(&room->lock);
    dequeue(seat);
    room->readers -= seat->taken && seat->reads;
    if (room->writer == seat) {
        room->writer = NULL;
    }
    call_next_writer(room);
    pthread_mutex_unlock(&room->lock);
    room_release(room);
    memory_free(seat);
}

bool seat_begin_command(Seat *seat, Error *error) {
    Room *room = seat->room;
    if (!seat->reads) {
        pthread_mutex_lock(&room->lock);
        bool is_writer = check_seat(seat, error);
        if (is_writer && room->busy) {
            enqueue(&room->for_quiet, seat);
        } else if (is_writer) {
            room->busy = seat->made_busy = true;
        }
        pthread_mutex_unlock(&room->lock);
        if (!seat->made_busy) {
            return false;
        }
    }
    return seat->viewing ? check_room(room, error) : seat_look_again(seat, error);
}

void seat_end_command(Seat *seat) {
    if (seat->viewing) {
        viewer_close(seat->viewer);
    }
    if (seat->made_busy) {
        seat->made_busy = false;
        pthread_mutex_lock(&seat->room->lock);
        seat->room->busy = false;
        wake_all(&seat->room->for_quiet);
        pthread_mutex_unlock(&seat->room->lock);
    }
}

void seat_end_request(Seat *seat) {
    if (seat->viewing) {
        seat->viewing = false;
        viewer_end(seat->viewer);
    }
}

void seat_catch_up(Seat *seat) {
    seat->viewing = true;
    viewer_begin(seat->viewer);
}

// Drop marks the room and then empties the world. So in this order, what is seen is not the void.
bool seat_look_again(Seat *seat, Error *error) {
    seat_catch_up(seat);
    return check_room(seat->room, error);
}

void seat_await_frame(Seat *seat, uint64_t serial) {
    Room *room = seat->room;
    Error lost = {0};
    pthread_mutex_lock(&room->lock);
    enqueue(&room->for_frame, seat);
    if (world_summary(room->world).newest_serial != serial || !check_seat(seat, &lost)) {
        wake(seat); // it happened before the seat was in the queue
    }
    pthread_mutex_unlock(&room->lock);
}

void seat_stop_waiting(Seat *seat) {
    pthread_mutex_lock(&seat->room->lock);
    dequeue(seat);
    pthread_mutex_unlock(&seat->room->lock);
}
