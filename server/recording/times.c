#include "recording/times.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// As `collide` and the inspector print times. `collide` prints those that are smaller in full.
#define FEWEST_DECIMALS 4
#define LEAST_ROUNDED 1e-3

double time_rounding(double time) {
    double size = fabs(time);
    double half_place = 0.5e-4;
    for (int decimals = FEWEST_DECIMALS;
         size >= LEAST_ROUNDED && half_place > size * DBL_EPSILON / 4; decimals++) {
        char text[64];
        (void)snprintf(text, sizeof text, "%.*f", decimals, time);
        if (strtod(text, NULL) == time) {
            return half_place + size * DBL_EPSILON; // reading the decimal has rounded it too
        }
        half_place /= 10;
    }
    return 0;
}

double time_meant(RecordReader *reader, double time) {
    double error = time_rounding(time);
    double meant = time;
    for (uint32_t i = 0; i < reader->blocks.count; i++) {
        const RecordHead *head = reader->blocks.items[i].head;
        if (head->first_time <= time + error && head->last_time >= time - error) {
            double nearest = reader_nearest_frame(reader, i, time);
            if (fabs(nearest - time) <= error) {
                meant = nearest;
                error = fabs(nearest - time);
            }
        }
    }
    return meant;
}
