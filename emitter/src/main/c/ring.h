/* The writing side of the ring: any number of threads claim words and commit records. */
#pragma once

#include <stdbool.h>

#include "layout.h"
#include "member.h"

struct ring {
  shared_word limit; /* the position up to which writers claim without asking the reader */
  atomic_bool open;
  shared_word gave_up_at; /* the heartbeat of a collector that is not worth waiting for */
  struct member member;
};

extern struct ring ring;

/* When records are being dropped, a last part of the ring is kept for those whose loss would
 * falsify later figures, such as a free. */
enum urgency { ORDINARY, LASTING };

/* Waits, if the policy and the collector's health allow, until a claim of `words` is worth
 * trying again. False if the record must be dropped. */
bool ring_make_room(uint32_t words, enum urgency urgency);

static inline shared_word *ring_word(uint64_t position) {
  return &ring.member.file->words[(uint32_t)position];
}

static inline bool ring_try_claim(uint32_t words, uint64_t *position) {
  shared_word *cursor = &ring.member.file->write_position;
  uint64_t at = atomic_load_explicit(cursor, memory_order_relaxed);
  do {
    /* Pairs with the store in ring_make_room, and so with the reader's release of these words. */
    if (at + words > atomic_load_explicit(&ring.limit, memory_order_acquire)) return false;
  } while (!atomic_compare_exchange_weak_explicit(cursor, &at, at + words, memory_order_relaxed,
                                                  memory_order_relaxed));
  *position = at;
  return true;
}

static inline uint64_t ring_header(enum record_type type, uint64_t argument) {
  return (uint64_t)type << TYPE_SHIFT | argument << ARGUMENT_SHIFT;
}

/* Pairs with the fence that the reader passes before it reads a record's further words. */
static inline void ring_commit(uint64_t position, uint64_t header) {
  atomic_store_explicit(ring_word(position), header | (position >> 32 & 1), memory_order_release);
}

struct text {
  const char *bytes;
  size_t length;
};

/* What follows a record's first word. */
struct payload {
  const uint64_t *numbers;
  size_t number_count;
  const struct text *texts;
  size_t text_count;
};

#define LENGTH_OF(array) (sizeof(array) / sizeof *(array))

/* A longer text is cut here and followed by its hash, so that it stays distinct. */
#define TEXT_LIMIT_BYTES ((size_t)1 << 20)

uint32_t payload_words(const struct payload *payload);

/* Fills and commits 1 + payload_words claimed words. `origin` holds the thread and the time. */
void ring_fill(uint64_t position, enum record_type type, uint64_t origin,
               const struct payload *payload);

/* Claims, fills and commits. False if the record was dropped. */
bool ring_write(enum record_type type, uint64_t origin, const struct payload *payload,
                enum urgency urgency);
