// What `collide import` and `collide run` have in common when they import a file.
#pragma once

#include "arguments.h"

// They point into `arguments`.
ImportOptions importing_options(const Arguments *arguments);

// Prints the warnings and the summary on standard error.
void importing_report(const Import *import);
