/* Device times without fences: loads a backend's tracer, and puts what it reports in the ring. */
#pragma once

#include "writer.h"

/* Starts the tracer of that device's backend unless one has been tried, and says once if there is
 * none. Returns whether work on the device is being traced. */
bool tracing_start(uint32_t device);

bool tracing_is_on(void);

/* At the end of a kernel or copy: whether the ring has all that it submitted. */
bool tracing_finish_launch(struct writer *writer);

/* Hands over what has finished, and counts the rest as dropped. */
void tracing_stop(void);

/* A forked child has neither the tracer's thread nor the device. */
void tracing_after_fork(void);
