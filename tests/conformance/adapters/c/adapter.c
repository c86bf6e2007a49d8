// Drives the C library by the lines that ../../README.md describes.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "calls.h"

#define MAX_CLIENTS 16

typedef struct Client {
    char name[64]; // empty for a free one
    CollideWorld *world;
    unsigned resets;
} Client;

static CollideError error;

static void *required(void *block) {
    if (!block) {
        abort();
    }
    return block;
}

// In place. Returns the count of bytes.
static size_t decode_hex(char *text) {
    size_t count = strlen(text) / 2;
    for (size_t i = 0; i < count; i++) {
        text[i] = (char)strtoul((char[]){text[2 * i], text[2 * i + 1], '\0'}, NULL, 16);
    }
    return count;
}

// Responses that are written one after another read as one.
static void print(CollideResponse response) {
    response.base.descriptor = &collide__v1__response__descriptor;
    uint8_t *bytes = required(malloc(collide__v1__response__get_packed_size(&response) + 1));
    for (size_t i = 0, size = collide__v1__response__pack(&response, bytes); i < size; i++) {
        printf("%02x", bytes[i]);
    }
    free(bytes);
}

static void print_result(const CollideResult *result) {
    print((CollideResponse){.n_results = 1, .results = (CollideResult **)&result});
}

static void print_error(bool is_result) {
    Collide__V1__Error cause = COLLIDE__V1__ERROR__INIT;
    bool is_lost = error.code == COLLIDE_LOST || error.code == COLLIDE_UNREACHABLE;
    cause.code = (Collide__V1__Code)(is_lost ? COLLIDE_UNAVAILABLE : error.code);
    cause.message = error.message;
    cause.entry_case = error.id != 0 ? COLLIDE__V1__ERROR__ENTRY_INDEX : 0;
    cause.index = error.id;
    CollideResult result = COLLIDE__V1__RESULT__INIT;
    result.result_case = COLLIDE__V1__RESULT__RESULT_ERROR;
    result.error = &cause;
    if (is_result) {
        print_result(&result);
    } else {
        print((CollideResponse){.error = &cause});
    }
}

static bool begin_answer(const Client *client, bool succeeded) {
    printf("%u ", client->resets);
    if (!succeeded) {
        print_error(false);
    }
    return succeeded;
}

static bool sync_world(Client *client) {
    bool synced = collide_sync(client->world, &error);
    client->resets += collide_history_lost(client->world);
    return synced;
}

static void close_client(Client *client) {
    collide_world_free(client->world);
    *client = (Client){0};
}

static void open_client(Client *client, char *words) {
    CollideOptions options = {0};
    for (char *value; (value = strsep(&words, " "));) {
        const char *key = strsep(&value, "=");
        options.address = strcmp(key, "address") == 0 ? value : options.address;
        options.world = strcmp(key, "world") == 0 ? value : options.world;
        options.token = strcmp(key, "token") == 0 ? value : options.token;
        options.copy_of = strcmp(key, "copy_of") == 0 ? value : options.copy_of;
        options.read_only |= strcmp(key, "read_only") == 0;
        options.take_over |= strcmp(key, "take_over") == 0;
        options.timeout_seconds += strcmp(key, "timeout") == 0 ? strtod(value, NULL) : 0;
    }
    client->world = required(collide_world_new(&options));
    if (!begin_answer(client, sync_world(client))) {
        close_client(client);
    }
}

static void run(Client *client, char *text, bool sends) {
    CollideRequest *request =
        required(collide__v1__request__unpack(NULL, decode_hex(text), (uint8_t *)text));
    CollideTicket *tickets = required(calloc(request->n_commands + 1, sizeof *tickets));
    bool drops = false;
    for (size_t i = 0; i < request->n_commands && !drops; i++) {
        drops = request->commands[i]->command_case == COLLIDE__V1__COMMAND__COMMAND_DROP;
        tickets[i] = drops ? 0 : call_for(client->world, request->commands[i]);
    }
    bool sent = !sends || (drops ? collide_drop(client->world, &error) : sync_world(client));
    begin_answer(client, sent);
    for (size_t i = 0; sent && i < request->n_commands; i++) {
        const CollideResult *result = collide_result(client->world, tickets[i], &error);
        if (result) {
            print_result(result);
        } else if (tickets[i] != 0) {
            print_error(true);
        }
    }
    free(tickets);
    collide__v1__request__free_unpacked(request, NULL);
}

static void tell_pose(const Client *client, uint32_t id) {
    Collide__V1__Body body = COLLIDE__V1__BODY__INIT;
    body.id = id;
    body.pose = (CollidePose *)collide_get_pose(client->world, id);
    CollideBodies bodies = COLLIDE__V1__BODIES__INIT;
    bodies.n_bodies = body.pose != NULL;
    bodies.bodies = (Collide__V1__Body *[]){&body};
    CollideResult result = COLLIDE__V1__RESULT__INIT;
    result.result_case = COLLIDE__V1__RESULT__RESULT_BODIES;
    result.bodies = &bodies;
    begin_answer(client, true);
    print_result(&result);
}

static void obey(Client *client, const char *verb, char *rest) {
    if (strcmp(verb, "open") == 0) {
        open_client(client, rest);
    } else if (strcmp(verb, "run") == 0 || strcmp(verb, "queue") == 0) {
        run(client, rest, strcmp(verb, "run") == 0);
    } else if (strcmp(verb, "pose") == 0) {
        tell_pose(client, (uint32_t)strtoul(rest, NULL, 10));
    } else if (strcmp(verb, "load") == 0) {
        begin_answer(client, collide_load_scene(client->world, rest, &error) && sync_world(client));
    } else if (strcmp(verb, "apply") == 0) {
        collide_apply(client->world, rest, decode_hex(rest));
        begin_answer(client, sync_world(client));
    } else if (strcmp(verb, "token") == 0) {
        collide_set_token(client->world, rest);
        begin_answer(client, true);
    } else {
        begin_answer(client, true);
        close_client(client);
    }
}

static Client *find_or_add(Client *clients, const char *name) {
    Client *vacant = NULL;
    for (Client *client = clients; client < clients + MAX_CLIENTS; client++) {
        if (strcmp(client->name, name) == 0) {
            return client;
        }
        vacant = client->name[0] == '\0' ? client : vacant;
    }
    vacant = required(vacant);
    (void)snprintf(vacant->name, sizeof vacant->name, "%s", name);
    return vacant;
}

int main(void) {
    static Client clients[MAX_CLIENTS];
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, stdin) > 0;) {
        char *rest = line;
        rest[strcspn(rest, "\n")] = '\0';
        const char *verb = strsep(&rest, " ");
        Client *client = find_or_add(clients, required(strsep(&rest, " ")));
        obey(client, verb, rest ? rest : (char[]){""});
        puts("");
        (void)fflush(stdout);
    }
    free(line);
    return EXIT_SUCCESS;
}
