#include "target.h"

#include <assert.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define SERVER_NAME "collided"
#define MAX_SERVER_ARGUMENTS 64
#define START_POLL_NANOSECONDS 1000000
#define START_POLLS 30000

Status target_read_tokens(TokenList *tokens, const Arguments *arguments) {
    const char *path = arguments->token_file ? arguments->token_file : getenv("COLLIDE_TOKEN_FILE");
    *tokens = (TokenList){0};
    Error error = {0};
    return !path || !*path || token_list_read(tokens, path, &error)
               ? STATUS_DONE
               : complain(STATUS_MISUSE, "%s", error.message);
}

static bool sets_limit(const char *variable) {
    return strncmp(variable, "COLLIDE_MAX_", strlen("COLLIDE_MAX_")) == 0;
}

static bool has_limit_variables(void) {
    char **variable = environ;
    while (*variable && !sets_limit(*variable)) {
        variable++;
    }
    return *variable != NULL;
}

// The user's limits apply to a private server, but not their listeners, tokens or preloads.
static void drop_server_settings(void) {
    char **kept = environ;
    for (char **variable = environ; *variable; variable++) {
        if (strncmp(*variable, "COLLIDE_", strlen("COLLIDE_")) != 0 || sets_limit(*variable)) {
            *kept++ = *variable;
        }
    }
    *kept = NULL;
}

// Prefers the server that was built or installed with this program to one on the PATH.
static _Noreturn void become_server(Target *target, pid_t parent) {
    if (prctl(PR_SET_PDEATHSIG, SIGTERM) != 0 || getppid() != parent ||
        dup2(fileno(target->log), STDOUT_FILENO) < 0 || dup2(STDOUT_FILENO, STDERR_FILENO) < 0) {
        _exit(STATUS_FAILED);
    }
    drop_server_settings();
    char *command[MAX_SERVER_ARGUMENTS + 1] = {SERVER_NAME, "--listen", target->address, "--http",
                                               "off"};
    char **next = command;
    while (*next) {
        next++;
    }
    for (const char *const *flag = target->flags; flag && *flag; flag++) {
        assert(next < command + MAX_SERVER_ARGUMENTS);
        *next++ = (char *)*flag;
    }
    char path[PATH_MAX + sizeof SERVER_NAME] = "";
    char *slash = readlink("/proc/self/exe", path, PATH_MAX) > 0 ? strrchr(path, '/') : NULL;
    if (slash) {
        memcpy(slash + 1, SERVER_NAME, sizeof SERVER_NAME);
        execv(path, command);
    }
    execvp(SERVER_NAME, command);
    complain(STATUS_FAILED,
             "cannot start " SERVER_NAME ": %s; put it on the PATH, or give --server",
             strerror(errno));
    _exit(STATUS_FAILED);
}

bool target_has_ended(const Target *target) {
    siginfo_t ending = {0};
    return waitid(P_PID, (id_t)target->process, &ending, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           ending.si_pid != 0;
}

static Status await_server(const Target *target) {
    for (int i = 0; i < START_POLLS && !target_has_ended(target); i++) {
        CollideError error;
        CollideClient *probe = collide_connect(&target->options, &error);
        if (probe) {
            collide_disconnect(probe);
            return STATUS_DONE;
        }
        nanosleep(&(struct timespec){.tv_nsec = START_POLL_NANOSECONDS}, NULL);
    }
    return complain(STATUS_FAILED, "the private server did not start");
}

static Status start_server(Target *target) {
    // A socket's path must be short, which $TMPDIR need not be.
    const char *temporary = getenv("TMPDIR");
    bool usable = temporary &&
                  strlen(temporary) < sizeof target->folder - sizeof "/collide-XXXXXX" &&
                  access(temporary, W_OK) == 0;
    (void)snprintf(target->folder, sizeof target->folder, "%s/collide-XXXXXX",
                   usable ? temporary : "/tmp");
    target->log = tmpfile();
    if (!target->log || !mkdtemp(target->folder)) {
        return complain(STATUS_FAILED, "cannot make %s: %s", target->folder, strerror(errno));
    }
    (void)snprintf(target->address, sizeof target->address, "unix:%s/socket", target->folder);
    target->options.address = target->address;

    pid_t parent = getpid();
    target->process = fork();
    if (target->process == 0) {
        become_server(target, parent);
    }
    return target->process > 0 ? await_server(target)
                               : complain(STATUS_FAILED, "cannot fork: %s", strerror(errno));
}

Status target_init(Target *target, const Arguments *arguments, TargetFallback fallback) {
    *target =
        (Target){.options = {.address = arguments->server, .timeout_seconds = arguments->timeout}};
    if (!arguments->server && fallback == FALLBACK_LOCAL && !has_limit_variables()) {
        target->options.address = "local:";
        return STATUS_DONE;
    }
    if (!arguments->server && fallback != FALLBACK_USUAL) {
        return start_server(target);
    }
    Status status = target_read_tokens(&target->tokens, arguments);
    target->options.token = target->tokens.items[0];
    return status;
}

Status target_start(Target *target, const char *const *flags) {
    *target = (Target){.flags = flags};
    return start_server(target);
}

void target_seal(Target *target) {
    if (*target->address) {
        unlink(target->address + strlen("unix:"));
        rmdir(target->folder);
    }
}

Status target_fini(Target *target, Status status) {
    int ending = 0;
    if (target->process > 0) {
        kill(target->process, SIGTERM);
        waitpid(target->process, &ending, 0);
    }
    target_seal(target);
    if (ending != 0) {
        status = complain(STATUS_FAILED, "the private server failed, and said:");
        char line[sizeof(Phrase)];
        bool rewound = fseek(target->log, 0, SEEK_SET) == 0;
        while (rewound && fgets(line, sizeof line, target->log)) {
            (void)fprintf(stderr, "  %s\n", phrase("%.*s", (int)strcspn(line, "\n"), line).text);
        }
    }
    if (target->log) {
        (void)fclose(target->log);
    }
    token_list_fini(&target->tokens);
    return status;
}
