// A module has one thread, and none to yield to.
#pragma once

#define sched_yield() ((void)0)
