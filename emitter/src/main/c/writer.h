/* One application thread's view of the ring: its clock, its ids and its open regions. */
#pragma once

#include <string.h>

#include "clock.h"
#include "names.h"
#include "ring.h"

#define GUESSES 512

/* A launch that is being fenced. */
struct sample {
  struct name *name; /* NULL if there is none */
  uint64_t id;
  uint64_t weight;
  bool is_first_launch;
  int64_t held_until_ns, waiting_ns, idle_ns, start_ns;
};

#define CONTEXT_LIMIT 32

/* A tuning request that is being measured, or without a problem, a declared goal. */
struct context {
  size_t id;
  struct problem *problem;
  uint32_t flags; /* enum outcome_flags */
  uint32_t output_count;
  int64_t start_ns, waited_ns;
  uint16_t choice[OUTPUT_LIMIT];
};

struct writer {
  /* Records carry their time as an offset from the anchor, which a CLOCK record states. A new
   * one is due `window_ticks` after it; a window of 0 makes it due at once. */
  struct anchor anchor;
  uint64_t window_ticks;
  uint64_t scale;
  uint64_t thread_bits;
  uint64_t latest_id;
  _Atomic int64_t host_kernels; /* begun minus ended here; only the sum over threads has meaning */
  const struct name *kernel;    /* the latest to begin */
  bool in_kernel;
  uint32_t previous_name;
  uint32_t region_depth;
  uint32_t dropped_copies; /* open deep copies whose begin was dropped */
  enum clock_flags news;   /* for the next CLOCK record */

  enum timing copy_timing;
  bool lost_submission;
  atomic_bool launching; /* a kernel that is not being fenced, while others may be */
  atomic_bool taken;
  struct name *guesses[GUESSES]; /* by a name's number, the name that last followed it */
  struct {
    struct name *name;
    int64_t start_ns;
    int64_t host_kernels;
  } regions[REGION_DEPTH_LIMIT];
  uint64_t random;
  struct sample sample;
  uint32_t context_count;
  struct context contexts[CONTEXT_LIMIT];
};

/* Static TLS makes this one load; eight bytes fit the reserve that glibc keeps for dlopen. */
extern _Thread_local struct writer *this_writer __attribute__((tls_model("initial-exec")));

/* Once per process, with an anchor from at least a little while ago. */
void writers_start(struct anchor earlier);

/* NULL if there are THREAD_LIMIT threads already, or no memory. */
struct writer *writer_for_new_thread(void);

/* In a forked child, for its one thread. */
void writers_after_fork(void);

bool writers_are_in_host_kernel(void);

/* Waits until no thread is `launching`. One that still is at the deadline may have thrown, and is
 * not waited for again. */
void writers_await_launches(int64_t deadline_ns);

/* An entry is timed after any wait for room and an exit before it, so that neither wait is counted
 * as the kernel's time. */
enum moment { ENTRY, EXIT };

/* These write one callback's record. If it must be dropped they count that, and return false. */
bool writer_record(struct writer *writer, enum record_type type, const struct payload *payload,
                   enum moment moment, enum urgency urgency);
bool writer_word_slowly(struct writer *writer, uint64_t header, enum moment moment,
                        int64_t *time_ns);
bool writer_drop(struct writer *writer);

/* Commits a claimed record of one word, and returns its time. */
static inline int64_t writer_commit_word(const struct writer *writer, uint64_t position,
                                         uint64_t header, uint64_t offset_ns) {
  ring_commit(position, header | writer->thread_bits | offset_ns << TIME_SHIFT);
  return writer->anchor.ns + (int64_t)offset_ns;
}

/* The path that nearly every callback takes: a record of one word. */
static inline bool writer_word(struct writer *writer, enum record_type type, uint64_t argument,
                               enum moment moment, int64_t *time_ns) {
  uint64_t header = ring_header(type, argument), position;
  uint64_t ticks = clock_ticks() - writer->anchor.ticks;
  if (__builtin_expect(ticks >= writer->window_ticks || !ring_try_claim(1, &position), false)) {
    return writer_word_slowly(writer, header, moment, time_ns);
  }
  *time_ns = writer_commit_word(writer, position, header, ticks * writer->scale >> 32);
  return true;
}

/* Programs repeat their order of launches, so one comparison with a guess usually saves the hash
 * and the look-up. */
static inline struct name *writer_name(struct writer *writer, const char *text, uint64_t key) {
  if (!text) text = "";
  struct name **guess = &writer->guesses[writer->previous_name % GUESSES];
  struct name *name = *guess;
  if (!name || name->key != key || strcmp(name->text, text) != 0) {
    if (!(name = *guess = names_intern(text, key))) return NULL;
  }
  writer->previous_name = name->number;
  return name;
}

/* Whether a record may refer to the name. If not, that record is counted as dropped. */
static inline bool writer_announce(struct writer *writer, struct name *name) {
  return (name && (name->sent || names_send(name, ORDINARY))) || writer_drop(writer);
}
