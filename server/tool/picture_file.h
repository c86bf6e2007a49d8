// The file of --draw.
#pragma once

#include "output.h"

// Says so if the name is not a picture's. NULL passes.
Status picture_check_name(const char *path);

bool picture_is_svg(const char *path);

// `result` is that of a Draw.
Status picture_write(const CollideResult *result, const char *path);
