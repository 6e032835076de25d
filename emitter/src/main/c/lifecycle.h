/* When the connector is attached to a collector: from the first callback until finalize or exit. */
#pragma once

#include "writer.h"

/* Attaches the process if this is its first callback. NULL if the callback is not to be written. */
struct writer *lifecycle_admit_thread(void);

void lifecycle_end(enum member_state state);

static inline struct writer *current_writer(void) {
  struct writer *writer = this_writer;
  return __builtin_expect(writer != NULL, true) ? writer : lifecycle_admit_thread();
}
