/* CUPTI's buffers of activity records. */
#pragma once

#include <stdatomic.h>

#include "library.h"
#include "tracer.h"

/* Kernels that were launched since CUPTI last asked for a buffer. */
extern _Atomic uint64_t kernels_since_request;

/* Has CUPTI deliver its records to the sink. */
CUptiResult buffers_register(const struct tracer_sink *sink);

/* Since the start: records that CUPTI had no room for, or handed over without their times. */
uint64_t buffers_count_dropped(void);
