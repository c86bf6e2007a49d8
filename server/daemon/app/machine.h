// What the machine, and the cgroup that the process is in, let it use.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct Machine {
    uint32_t cpus;
    uint64_t memory_bytes;
    uint64_t descriptors;
    bool has_avx2;
} Machine;

// Raises the process's limit on descriptors as far as it may.
Machine machine_detect(void);

// Lowers the CPUs and the memory to the tightest limit on a cgroup and its ancestors, in version 1
// or 2. `membership` is a file like /proc/self/cgroup, and `mount` a folder like /sys/fs/cgroup.
void machine_apply_cgroups(Machine *machine, const char *membership, const char *mount);
