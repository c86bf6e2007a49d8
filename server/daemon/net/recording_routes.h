// The routes by which the inspector reads the recording of --inspect. They keep nothing between
// requests, so the file may still be growing.
#pragma once

#include "net/transaction.h"

bool get_recording(Transaction *transaction);
bool get_recorded_shots(Transaction *transaction);
bool get_recorded_scene(Transaction *transaction);
