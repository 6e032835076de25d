#include "tickets.h"

#include <stdatomic.h>

enum { SLOTS = 65536, PROBES = 256 };

static struct {
  _Atomic uint32_t ticket; /* 0 if free */
  struct ids ids;
} slots[SLOTS];

static _Atomic uint32_t latest;

uint32_t tickets_issue(const struct ids *ids) {
  for (int probe = 0;; probe++) {
    uint32_t ticket = ++latest;
    uint32_t holder = probe < PROBES ? 0 : slots[ticket % SLOTS].ticket;
    if (ticket && atomic_compare_exchange_strong(&slots[ticket % SLOTS].ticket, &holder, ticket)) {
      slots[ticket % SLOTS].ids = *ids;
      return ticket;
    }
  }
}

bool tickets_read(uint64_t ticket, struct ids *ids) {
  if (!ticket || slots[ticket % SLOTS].ticket != ticket) return false;
  *ids = slots[ticket % SLOTS].ids;
  return true;
}

bool tickets_redeem(uint64_t ticket, struct ids *ids) {
  if (!tickets_read(ticket, ids)) return false;
  atomic_store_explicit(&slots[ticket % SLOTS].ticket, 0, memory_order_release);
  return true;
}
