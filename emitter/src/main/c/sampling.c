#include "sampling.h"

#include <errno.h>
#include <sched.h>

#include "fencing.h"
#include "system.h"

#define FIRST_LAUNCHES 4
/* Until the collector sets a kernel's period, all kernels share this one. */
#define UNSTEERED_PERIOD_NS (4 * NS_PER_MS)
/* A gap raises the odds of about so many launches after it, which evens out a burst. */
#define GAP_MEMORY 64
/* The kernel that a thread waits for may itself need that thread to go on. */
#define HOLD_LIMIT_NS (1000 * NS_PER_MS)

#define LOAD(field) atomic_load_explicit(&(field), memory_order_relaxed)
#define STORE(field, value) atomic_store_explicit(&(field), value, memory_order_relaxed)

static _Atomic uint64_t kernel_count, thread_count, latest_held_ns;

/* The fence waits for every thread's work, so the others hold theirs back during a sample. */
static _Atomic int64_t held_until_ns;

/* True once in `weight`, by SplitMix64. */
static bool draw(struct writer *writer, uint64_t weight) {
  if (!writer->random) {
    writer->random = clock_ticks();
    thread_count++;
  }
  uint64_t bits = writer->random += UINT64_C(0x9e3779b97f4a7c15);
  bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
  bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
  return (unsigned __int128)bits * weight >> 64 == 0;
}

static uint64_t period_ns(const struct name *name) {
  uint8_t code = ring.member.file->periods[name->number];
  if (code) return period_ns_of(code);
  uint64_t shared_ns = UNSTEERED_PERIOD_NS * kernel_count, cautious_ns = 100 * latest_held_ns;
  return shared_ns > cautious_ns ? shared_ns : cautious_ns;
}

/* The chance of a sample is one in this. It follows the time between the kernel's launches, so the
 * samples keep their period when the program changes its pace. */
static uint64_t weight_of(const struct writer *writer, struct name *name,
                          uint64_t earlier_launches) {
  uint64_t ticks = clock_ticks(), period = period_ns(name);
  uint64_t gap_ns =
      (uint64_t)((unsigned __int128)(ticks - LOAD(name->latest_ticks)) * writer->scale >> 32);
  gap_ns = earlier_launches == 0 ? 0 : gap_ns < 4 * period ? gap_ns : 4 * period;
  uint64_t mean_ns = LOAD(name->mean_gap_ns);
  mean_ns = earlier_launches >= GAP_MEMORY
                ? (mean_ns * (GAP_MEMORY - 1) + gap_ns) / GAP_MEMORY + 1
                : (mean_ns * earlier_launches + gap_ns) / (earlier_launches + 1) + 1;
  STORE(name->latest_ticks, ticks);
  STORE(name->mean_gap_ns, mean_ns);
  if (name->first_samples + ring.member.file->first_samples_waived < FIRST_LAUNCHES) {
    name->first_samples++;
    return 1;
  }
  if (gap_ns >= period || mean_ns >= period) return 1;
  uint64_t weight = period / (mean_ns > gap_ns / 4 ? mean_ns : gap_ns / 4);
  return weight < WEIGHT_LIMIT ? weight : WEIGHT_LIMIT;
}

static bool fence(void) {
  if (fencing_fence_if_safe()) return true;
  if (ring.open)
    names_notify("Some samples were left out, since no fence is safe while a host kernel runs. "
                 "Sampled totals may be far off.");
  return false;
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
static void begin_sample(struct writer *writer, struct name *name, uint64_t weight, bool is_first) {
  struct sample *sample = &writer->sample;
  sample->weight = weight;
  sample->is_first_launch = is_first;
  sample->waiting_ns = clock_now_ns();
  writers_await_launches(sample->held_until_ns);
  bool fenced = fence();
  sample->idle_ns = clock_now_ns();
  if (fenced && fence()) {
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
  uint64_t earlier_launches = name->launches < GAP_MEMORY ? name->launches++ : GAP_MEMORY;
  if (earlier_launches == 0) kernel_count++;
  uint64_t weight = weight_of(writer, name, earlier_launches);
  bool picked = draw(writer, weight);
  if (picked || thread_count > 1) take_turn(writer, picked); /* which costs a memory barrier */
  if (picked) begin_sample(writer, name, weight, earlier_launches == 0);
  errno = application_errno;
}

void sampling_end_kernel(struct writer *writer) {
  atomic_store_explicit(&writer->launching, false, memory_order_release);
  struct sample sample = writer->sample;
  if (!sample.name) return;
  int64_t launched_ns = clock_now_ns();
  bool fenced = fence();
  int64_t end_ns = clock_now_ns();
  release(writer);
  latest_held_ns = (uint64_t)(end_ns - launched_ns + sample.start_ns - sample.waiting_ns);
  uint64_t numbers[] = {sample.id,
                        sample.name->number,
                        sample.weight,
                        sample.is_first_launch,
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
  return draw(writer, 1 + direction->launches++ / FIRST_LAUNCHES);
}
