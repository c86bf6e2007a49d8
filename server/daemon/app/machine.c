// libuv cannot be asked: before 1.49 it ignores a CPU quota, and 1.44 knows only cgroup version 1.
#include "app/machine.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/macros.h"
#include "base/simd.h"

// The number at `index` on a file's first line. 0 if there is none, as for "max", or it is -1.
static uint64_t read_setting(const char *folder, const char *name, int index) {
    char path[PATH_MAX];
    char line[64];
    bool fits = snprintf(path, sizeof path, "%s/%s", folder, name) < (int)sizeof path;
    FILE *file = fits ? fopen(path, "re") : NULL;
    if (!file) {
        return 0;
    }
    char *next = fgets(line, sizeof line, file);
    fclose(file);
    long long number = 0;
    for (int i = 0; next && i <= index; i++) {
        number = strtoll(next, &next, 10);
    }
    return (uint64_t)MAX(number, 0);
}

static void apply_memory(Machine *machine, uint64_t bytes) {
    if (bytes > 0) {
        machine->memory_bytes = MIN(machine->memory_bytes, bytes);
    }
}

static void apply_quota(Machine *machine, uint64_t quota, uint64_t period) {
    if (quota > 0 && period > 0) {
        machine->cpus = (uint32_t)MIN(machine->cpus, (quota + period - 1) / period);
    }
}

// The files of the other version, and of other controllers, are simply not there.
static void apply_folder(Machine *machine, const char *folder) {
    apply_memory(machine, read_setting(folder, "memory.max", 0));
    apply_memory(machine, read_setting(folder, "memory.limit_in_bytes", 0));
    apply_quota(machine, read_setting(folder, "cpu.max", 0), read_setting(folder, "cpu.max", 1));
    apply_quota(machine, read_setting(folder, "cpu.cfs_quota_us", 0),
                read_setting(folder, "cpu.cfs_period_us", 0));
}

// A line is "ID:CONTROLLERS:PATH"; version 2 names no controllers. A container may see its own
// cgroup at the top of the mount whatever the path says, and the walk ends there.
static void apply_line(Machine *machine, char *line, const char *mount) {
    strsep(&line, ":");
    const char *controllers = strsep(&line, ":");
    char *path = strsep(&line, "\n");
    while (path) {
        char folder[PATH_MAX];
        if (snprintf(folder, sizeof folder, "%s/%s%s", mount, controllers, path) < PATH_MAX) {
            apply_folder(machine, folder);
        }
        char *last = strrchr(path, '/');
        if (!last) {
            return;
        }
        *last = '\0';
    }
}

void machine_apply_cgroups(Machine *machine, const char *membership, const char *mount) {
    FILE *file = fopen(membership, "re");
    if (!file) {
        return;
    }
    char line[PATH_MAX];
    while (fgets(line, sizeof line, file)) {
        apply_line(machine, line, mount);
    }
    fclose(file);
}

static uint32_t count_cpus(void) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        return (uint32_t)CPU_COUNT(&allowed);
    }
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return (uint32_t)MAX(online, 1);
}

static uint64_t raise_descriptor_limit(void) {
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    struct rlimit raised = {limit.rlim_max, limit.rlim_max};
    return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

Machine machine_detect(void) {
    Machine machine = {
        .cpus = count_cpus(),
        .memory_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE),
        .descriptors = raise_descriptor_limit(),
        .has_avx2 = simd_is_present(),
    };
    machine_apply_cgroups(&machine, "/proc/self/cgroup", "/sys/fs/cgroup");
    return machine;
}
