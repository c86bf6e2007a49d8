// The compiler replaces calls of these two with those of longjmp.c.
#pragma once

#include <stdint.h>

typedef uint32_t jmp_buf[1];

int setjmp(jmp_buf buffer) __attribute__((returns_twice));
_Noreturn void longjmp(jmp_buf buffer, int value);
