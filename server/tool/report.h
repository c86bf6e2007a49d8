// A response in words and tables, for someone who has not read the protocol.
#pragma once

#include "names.h"

// Zero is a new one. At its end, call names_fini.
typedef struct Printer {
    Names names;
    size_t responses;
} Printer;

// The request must outlive the report, which takes the bodies' labels from it.
void report_response(Printer *report, const char *title, const CollideRequest *request,
                     const CollideResponse *response);

void report_worlds(CollideWorldInfo *const *worlds, size_t count);
