/* Time on the CLOCK_MONOTONIC timeline, at the price of a cycle-counter read. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define NS_PER_MS INT64_C(1000000)

/* The cycle counter and the clock, read together. */
struct anchor {
  uint64_t ticks;
  int64_t ns;
};

extern bool clock_has_counter;

int64_t clock_now_ns(void);
void clock_sleep_ns(int64_t ns);

/* Uses the cycle counter only if the kernel itself keeps time with it. */
void clock_choose_source(void);

struct anchor clock_anchor(void);

/* Nanoseconds per tick between two anchors, times 2^32. */
uint64_t clock_scale(struct anchor from, struct anchor to);

static inline uint64_t clock_ticks(void) {
#if defined(__x86_64__)
  if (__builtin_expect(clock_has_counter, true)) return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
  if (__builtin_expect(clock_has_counter, true)) {
    uint64_t ticks;
    __asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
  }
#endif
  return (uint64_t)clock_now_ns();
}
