#include "ring.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "clock.h"
#include "system.h"

/* Writers look at the reader, and wake it, once in this many words. */
#define STRIDE_WORDS (UINT64_C(1) << 16)
#define RESERVE_WORDS (UINT64_C(1) << 14)
#define NAP_NS 200000
#define NAPS_PER_CHECK 64
#define HASH_SUFFIX_BYTES 20

struct ring ring;

static uint64_t smaller(uint64_t a, uint64_t b) { return a < b ? a : b; }

static uint64_t words_between(uint64_t from, uint64_t to) {
  return ((to >> 32) - (from >> 32)) * ring.member.file->capacity_words + (uint32_t)to -
         (uint32_t)from;
}

/* Moves the limit past `words` more words, if the reader has freed that many and `reserve`. */
static bool extend_limit(uint64_t words, uint64_t reserve) {
  struct ring_file *file = ring.member.file;
  for (;;) {
    /* Read in this order, the write position cannot be behind the read position. */
    uint64_t read = file->read_position, at = file->write_position;
    uint64_t used = words_between(read, at), to_end = file->capacity_words - (uint32_t)at;
    if (used > file->capacity_words) continue; /* both moved between the two loads */
    if (used >= STRIDE_WORDS / 2 && file->sleeping && atomic_exchange(&file->sleeping, 0)) {
      member_wake(&ring.member);
    }
    uint64_t room = file->capacity_words - used;
    if (room < smaller(words, to_end) + reserve) return false;
    if (words <= to_end) {
      uint64_t spare = room > words + RESERVE_WORDS ? room - words - RESERVE_WORDS : 0;
      ring.limit = at + smaller(to_end, words + smaller(spare, STRIDE_WORDS));
      return true;
    }
    uint64_t next_lap = ((at >> 32) + 1) << 32;
    if (atomic_compare_exchange_strong(&file->write_position, &at, next_lap) && to_end > 0) {
      ring_commit(at, ring_header(RECORD_PADDING, to_end - 1));
    }
  }
}

static bool may_wait(void) {
  const struct ring_file *file = ring.member.file;
  return ring.open && file->overflow != OVERFLOW_DROP && file->reader <= READER_ATTACHED &&
         file->heartbeat_ns != ring.gave_up_at;
}

/* Time that several threads wait together is added once, by the first to notice each part. */
static void account_blocked(int64_t since_ns) {
  static _Atomic int64_t accounted_until_ns;
  int64_t now_ns = clock_now_ns(), from_ns = accounted_until_ns;
  if (from_ns < now_ns && atomic_compare_exchange_strong(&accounted_until_ns, &from_ns, now_ns)) {
    ring.member.file->blocked_ns += (uint64_t)(now_ns - (from_ns > since_ns ? from_ns : since_ns));
  }
}

static bool wait_for_room(uint64_t words, uint64_t reserve) {
  int64_t start_ns = clock_now_ns();
  for (unsigned naps = 0; may_wait(); naps++) {
    uint64_t heartbeat = ring.member.file->heartbeat_ns;
    if (naps % NAPS_PER_CHECK == 0 &&
        member_check_collector(&ring.member, clock_now_ns() - start_ns) != COLLECTOR_WORKING) {
      ring.gave_up_at = heartbeat;
      break;
    }
    clock_sleep_ns(NAP_NS);
    account_blocked(start_ns);
    if (extend_limit(words, reserve)) return true;
  }
  return false;
}

bool ring_make_room(uint32_t words, enum urgency urgency) {
  if (!ring.open) return false;
  int application_errno = errno;
  uint64_t reserve = urgency == LASTING ? 0 : RESERVE_WORDS;
  bool found = extend_limit(words, reserve) || (may_wait() && wait_for_room(words, reserve));
  errno = application_errno;
  return found;
}

static size_t stored_bytes(struct text text) {
  return text.length > TEXT_LIMIT_BYTES ? TEXT_LIMIT_BYTES + HASH_SUFFIX_BYTES : text.length;
}

uint32_t payload_words(const struct payload *payload) {
  size_t words = payload->number_count;
  for (size_t i = 0; i < payload->text_count; i++) {
    words += 1 + (stored_bytes(payload->texts[i]) + 7) / 8;
  }
  return (uint32_t)words;
}

static uint64_t *put_text(uint64_t *at, struct text text) {
  *at++ = stored_bytes(text);
  memcpy(at, text.bytes, smaller(text.length, TEXT_LIMIT_BYTES));
  if (text.length > TEXT_LIMIT_BYTES) {
    char suffix[HASH_SUFFIX_BYTES + 1];
    format_into(suffix, sizeof suffix, "...#%016" PRIx64, hash_bytes(0, text.bytes, text.length));
    memcpy((char *)at + TEXT_LIMIT_BYTES, suffix, HASH_SUFFIX_BYTES);
  }
  return at + (stored_bytes(text) + 7) / 8;
}

void ring_fill(uint64_t position, enum record_type type, uint64_t origin,
               const struct payload *payload) {
  uint32_t words = payload_words(payload);
  /* The length goes first: if this thread is killed, the reader can step over what it left. */
  ring_commit(position, ring_header(RECORD_PENDING, words));
  atomic_signal_fence(memory_order_seq_cst);
  uint64_t *at = (uint64_t *)ring_word(position + 1);
  for (size_t i = 0; i < payload->number_count; i++) *at++ = payload->numbers[i];
  for (size_t i = 0; i < payload->text_count; i++) at = put_text(at, payload->texts[i]);
  ring_commit(position, origin | ring_header(type, words));
}

bool ring_write(enum record_type type, uint64_t origin, const struct payload *payload,
                enum urgency urgency) {
  uint32_t words = 1 + payload_words(payload);
  uint64_t position;
  while (!ring_try_claim(words, &position)) {
    if (!ring_make_room(words, urgency)) return false;
  }
  ring_fill(position, type, origin, payload);
  return true;
}
