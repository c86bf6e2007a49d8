// The subcommands. Each returns the program's exit status.
#pragma once

#include "arguments.h"

Status command_play(const Arguments *arguments);
Status command_import(const Arguments *arguments);
Status command_health(const Arguments *arguments);
Status command_worlds(const Arguments *arguments);
Status command_save(const Arguments *arguments);
Status command_token(const Arguments *arguments);
Status command_replay(const Arguments *arguments);
Status command_bench(const Arguments *arguments);
