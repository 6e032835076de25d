#include "sampling.h"

#include <errno.h>
#include <sched.h>

#include "fencing.h"
#include "system.h"

#define FIRST_LAUNCHES 4
/* Past the collector's allowance the odds halve so often, which bounds the cost without it. */
#define SAMPLES_PER_HALVING 4
/* The kernel that a thread waits for may itself need that thread to go on. */
#define HOLD_LIMIT_NS (1000 * NS_PER_MS)

static _Atomic uint32_t samples_in_slot[ODDS_SLOTS];

/* The fence waits for every thread's work, so the others hold theirs back during a sample. */
static _Atomic int64_t held_until_ns;

/* True once in 2^halvings, by SplitMix64. */
static bool draw(struct writer *writer, uint32_t halvings) {
  if (!writer->random) writer->random = clock_ticks();
  uint64_t bits = writer->random += UINT64_C(0x9e3779b97f4a7c15);
  bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
  bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
  return halvings == 0 || bits >> (64 - halvings) == 0;
}

static uint32_t halvings_of(struct name *name) {
  if (name->launches < FIRST_LAUNCHES) {
    name->launches++;
    return 0;
  }
  uint32_t slot = name->number % ODDS_SLOTS;
  uint32_t odds = ring.member.file->odds[slot];
  uint32_t excess = (samples_in_slot[slot] - odds) % ODDS_SAMPLES;
  uint32_t halvings =
      odds / ODDS_SAMPLES + (excess < ODDS_SAMPLES / 2 ? excess / SAMPLES_PER_HALVING : 0);
  return halvings < HALVINGS_LIMIT ? halvings : HALVINGS_LIMIT;
}

/* Returns once no other thread is sampling, with this one marked as launching. */
static void take_turn(struct writer *writer, bool to_sample) {
  for (;;) {
    writer->launching = !to_sample;
    int64_t until_ns = held_until_ns;
    if (!until_ns && !to_sample) return;
    int64_t now_ns = clock_now_ns();
    if (now_ns >= until_ns) {
      int64_t mine_ns = to_sample ? now_ns + HOLD_LIMIT_NS : 0;
      if (!atomic_compare_exchange_strong(&held_until_ns, &until_ns, mine_ns)) continue;
      writer->sample.held_until_ns = mine_ns;
      return;
    }
    writer->launching = false;
    while (held_until_ns == until_ns && clock_now_ns() < until_ns) sched_yield();
  }
}

static void release(struct writer *writer) {
  atomic_compare_exchange_strong(&held_until_ns, &writer->sample.held_until_ns, 0);
  writer->sample.name = NULL;
}

/* The second fence has nothing to wait for, and shows what a fence itself costs. */
static void begin_sample(struct writer *writer, struct name *name, uint32_t halvings) {
  struct sample *sample = &writer->sample;
  sample->halvings = halvings;
  sample->waiting_ns = clock_now_ns();
  writers_await_launches(sample->held_until_ns);
  bool fenced = fencing_fence_if_safe();
  sample->idle_ns = clock_now_ns();
  if (fenced && fencing_fence_if_safe()) {
    sample->name = name;
    sample->id = writer->latest_id;
    sample->start_ns = clock_now_ns();
  } else {
    release(writer);
  }
}

void sampling_begin_kernel(struct writer *writer, struct name *name) {
  int application_errno = errno;
  if (writer->sample.name) release(writer); /* its kernel has thrown, or encloses this one */
  uint32_t halvings = halvings_of(name);
  bool picked = draw(writer, halvings);
  take_turn(writer, picked);
  if (picked) begin_sample(writer, name, halvings);
  errno = application_errno;
}

void sampling_end_kernel(struct writer *writer) {
  atomic_store_explicit(&writer->launching, false, memory_order_release);
  struct sample sample = writer->sample;
  if (!sample.name) return;
  int64_t launched_ns = clock_now_ns();
  bool fenced = fencing_fence_if_safe();
  int64_t end_ns = clock_now_ns();
  release(writer);
  uint64_t numbers[] = {sample.id,
                        sample.name->number,
                        ++samples_in_slot[sample.name->number % ODDS_SLOTS],
                        sample.halvings,
                        (uint64_t)sample.waiting_ns,
                        (uint64_t)sample.idle_ns,
                        (uint64_t)sample.start_ns,
                        (uint64_t)launched_ns,
                        (uint64_t)end_ns};
  struct payload payload = {numbers, LENGTH_OF(numbers), NULL, 0};
  if (fenced) ring_write(RECORD_SAMPLE, writer->thread_bits, &payload, ORDINARY);
}

bool sampling_picks_copy(struct writer *writer, const char *from_space, const char *to_space) {
  char text[160];
  format_into(text, sizeof text, "%.63s -> %.63s", from_space, to_space);
  struct name *direction = names_intern(text, name_key(KIND_UNSENT, TIMING_HOST, 0));
  if (!direction) return false;
  uint64_t rounds = direction->launches++ / FIRST_LAUNCHES;
  return draw(writer, rounds ? 64 - (uint32_t)__builtin_clzll(rounds) : 0);
}
