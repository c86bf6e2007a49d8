#include "process.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

static void check_call(bool ok, const char *what) {
    if (!ok) {
        die("%s: %s", what, strerror(errno));
    }
}

// The cores that the run began with.
static const cpu_set_t *allowed_cores(void) {
    static cpu_set_t allowed;
    if (CPU_COUNT(&allowed) == 0) {
        check_call(sched_getaffinity(0, sizeof allowed, &allowed) == 0, "sched_getaffinity");
    }
    return &allowed;
}

int core_count(void) {
    return CPU_COUNT(allowed_cores());
}

// From the last one down, since the first takes most interrupts.
void pin_to_cores(int count) {
    cpu_set_t chosen = {0};
    for (int core = CPU_SETSIZE - 1; core >= 0 && CPU_COUNT(&chosen) < count; core--) {
        if (CPU_ISSET(core, allowed_cores())) {
            CPU_SET(core, &chosen);
        }
    }
    check_call(sched_setaffinity(0, sizeof chosen, &chosen) == 0, "sched_setaffinity");
}

pid_t process_fork(void) {
    pid_t parent = getpid();
    pid_t child = fork();
    check_call(child >= 0, "fork");
    if (child == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)) {
        _exit(EXIT_FAILURE);
    }
    return child;
}

void process_stop(pid_t process) {
    int status = 0;
    check_call(kill(process, SIGKILL) == 0 && waitpid(process, &status, 0) == process, "kill");
    if (!WIFSIGNALED(status) || WTERMSIG(status) != SIGKILL) {
        die("a process had ended before it was stopped");
    }
}

__attribute__((noreturn)) static void become(const char *const *arguments) {
    execvp(arguments[0], (char *const *)arguments);
    die("cannot run %s: %s", arguments[0], strerror(errno));
}

double process_resident_bytes(pid_t process) {
    char text[128];
    snprintf(text, sizeof text, "/proc/%d/statm", process);
    FILE *file = fopen(text, "r");
    check_call(file && fgets(text, sizeof text, file), "statm");
    fclose(file);
    const char *second_field = text + strcspn(text, " ");
    return strtod(second_field, NULL) * (double)sysconf(_SC_PAGESIZE);
}

FilePath path_new(void) {
    static int made;
    FilePath path;
    int size = snprintf(path.text, sizeof path.text, "%s/%d-%d", settings.folder, getpid(), made++);
    if (size >= (int)sizeof path.text) {
        die("%s is too long a path for sockets; set TMPDIR", settings.folder);
    }
    return path;
}

FilePath path_of_file(const void *data, size_t size) {
    FilePath path = path_new();
    FILE *file = fopen(path.text, "wb");
    check_call(file && fwrite(data, 1, size, file) == size && fclose(file) == 0, path.text);
    return path;
}

Server server_start(int workers, const char *flag, const char *value) {
    return server_start_from(BINARY_FOLDER "/collided", workers, flag, value);
}

Server server_start_from(const char *program, int workers, const char *flag, const char *value) {
    Server server = {.socket = path_new()};
    server.process = process_fork();
    if (server.process == 0) {
        char address[sizeof server.socket + sizeof "unix:"];
        char count[16];
        snprintf(address, sizeof address, "unix:%s", server.socket.text);
        snprintf(count, sizeof count, "%d", workers);
        become((const char *[]){program, "--listen", address, "--http", "off", "--workers", count,
                                "--log-level", "error", flag, value, NULL});
    }
    close(server_connect(&server));
    return server;
}

int server_connect(const Server *server) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    memcpy(address.sun_path, server->socket.text, sizeof server->socket.text);
    int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    check_call(connection >= 0, "socket");
    while (connect(connection, (struct sockaddr *)&address, sizeof address) != 0) {
        check_call(errno == ENOENT || errno == ECONNREFUSED, "connect");
        if (waitpid(server->process, NULL, WNOHANG) != 0) {
            die("the server has ended");
        }
        usleep(2000);
    }
    return connection;
}

void write_fully(int socket, const void *data, size_t size) {
    for (size_t sent = 0; sent < size;) {
        ssize_t count = send(socket, (const char *)data + sent, size - sent, MSG_NOSIGNAL);
        check_call(count > 0, "send");
        sent += (size_t)count;
    }
}

size_t read_some(int socket, void *data, size_t room) {
    ssize_t count = recv(socket, data, room, 0);
    check_call(count >= 0, "recv");
    if (count == 0) {
        die("the server closed the connection");
    }
    return (size_t)count;
}

void program_init(Program *program, const char *const *arguments) {
    int input[2];
    int output[2];
    check_call(pipe2(input, O_CLOEXEC) == 0 && pipe2(output, O_CLOEXEC) == 0, "pipe");
    pid_t process = process_fork();
    if (process == 0) {
        check_call(dup2(input[0], STDIN_FILENO) >= 0 && dup2(output[1], STDOUT_FILENO) >= 0,
                   "dup2");
        check_call(setenv("COLLIDE_BUILD", BINARY_FOLDER "/..", true) == 0, "setenv");
        become(arguments);
    }
    close(input[0]);
    close(output[1]);
    *program = (Program){process, fdopen(input[1], "w"), fdopen(output[0], "r"), 0};
    check_call(program->questions && program->answers, "fdopen");
}

void program_fini(Program *program) {
    process_stop(program->process);
    fclose(program->questions);
    fclose(program->answers);
}

double program_ask(Program *program, const char *question) {
    char line[128];
    if (fprintf(program->questions, "%s\n", question) < 0 || fflush(program->questions) != 0 ||
        !fgets(line, sizeof line, program->answers)) {
        die("a program did not answer \"%s\"", question);
    }
    char *check = NULL;
    char *end = NULL;
    double seconds = strtod(line, &check);
    program->check = strtoull(check, &end, 10);
    if (end == check || *end != '\n') {
        die("a program's answer is not \"SECONDS CHECK\": %s", line);
    }
    return seconds;
}
