// A module has one thread, so its locks do nothing.
#pragma once

#define __NEED_pthread_mutex_t
#include <bits/alltypes.h>

#define pthread_mutex_init(mutex, attributes) ((void)(mutex))
#define pthread_mutex_destroy(mutex) ((void)(mutex))
#define pthread_mutex_lock(mutex) ((void)(mutex))
#define pthread_mutex_unlock(mutex) ((void)(mutex))
