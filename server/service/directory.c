#include "service/directory.h"

#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "service/read_value.h"

void directory_init(Directory *directory, const Limits *limits, Budget *budget) {
    *directory = (Directory){
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .rooms.budget = budget,
        .limits = limits,
    };
    TAILQ_INIT(&directory->idle);
}

// The static functions need the lock.

static Room **rooms_of(const Directory *directory) {
    return (Room **)directory->rooms.data;
}

static size_t count_of(const Directory *directory) {
    return directory->rooms.size / sizeof(Room *);
}

// Where the name is, or would be.
static size_t place_of(const Directory *directory, const char *name) {
    size_t low = 0;
    size_t high = count_of(directory);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (strcmp(rooms_of(directory)[middle]->name, name) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static Room *room_named(const Directory *directory, const char *name) {
    size_t place = place_of(directory, name);
    Room *room = place < count_of(directory) ? rooms_of(directory)[place] : NULL;
    return room && strcmp(room->name, name) == 0 ? room : NULL;
}

static bool is_idle(const Room *room) {
    return room->listed && room->seats == 0 && !room->pinned;
}

static bool has_expired(const Room *room, int64_t now) {
    double linger = room->linger_seconds;
    return is_idle(room) && linger >= 0 && clock_seconds(now - room->idle_since) >= linger;
}

static bool list(Directory *directory, Room *room, Error *error) {
    size_t count = count_of(directory);
    if (!CHECK_LIMIT(directory->limits, worlds, count + 1, "worlds", "world", error) ||
        !buffer_reserve(&directory->rooms, sizeof(Room *), error)) {
        return false;
    }
    size_t place = place_of(directory, room->name);
    Room **rooms = rooms_of(directory);
    memmove(&rooms[place + 1], &rooms[place], (count - place) * sizeof *rooms);
    rooms[place] = room_retain(room);
    directory->rooms.size += sizeof(Room *);
    room->listed = true;
    return true;
}

// The directory's reference becomes the caller's.
static void unlist(Directory *directory, Room *room) {
    if (is_idle(room)) {
        TAILQ_REMOVE(&directory->idle, room, idle_link);
    }
    size_t place = place_of(directory, room->name);
    directory->rooms.size -= sizeof(Room *);
    Room **rooms = rooms_of(directory);
    memmove(&rooms[place], &rooms[place + 1], (count_of(directory) - place) * sizeof *rooms);
    room->listed = false;
    room_mark_dropped(room);
}

void directory_fini(Directory *directory) {
    for (size_t i = 0; i < count_of(directory); i++) {
        room_release(rooms_of(directory)[i]);
    }
    buffer_fini(&directory->rooms);
    pthread_mutex_destroy(&directory->lock);
}

size_t directory_count(Directory *directory) {
    pthread_mutex_lock(&directory->lock);
    size_t count = count_of(directory);
    pthread_mutex_unlock(&directory->lock);
    return count;
}

Room *directory_find(Directory *directory, const char *name) {
    pthread_mutex_lock(&directory->lock);
    Room *room = room_named(directory, name);
    bool expired = room && has_expired(room, clock_now());
    room = room && !expired ? room_retain(room) : NULL;
    pthread_mutex_unlock(&directory->lock);
    if (expired) {
        directory_expire(directory);
    }
    return room;
}

Room **directory_list(Directory *directory, size_t *count, Work *work) {
    pthread_mutex_lock(&directory->lock);
    Room **rooms = work_keep(work, count_of(directory), sizeof *rooms);
    *count = rooms ? count_of(directory) : 0;
    for (size_t i = 0; i < *count; i++) {
        rooms[i] = room_retain(rooms_of(directory)[i]);
    }
    pthread_mutex_unlock(&directory->lock);
    return rooms;
}

Admission directory_admit(Directory *directory, Seat *seat, const Seat *leaving, bool take_over,
                          Error *error) {
    Room *room = seat->room;
    if (room->name[0] == '\0') {
        return room_admit(seat, leaving, take_over, error);
    }
    pthread_mutex_lock(&directory->lock);
    bool was_idle = is_idle(room);
    Admission admission;
    if (room->dropped || (!room->listed && room_named(directory, room->name))) {
        admission = ADMISSION_STALE;
    } else if (!room->listed && !list(directory, room, error)) {
        admission = ADMISSION_REFUSED;
    } else {
        admission = room_admit(seat, leaving, take_over, error);
    }
    room->seats += seat->taken;
    if (was_idle && seat->taken) {
        TAILQ_REMOVE(&directory->idle, room, idle_link);
    }
    pthread_mutex_unlock(&directory->lock);
    return admission;
}

void directory_leave(Directory *directory, Seat *seat) {
    if (!seat) {
        return;
    }
    bool counted = seat->taken && seat->room->name[0] != '\0';
    Room *room = room_retain(seat->room);
    seat_free(seat);
    if (counted) {
        pthread_mutex_lock(&directory->lock);
        room->seats--;
        if (is_idle(room)) {
            room->idle_since = clock_now();
            TAILQ_INSERT_TAIL(&directory->idle, room, idle_link);
        }
        pthread_mutex_unlock(&directory->lock);
    }
    room_release(room);
}

void directory_pin(Directory *directory, Room *room) {
    pthread_mutex_lock(&directory->lock);
    room->pinned = true;
    pthread_mutex_unlock(&directory->lock);
}

void directory_drop(Directory *directory, Room *room) {
    pthread_mutex_lock(&directory->lock);
    bool listed = room->listed;
    if (listed) {
        unlist(directory, room);
    }
    pthread_mutex_unlock(&directory->lock);
    if (listed) {
        room_release(room);
    }
}

void directory_expire(Directory *directory) {
    RoomList expired = TAILQ_HEAD_INITIALIZER(expired);
    pthread_mutex_lock(&directory->lock);
    int64_t now = clock_now();
    for (Room *room = TAILQ_FIRST(&directory->idle), *next; room; room = next) {
        next = TAILQ_NEXT(room, idle_link);
        if (has_expired(room, now)) {
            unlist(directory, room);
            TAILQ_INSERT_TAIL(&expired, room, idle_link);
        }
    }
    pthread_mutex_unlock(&directory->lock);
    for (Room *room = TAILQ_FIRST(&expired), *next; room; room = next) {
        next = TAILQ_NEXT(room, idle_link);
        LOG(LOG_INFO, "world expired", LOG_TEXT("world", room->name));
        room_release(room);
    }
}

bool directory_evict(Directory *directory) {
    pthread_mutex_lock(&directory->lock);
    Room *room = TAILQ_FIRST(&directory->idle);
    if (room) {
        unlist(directory, room);
    }
    pthread_mutex_unlock(&directory->lock);
    if (!room) {
        return false;
    }
    LOG(LOG_WARN, "idle world dropped for memory", LOG_TEXT("world", room->name),
        LOG_NUMBER("bytes", budget_used(room->budget)));
    room_release(room);
    return true;
}
