/* A process's membership of a job: it joins a collector, and leaves with the report if it is the
 * last. A member is an application with a ring, or a `kymo run` wrapper without one. */
#pragma once

#include <sys/types.h>

#include "job.h"
#include "layout.h"
#include "mailbox.h"

/* A collector that gives no sign for this long counts as stopped. With the grace below it stays
 * under the promised 10 s. */
#define SILENCE_LIMIT_NS INT64_C(9000000000)

struct member {
  struct ring_file *file;
  struct mailbox mailbox;
  char path[PATH_BYTES];
  bool is_tuned;       /* its file has room for answers */
  bool quiet;          /* prints no report */
  off_t printed_bytes; /* of the report */
};

enum collector_health { COLLECTOR_WORKING, COLLECTOR_SILENT, COLLECTOR_DEAD };

/* The caller has filled in the mailbox's library directory and options. Says why on failure. */
bool member_join(struct member *member, const struct job *job, bool with_ring);

/* Wakes the collector's reader, which watches the file's attributes. */
void member_wake(const struct member *member);

/* For a caller that has waited `waited_ns` so far. */
enum collector_health member_check_collector(const struct member *member, int64_t waited_ns);

/* Waits until the collector sets `*flag`, or fails, or `limit_ns` have passed. Meanwhile prints
 * the report as it grows. */
enum collector_health member_await(struct member *member, const shared_word *flag,
                                   int64_t limit_ns);

/* The options as the collector has understood them: KYMO_* assignments, each ended by NUL, then an
 * empty one. For a wrapper, or a process with arguments or a config file, once it is attached. */
char *member_read_environment(const struct member *member);

/* Tells the collector that this member has ended, and prints the report if it is handed one. */
void member_leave(struct member *member, enum member_state state, int64_t limit_ns);

/* Gives up on a collector that cannot start, leaving nothing in shared memory. */
void member_withdraw(struct member *member);
