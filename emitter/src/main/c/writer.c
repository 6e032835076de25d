#include "writer.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

/* Well within the 134 ms that a record's time field holds. */
#define WINDOW_NS (50 * NS_PER_MS)
/* Two anchors this far apart give the counter's rate to a few parts in 100,000. */
#define CALIBRATION_NS NS_PER_MS

_Thread_local struct writer *this_writer __attribute__((tls_model("initial-exec")));

/* Never freed: a thread that ends leaves its writer to the next. */
static _Atomic(struct writer *) writers[THREAD_LIMIT];
static pthread_key_t thread_end;
static bool has_thread_end;
static uint64_t first_scale;

static void release(void *writer) {
  this_writer = NULL;
  ((struct writer *)writer)->taken = false;
}

void writers_start(struct anchor earlier) {
  has_thread_end = pthread_key_create(&thread_end, release) == 0;
  while (clock_now_ns() - earlier.ns < CALIBRATION_NS) continue;
  first_scale = clock_scale(earlier, clock_anchor());
}

static struct writer *take_writer(uint64_t thread) {
  struct writer *writer = writers[thread];
  if (writer) return atomic_exchange(&writer->taken, true) ? NULL : writer;
  struct writer *fresh = calloc(1, sizeof *fresh);
  if (!fresh) return NULL;
  fresh->taken = true;
  fresh->thread_bits = thread << THREAD_SHIFT;
  fresh->latest_id = ID_MARK | thread << ID_THREAD_SHIFT;
  fresh->scale = first_scale;
  if (atomic_compare_exchange_strong(&writers[thread], &writer, fresh)) return fresh;
  free(fresh);
  return NULL;
}

struct writer *writer_for_new_thread(void) {
  for (uint64_t thread = 0; thread < THREAD_LIMIT; thread++) {
    struct writer *writer = take_writer(thread);
    if (!writer) continue;
    writer->window_ticks = writer->region_depth = writer->dropped_copies = writer->context_count =
        0;
    writer->news |= CLOCK_NEW_THREAD;
    if (has_thread_end) pthread_setspecific(thread_end, writer);
    return this_writer = writer;
  }
  return NULL;
}

void writers_after_fork(void) {
  for (size_t thread = 0; thread < THREAD_LIMIT && writers[thread]; thread++) {
    writers[thread]->taken = false;
    writers[thread]->news = 0;
    writers[thread]->host_kernels = 0;
    writers[thread]->launching = false;
  }
  this_writer = NULL;
  if (has_thread_end) pthread_setspecific(thread_end, NULL);
}

bool writers_are_in_host_kernel(void) {
  int64_t open = 0;
  for (size_t thread = 0; thread < THREAD_LIMIT && writers[thread]; thread++) {
    open += writers[thread]->host_kernels;
  }
  return open > 0;
}

void writers_await_launches(int64_t deadline_ns) {
  for (size_t thread = 0; thread < THREAD_LIMIT && writers[thread]; thread++) {
    struct writer *writer = writers[thread];
    while (writer->launching) {
      if (clock_now_ns() >= deadline_ns) writer->launching = false;
      sched_yield();
    }
  }
}

static void set_in_gap(const struct writer *writer, bool in_gap) {
  uint64_t thread = writer->thread_bits >> THREAD_SHIFT, bit = UINT64_C(1) << thread % 64;
  if (in_gap) {
    ring.member.file->in_gap[thread / 64] |= bit;
  } else {
    ring.member.file->in_gap[thread / 64] &= ~bit;
  }
}

bool writer_drop(struct writer *writer) {
  if (!ring.open) return false;
  ring.member.file->dropped++;
  if (!(writer->news & CLOCK_AFTER_GAP)) set_in_gap(writer, true);
  writer->news |= CLOCK_AFTER_GAP;
  writer->window_ticks = 0;
  return false;
}

/* States all that a reader needs to go on from here, be it after a gap or a new collector. */
static bool write_clock(struct writer *writer, enum urgency urgency) {
  uint32_t depth = writer->region_depth;
  uint32_t listed = depth < REGION_DEPTH_LIMIT ? depth : REGION_DEPTH_LIMIT;
  /* While callbacks are being dropped, this spares them the work below. */
  if (writer->news & CLOCK_AFTER_GAP && !ring_make_room(6 + 2 * listed, urgency)) return false;

  struct anchor now = clock_anchor();
  if (writer->anchor.ns && now.ns - writer->anchor.ns > CALIBRATION_NS &&
      now.ticks > writer->anchor.ticks) {
    /* Follows the kernel's corrections of its clock, but not a jump of the counter. */
    uint64_t scale = clock_scale(writer->anchor, now);
    if (llabs((long long)(scale - first_scale)) < (long long)first_scale / 100)
      writer->scale = scale;
  }
  uint64_t numbers[4 + 2 * listed];
  numbers[0] = (uint64_t)now.ns;
  numbers[1] = writer->latest_id;
  numbers[2] = writer->news;
  numbers[3] = depth;
  for (uint32_t i = 0; i < listed; i++) {
    struct name *name = writer->regions[i].name;
    if (name && !names_send(name, urgency)) return false;
    numbers[4 + 2 * i] = name ? name->number : NO_NAME;
    numbers[5 + 2 * i] = (uint64_t)writer->regions[i].start_ns;
  }
  struct payload payload = {numbers, LENGTH_OF(numbers), NULL, 0};
  if (!ring_write(RECORD_CLOCK, writer->thread_bits, &payload, urgency)) return false;
  if (writer->news & CLOCK_AFTER_GAP) set_in_gap(writer, false);
  writer->anchor = now;
  writer->window_ticks = ((uint64_t)WINDOW_NS << 32) / writer->scale;
  writer->news = 0;
  return true;
}

/* Claims `words`, and sets `offset_ns` to the record's time since the writer's anchor. */
static bool claim_timed(struct writer *writer, uint32_t words, enum moment moment,
                        enum urgency urgency, uint64_t *position, uint64_t *offset_ns) {
  for (;;) {
    uint64_t ticks = clock_ticks() - writer->anchor.ticks;
    if (ticks >= writer->window_ticks) {
      if (!write_clock(writer, urgency)) return writer_drop(writer);
      if (moment == ENTRY) continue;
      ticks = 0;
    }
    *offset_ns = ticks * writer->scale >> 32;
    do {
      if (ring_try_claim(words, position)) return true;
      if (!ring_make_room(words, urgency)) return writer_drop(writer);
    } while (moment == EXIT);
  }
}

bool writer_word_slowly(struct writer *writer, uint64_t header, enum moment moment,
                        int64_t *time_ns) {
  uint64_t position, offset_ns;
  if (!claim_timed(writer, 1, moment, ORDINARY, &position, &offset_ns)) return false;
  *time_ns = writer_commit_word(writer, position, header, offset_ns);
  return true;
}

bool writer_record(struct writer *writer, enum record_type type, const struct payload *payload,
                   enum moment moment, enum urgency urgency) {
  uint64_t position, offset_ns;
  uint32_t words = 1 + payload_words(payload);
  if (!claim_timed(writer, words, moment, urgency, &position, &offset_ns)) return false;
  ring_fill(position, type, writer->thread_bits | offset_ns << TIME_SHIFT, payload);
  return true;
}
