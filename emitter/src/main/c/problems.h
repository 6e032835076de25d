/* Tuning problems: each is a set of outputs that is requested with certain inputs. */
#pragma once

#include "variables.h"
#include "writer.h"

struct problem {
  uint64_t key;
  uint32_t number;
  atomic_bool sent;
  _Atomic uint64_t requests;
  _Atomic uint32_t served_serial; /* of the latest answer whose trial was handed out */
  /* What stands until the collector answers. */
  uint16_t fallback[OUTPUT_LIMIT];
  uint16_t latest[OUTPUT_LIMIT];
  union kokkos_scalar defaults[]; /* of its first request */
};

struct request {
  size_t input_count;
  const struct kokkos_value *inputs;
  size_t output_count;
  struct kokkos_value *outputs;
};

static inline struct variable *variable_of(const struct kokkos_value *value) {
  return value->variable ? value->variable->for_tool : NULL;
}

/* NULL if the request cannot be tuned. The collector has been told of it if `sent` is set. */
struct problem *problems_find(const struct writer *writer, const struct request *request);

/* For a forked child, whose ring will be a new one. */
void problems_forget_sent(void);
