#include "holds.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#define BUCKETS 1021

/* Kept apart from a buffer, which another CUPTI client may come to free. */
struct hold {
  struct hold *next;
  uint64_t key; /* odd for a call */
  int64_t since_ns;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct hold *buckets[BUCKETS];

/* No call that is in progress, or yet to come, began before this. */
static int64_t calls_since_ns;

uint64_t monotonic_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static bool is_call(uint64_t key) { return key & 1; }

static uint64_t key_of_call(uint32_t call) { return (uint64_t)call << 1 | 1; }

/* The clock is read under the lock, so that no hold is older than a scan that missed it. */
static bool add(uint64_t key, int64_t *since_ns) {
  struct hold *hold = malloc(sizeof *hold);
  pthread_mutex_lock(&lock);
  *since_ns = is_call(key) ? (int64_t)monotonic_ns() : calls_since_ns;
  if (hold) {
    *hold = (struct hold){buckets[key % BUCKETS], key, *since_ns};
    buckets[key % BUCKETS] = hold;
  }
  pthread_mutex_unlock(&lock);
  return hold != NULL;
}

static bool release(uint64_t key) {
  pthread_mutex_lock(&lock);
  struct hold **link = &buckets[key % BUCKETS];
  while (*link && (*link)->key != key) link = &(*link)->next;
  struct hold *hold = *link;
  bool found = hold != NULL;
  if (found) *link = hold->next;
  pthread_mutex_unlock(&lock);
  free(hold);
  return found;
}

int64_t hold_call(uint32_t call) {
  int64_t since_ns;
  add(key_of_call(call), &since_ns);
  return since_ns;
}

void release_call(uint32_t call) { release(key_of_call(call)); }

bool hold_buffer(const void *buffer) {
  int64_t since_ns;
  return add((uintptr_t)buffer, &since_ns);
}

bool release_buffer(const void *buffer) { return release((uintptr_t)buffer); }

static int64_t oldest_ns(bool of_calls, int64_t latest_ns) {
  for (int bucket = 0; bucket < BUCKETS; bucket++) {
    for (const struct hold *hold = buckets[bucket]; hold; hold = hold->next) {
      if (is_call(hold->key) == of_calls && hold->since_ns < latest_ns) latest_ns = hold->since_ns;
    }
  }
  return latest_ns;
}

void holds_note_calls(void) {
  pthread_mutex_lock(&lock);
  calls_since_ns = oldest_ns(true, (int64_t)monotonic_ns());
  pthread_mutex_unlock(&lock);
}

int64_t holds_settled_ns(void) {
  pthread_mutex_lock(&lock);
  int64_t settled_ns = oldest_ns(false, calls_since_ns);
  pthread_mutex_unlock(&lock);
  return settled_ns;
}
