/* When the connector is attached to a collector: from the first callback until finalize or exit. */
#pragma once

#include "writer.h"

/* Attaches the process if this is its first callback. NULL if the callback is not to be written. */
struct writer *lifecycle_admit_thread(void);

/* For a process that has made no callback, so that it too is reported. A forked child is not. */
void lifecycle_attach_once(void);

/* Keeps a process that has not attached from doing so. */
void lifecycle_forgo(void);

/* The tools that the process's arguments or config file name; NULL if none. */
const char *lifecycle_asked_tools(void);

void lifecycle_end(enum member_state state);

static inline struct writer *current_writer(void) {
  struct writer *writer = this_writer;
  return __builtin_expect(writer != NULL, true) ? writer : lifecycle_admit_thread();
}
