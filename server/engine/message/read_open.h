// What an Open must be, whichever host answers it.
#pragma once

#include "message/read_value.h"

MUST_USE bool check_open(const PbOpen *open, Error *error);
