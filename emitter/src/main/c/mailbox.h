/* The directory in shared memory where a collector finds its members' files. Mailbox.java is the
 * other side.
 *
 * Its file "lock" has three locked bytes: one held for the collector's whole life; one held while a
 * member enters or the collector leaves, so that no member is left without a collector; and one
 * held by a standing collector, but not by the successor that ends a dead one's jobs. */
#pragma once

#include <stdbool.h>

#include "job.h"

#define PATH_BYTES 1024

struct mailbox {
  char directory[PATH_BYTES];
  const char *library_directory; /* of the Kymo installation */
  char *const *options;          /* for a collector started from here, or NULL */
};

/* Makes this user's private directory in shared memory, or says why not. */
bool mailbox_make_root(char root[PATH_BYTES]);

/* The job's own collector if it runs, else a standing one if that will do, else a new one. */
void mailbox_choose(struct mailbox *mailbox, const char *root, const struct job *job);

/* Moves `from` to `to`, in the mailbox, and starts a collector unless one runs. */
bool mailbox_enter(const struct mailbox *mailbox, const char *from, const char *to);

bool mailbox_has_collector(const struct mailbox *mailbox);

/* Prints what a collector that failed has left in its log, and removes what it left. */
void mailbox_abandon(const struct mailbox *mailbox);
