// collide replay --inspect: starts a server that shows the recording, and waits for Ctrl-C.
#include <fcntl.h>
#include <netinet/in.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <unistd.h>

#include "recording/times.h"
#include "replay.h"
#include "target.h"

// The page puts whole histories into a world of its own, and the recorded server's limits may have
// been any.
#define WIDE_LIMITS                                                                                \
    "--max-request-bytes=1GiB", "--max-response-bytes=1GiB", "--max-scratch-bytes=1TiB",           \
        "--max-world-bytes=1TiB", "--max-commands=100000000", "--max-bodies=100000000",            \
        "--max-parts=1000000", "--max-points=1000000", "--max-mask-cells=2000000000",              \
        "--max-name-bytes=1MiB", "--max-history-frames=1000000", "--max-request-seconds=300"

// 0 if there is none, which the server's own failure then explains.
static unsigned find_free_port(void) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (probe >= 0) {
        if (bind(probe, (struct sockaddr *)&address, size) == 0) {
            (void)getsockname(probe, (struct sockaddr *)&address, &size);
        }
        close(probe);
    }
    return ntohs(address.sin_port);
}

// Only for somebody who sits at a desktop. If it fails, they still have the link.
static void open_browser(const char *link) {
    posix_spawn_file_actions_t quiet;
    if (isatty(STDOUT_FILENO) && (getenv("DISPLAY") || getenv("WAYLAND_DISPLAY")) &&
        posix_spawn_file_actions_init(&quiet) == 0) {
        posix_spawn_file_actions_addopen(&quiet, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
        posix_spawn_file_actions_adddup2(&quiet, STDOUT_FILENO, STDERR_FILENO);
        (void)posix_spawnp(&(pid_t){0}, "xdg-open", &quiet, NULL,
                           (char *[]){"xdg-open", (char *)link, NULL}, environ);
        posix_spawn_file_actions_destroy(&quiet);
    }
}

// Until the user has had enough, or the server has ended.
static void serve(const Target *target, const char *link) {
    open_browser(link);
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGCHLD);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    printf("The inspector is at %s\nCtrl-C stops it.\n", link);
    (void)fflush(stdout);
    for (int number = SIGCHLD; number == SIGCHLD && !target_has_ended(target);) {
        sigwait(&signals, &number);
    }
}

Status replay_inspect(Replay *replay) {
    const Arguments *arguments = replay->arguments;
    replay_warn_of_gaps(replay);
    Phrase http =
        arguments->http ? phrase("%s", arguments->http) : phrase("127.0.0.1:%u", find_free_port());
    Phrase place = arguments->shot ? phrase("#shot=%u", arguments->shot)
                   : arguments->at.is_given
                       ? phrase("#time=%.17g", time_meant(&replay->reader, arguments->at.value))
                       : (Phrase){0};
    const char *flags[] = {"--http", http.text, "--inspect", replay->path, WIDE_LIMITS, NULL};
    Target target;
    Status status = target_start(&target, flags);
    if (status == STATUS_DONE) {
        target_seal(&target);
        serve(&target, phrase("http://%s/%s", http.text, place.text).text);
    }
    return target_fini(&target, status);
}
