// What reading and writing a PNG share: libpng's memory and failures go through a Work.
//
// Pass the Work as libpng's error and memory pointers. Its memory lies in the scratch arena, so
// rewinding that is all the cleaning up there is.
#pragma once

#include <png.h>

#include "base/work.h"

void *png_session_take(png_structp png, png_alloc_size_t size);
void png_session_drop(png_structp png, void *block);

// Jumps to png_jmpbuf if the work must stop.
void png_session_poll(png_structp png, size_t cost);

// Whether libpng made its structures, of which `info` is the last.
MUST_USE bool png_session_started(png_const_infop info, Work *work);
