// What each target defines: libFuzzer's entry point. It returns 0, and aborts if a law is broken.
#pragma once

#include <assert.h>
#include <stddef.h>
#include <stdint.h>

// Work after which a request is cut short, so that a heavy input is not taken for a hang.
#define FUZZ_FUEL 2000000

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
