// The seeds of hash tables come from the module's host.
#pragma once

#include <sys/types.h>

#define GRND_NONBLOCK 1

ssize_t getrandom(void *bytes, size_t size, unsigned flags)
    __attribute__((import_module("host"), import_name("random")));
