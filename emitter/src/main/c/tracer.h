/* Between the connector and a tracer: an optional library that gets device times from one vendor's
 * runtime. It exports one `struct tracer` as kymo_tracer, and tracing.c names it for its backend.
 *
 * Times are CLOCK_MONOTONIC. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TRACER_VERSION 1

/* What a call to the runtime will put on a device. */
enum submission {
  SUBMITS_ONE_KERNEL,
  SUBMITS_ANYTHING, /* a copy, a graph, or possibly nothing */
};

/* A kernel, copy or fill that has run. */
struct device_work {
  uint32_t call; /* the one that submitted it */
  uint32_t ordinal;
  uint32_t stream;
  int64_t start_ns;
  int64_t end_ns;
  const char *name;
};

struct tracer_sink {
  /* On the calling thread, as a call begins. Again, with SUBMITS_ANYTHING, if it has failed. */
  void (*submitting)(uint32_t call, enum submission what, int64_t time_ns);
  /* On any thread. */
  void (*finished)(const struct device_work *work, size_t count);
};

struct tracer_progress {
  int64_t settled_ns;  /* calls that began before this will yield no more work */
  uint64_t dropped;    /* work that will never be reported, since the start */
  const char *failure; /* why tracing cannot go on; else NULL */
};

struct tracer {
  uint32_t version;
  /* Returns NULL and counts the process's devices, or says why it cannot trace. */
  const char *(*start)(const struct tracer_sink *sink, int *devices);
  /* Reports finished work and waits for none. The last call gives up on the rest, and stops. */
  struct tracer_progress (*flush)(bool last);
};
