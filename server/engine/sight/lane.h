// Whether a target could come into sight if it and the eye each moved by up to a margin.
//
// Both moves, and the line of sight after them, stay in the *lane*: the convex hull of the eye and
// the target, grown by the margin. So the target stays hidden if no way at all leads through the
// lane from one to the other.
//
//        ------------#-----------          ------------#-----------
//       (  eye       #    target )        (  eye       #    target )
//        ------------#-----------          ------------------------
//                   cut                               open
#pragma once

#include "sight/eye.h"

// A failure stays in the work. Leaves the scratch arena as it found it.
bool lane_is_open(const Eye *eye, const NearBody *target, double margin);
