/* What the library's public functions share. */
#pragma once

#include "kymo.h"

#define PUBLIC __attribute__((visibility("default")))

/* The table that leads to every tool which has been added so far. */
kymo_event_set exports_event_set(void);
