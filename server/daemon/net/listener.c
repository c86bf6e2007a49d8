#include "net/listener.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SOCKET_FLAGS (SOCK_NONBLOCK | SOCK_CLOEXEC)

// The kernel lowers it to net.core.somaxconn.
#define BACKLOG 65535

// The server's user and group may connect to a Unix socket.
#define SOCKET_FILE_MODE 0660

// A peer that has died without a word is found in two minutes.
#define KEEPALIVE_IDLE_SECONDS 60
#define KEEPALIVE_INTERVAL_SECONDS 10
#define KEEPALIVE_PROBES 6

static bool set_option(int socket, int level, int name, int value) {
    return setsockopt(socket, level, name, &value, sizeof value) == 0;
}

// Accepted sockets inherit the options.
static bool bind_tcp(Listener *listener) {
    int socket = listener->socket;
    socklen_t size = ADDRESS_SIZE;
    return set_option(socket, SOL_SOCKET, SO_REUSEADDR, 1) &&
           set_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1) &&
           set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, KEEPALIVE_IDLE_SECONDS) &&
           set_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, KEEPALIVE_INTERVAL_SECONDS) &&
           set_option(socket, IPPROTO_TCP, TCP_KEEPCNT, KEEPALIVE_PROBES) &&
           set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1) &&
           bind(socket, &listener->address.any, size) == 0 &&
           getsockname(socket, &listener->address.any, &size) == 0;
}

static bool is_stale_socket(const Address *address) {
    struct stat file;
    if (lstat(address->local.sun_path, &file) != 0 || !S_ISSOCK(file.st_mode)) {
        return false;
    }
    int probe = socket(AF_UNIX, SOCK_STREAM | SOCKET_FLAGS, 0);
    if (probe < 0) {
        return false;
    }
    bool refused = connect(probe, &address->any, ADDRESS_SIZE) != 0 && errno == ECONNREFUSED;
    close(probe);
    return refused;
}

static bool bind_unix(Listener *listener) {
    const Address *address = &listener->address;
    const char *path = address->local.sun_path;
    if (is_stale_socket(address)) {
        unlink(path);
    }
    struct stat file;
    if (bind(listener->socket, &address->any, ADDRESS_SIZE) != 0 || lstat(path, &file) != 0) {
        return false;
    }
    listener->file = file.st_ino;
    return chmod(path, SOCKET_FILE_MODE) == 0;
}

bool listener_init(Listener *listener, const Address *address, Error *error) {
    int family = address->any.sa_family;
    *listener = (Listener){socket(family, SOCK_STREAM | SOCKET_FLAGS, 0), *address, 0};
    if (listener->socket >= 0 && (family == AF_UNIX ? bind_unix(listener) : bind_tcp(listener)) &&
        listen(listener->socket, BACKLOG) == 0) {
        return true;
    }
    const char *cause = strerror(errno);
    error_set(error, ERROR_UNAVAILABLE, "cannot listen on %s: %s", address_print(address).text,
              cause);
    if (listener->socket >= 0) {
        listener_fini(listener);
    }
    return false;
}

void listener_fini(Listener *listener) {
    const char *path = listener->address.local.sun_path;
    struct stat file;
    if (listener->file != 0 && lstat(path, &file) == 0 && file.st_ino == listener->file) {
        unlink(path);
    }
    close(listener->socket);
    listener->socket = -1;
}

int listener_accept(const Listener *listener, AddressText *peer) {
    Address address = {0};
    socklen_t size = sizeof address;
    int socket = accept4(listener->socket, &address.any, &size, SOCKET_FLAGS);
    if (socket < 0) {
        return -1;
    }
    if (listener->address.any.sa_family != AF_UNIX) {
        *peer = address_print(&address);
        return socket;
    }
    struct ucred process = {0};
    size = sizeof process;
    getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &process, &size);
    snprintf(peer->text, sizeof peer->text, "pid:%d", (int)process.pid);
    return socket;
}
