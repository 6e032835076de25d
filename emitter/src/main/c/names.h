/* Names, interned by content: Kokkos reuses one address for different texts. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "layout.h"
#include "ring.h"

/* Past either limit new names all become "(other)". */
#define NAME_LIMIT 65536
#define NAME_BYTES_LIMIT ((size_t)64 << 20)

/* Never freed, and immutable but for its atomic fields. */
struct name {
  struct name *next;
  uint64_t hash;
  size_t length;
  uint64_t key;
  uint32_t number;
  atomic_bool sent;
  _Atomic uint64_t launches, first_samples, latest_ticks, mean_gap_ns; /* for sampling.c */
  char text[];
};

static inline uint64_t name_key(enum kind kind, enum timing timing, uint32_t device) {
  return (uint64_t)timing << 40 | (uint64_t)kind << 32 | device;
}

/* Takes no lock. NULL only if memory has run out. */
struct name *names_intern(const char *text, uint64_t key);

/* NULL if there is none. */
struct name *names_by_number(uint32_t number);

/* Puts the name in the ring unless it is there already. False if it was dropped. */
bool names_send(struct name *name, enum urgency urgency);

/* Puts a sentence in the report, once. */
void names_notify(const char *text);

/* For a forked child, whose ring will be a new one. */
void names_forget_sent(void);
