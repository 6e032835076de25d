#include "clock.h"

#include <string.h>
#include <time.h>

#include "system.h"

bool clock_has_counter;

int64_t clock_now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000 * NS_PER_MS + now.tv_nsec;
}

void clock_sleep_ns(int64_t ns) { nanosleep(&(struct timespec){.tv_nsec = ns}, NULL); }

void clock_choose_source(void) {
  char source[32];
  read_file("/sys/devices/system/clocksource/clocksource0/current_clocksource", source,
            sizeof source);
  clock_has_counter = strcmp(source, "tsc\n") == 0 || strcmp(source, "arch_sys_counter\n") == 0;
}

/* Keeps the tightest of a few readings, since an interrupt may fall between the two clocks. */
struct anchor clock_anchor(void) {
  struct anchor best = {0, 0};
  uint64_t narrowest = UINT64_MAX;
  for (int attempt = 0; attempt < 4 && narrowest > 256; attempt++) {
    uint64_t before = clock_ticks();
    int64_t ns = clock_now_ns();
    uint64_t width = clock_ticks() - before;
    if (width <= narrowest) {
      narrowest = width;
      best = (struct anchor){before + width / 2, ns};
    }
  }
  return best;
}

uint64_t clock_scale(struct anchor from, struct anchor to) {
  unsigned __int128 ns = (uint64_t)(to.ns - from.ns);
  return (uint64_t)((ns << 32) / (to.ticks - from.ticks));
}
