#include "dial.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "failure.h"

#define UNIX_SCHEME "unix:"

static bool refuse(const Dial *dial, const char *cause, CollideError *error) {
    return failure_set(error, COLLIDE_UNREACHABLE, "cannot connect to %s: %s", dial->address,
                       cause);
}

static void close_socket(Dial *dial) {
    if (dial->descriptor >= 0) {
        close(dial->descriptor);
    }
    dial->descriptor = -1;
}

// One that never blocks, and that the programs which this one starts do not inherit.
static int new_socket(int family) {
#ifdef SOCK_NONBLOCK
    return socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
#else // macOS, where none of these can fail on a new socket
    int descriptor = socket(family, SOCK_STREAM, 0);
    if (descriptor >= 0) {
        (void)fcntl(descriptor, F_SETFL, O_NONBLOCK);
        (void)fcntl(descriptor, F_SETFD, FD_CLOEXEC);
        (void)setsockopt(descriptor, SOL_SOCKET, SO_NOSIGPIPE, &(int){1}, sizeof(int));
    }
    return descriptor;
#endif
}

// Returns errno, or 0 if the connection is made or on its way.
static int open_socket(Dial *dial, const struct sockaddr *address, socklen_t size) {
    close_socket(dial);
    dial->descriptor = new_socket(address->sa_family);
    if (dial->descriptor < 0) {
        return errno;
    }
    if (address->sa_family != AF_UNIX) {
        // A tick is one small write, which must not wait for company.
        (void)setsockopt(dial->descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    }
    return connect(dial->descriptor, address, size) == 0 || errno == EINPROGRESS ? 0 : errno;
}

// `cause` is why the last address failed.
static bool try_other_addresses(Dial *dial, int cause, CollideError *error) {
    for (; cause != 0 && dial->untried; dial->untried = dial->untried->ai_next) {
        cause = open_socket(dial, dial->untried->ai_addr, dial->untried->ai_addrlen);
    }
    return cause == 0 || refuse(dial, strerror(cause), error);
}

static bool begin_unix(Dial *dial, const char *path, CollideError *error) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t length = strlen(path);
    if (length == 0 || length >= sizeof address.sun_path) {
        return failure_set(error, COLLIDE_INVALID, "a socket's path has 1 to %zu bytes: %s",
                           sizeof address.sun_path - 1, dial->address);
    }
    memcpy(address.sun_path, path, length + 1);
    int cause = open_socket(dial, (struct sockaddr *)&address, sizeof address);
    return cause == 0 || refuse(dial, strerror(cause), error);
}

static bool is_port(const char *text) {
    unsigned long port = strtoul(text, NULL, 10);
    return text[strspn(text, "0123456789")] == '\0' && port > 0 && port <= UINT16_MAX;
}

static bool begin_tcp(Dial *dial, CollideError *error) {
    const char *start = dial->address;
    const char *colon = strrchr(start, ':');
    char host[NI_MAXHOST] = "";
    size_t length = colon ? (size_t)(colon - start) : 0;
    if (length == 0 || length >= sizeof host || !is_port(colon + 1) || strchr(start, '/')) {
        return failure_set(error, COLLIDE_INVALID,
                           "\"%s\" is not an address: write HOST:PORT, unix:PATH or local:", start);
    }
    size_t brackets = length > 2 && start[0] == '[' && start[length - 1] == ']';
    memcpy(host, start + brackets, length - 2 * brackets);
    struct addrinfo hints = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    int status = getaddrinfo(host, colon + 1, &hints, &dial->found);
    if (status != 0) {
        return refuse(dial, gai_strerror(status), error);
    }
    dial->untried = dial->found;
    return try_other_addresses(dial, EADDRNOTAVAIL, error);
}

bool dial_begin(Dial *dial, CollideError *error) {
    bool is_unix = strncmp(dial->address, UNIX_SCHEME, strlen(UNIX_SCHEME)) == 0;
    return is_unix ? begin_unix(dial, dial->address + strlen(UNIX_SCHEME), error)
                   : begin_tcp(dial, error);
}

CollideStatus dial_continue(Dial *dial, CollideError *error) {
    if (poll(&(struct pollfd){.fd = dial->descriptor, .events = POLLOUT}, 1, 0) <= 0) {
        return COLLIDE_PENDING;
    }
    int cause = 0;
    if (getsockopt(dial->descriptor, SOL_SOCKET, SO_ERROR, &cause, &(socklen_t){sizeof cause})) {
        cause = errno;
    }
    if (cause == 0) {
        return COLLIDE_READY;
    }
    return try_other_addresses(dial, cause, error) ? COLLIDE_PENDING : COLLIDE_FAILED;
}

void dial_hang_up(Dial *dial) {
    close_socket(dial);
    if (dial->found) {
        freeaddrinfo(dial->found);
    }
    dial->found = NULL;
    dial->untried = NULL;
}
