// A response in words and tables, for someone who has not read the protocol.
#pragma once

#include "names.h"

// Zero is a new one.
typedef struct Report {
    Names names;
    size_t responses;
} Report;

void report_fini(Report *report);

// The request must outlive the report, which takes the bodies' labels from it.
void report_response(Report *report, const char *title, const CollideRequest *request,
                     const CollideResponse *response);

void report_worlds(Collide__V1__WorldInfo *const *worlds, size_t count);
