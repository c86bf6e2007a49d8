// The processes that a benchmark starts. They share its cores, and die with it.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

int core_count(void);

// Holds this process, and those that it starts from now on, to `count` cores.
void pin_to_cores(int count);

// As fork, but the child does not outlive its parent.
pid_t process_fork(void);
void process_stop(pid_t process);

double process_resident_bytes(pid_t process);

typedef struct FilePath {
    char text[108]; // what a Unix socket's address can hold
} FilePath;

// One that has not been used yet, in the run's folder.
FilePath path_new(void);
FilePath path_of_file(const void *data, size_t size);

// A process that listens on a Unix socket.
typedef struct Server {
    pid_t process;
    FilePath socket;
} Server;

// Starts collided. `flag` may be NULL, or one more flag with its `value`.
Server server_start(int workers, const char *flag, const char *value);
Server server_start_from(const char *program, int workers, const char *flag, const char *value);

// A connected socket. Waits for a server that is still starting.
int server_connect(const Server *server);

void write_fully(int socket, const void *data, size_t size);

// At least one byte.
size_t read_some(int socket, void *data, size_t room);

// A program that times itself. It answers each line of its input with "SECONDS CHECK": how long
// the work took, and a whole number that depends on what it found.
typedef struct Program {
    pid_t process;
    FILE *questions;
    FILE *answers;
    uint64_t check; // of the last answer
} Program;

// `arguments` ends with NULL. The program finds the build's folder in $COLLIDE_BUILD.
void program_init(Program *program, const char *const *arguments);
void program_fini(Program *program);

// Returns the seconds.
double program_ask(Program *program, const char *question);
