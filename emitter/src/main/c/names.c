#include "names.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "system.h"

#define BUCKETS 16384

static _Atomic(struct name *) buckets[BUCKETS];
static _Atomic(struct name *) numbered[NAME_NUMBER_LIMIT];
static _Atomic uint32_t name_count;
static _Atomic size_t text_bytes;

/* Two threads may add one text at once; the collector merges the twins. */
static struct name *add(const char *text, size_t length, uint64_t key, uint64_t hash) {
  if (name_count >= NAME_NUMBER_LIMIT) return NULL;
  int application_errno = errno;
  struct name *name = malloc(sizeof *name + length + 1);
  errno = application_errno;
  if (!name) return NULL;
  *name = (struct name){.hash = hash, .length = length, .key = key, .number = name_count++};
  if (name->number >= NAME_NUMBER_LIMIT) {
    free(name);
    return NULL;
  }
  memcpy(name->text, text, length + 1);
  text_bytes += length;
  numbered[name->number] = name;
  name->next = buckets[hash % BUCKETS];
  while (!atomic_compare_exchange_weak(&buckets[hash % BUCKETS], &name->next, name)) continue;
  return name;
}

struct name *names_intern(const char *text, uint64_t key) {
  static const char other[] = "(other)";
  size_t length = strlen(text);
  uint64_t hash = hash_bytes(key, text, length);
  for (struct name *name = buckets[hash % BUCKETS]; name; name = name->next) {
    if (name->hash == hash && name->key == key && name->length == length &&
        memcmp(name->text, text, length) == 0) {
      return name;
    }
  }
  bool full = name_count >= NAME_LIMIT || text_bytes + length > NAME_BYTES_LIMIT;
  if (!full || text == other) return add(text, length, key, hash);
  /* Without the device's instance, of which there can be any number. */
  return names_intern(other, key & ~UINT64_C(0x1ffff));
}

struct name *names_by_number(uint32_t number) {
  return number < NAME_NUMBER_LIMIT ? numbered[number] : NULL;
}

/* `sent` is set after the claim, so whoever sees it set claims a later place in the ring. */
bool names_send(struct name *name, enum urgency urgency) {
  if (name->sent) return true;
  uint64_t numbers[] = {name->number, name->key};
  struct text text = {name->text, name->length};
  if (!ring_write(RECORD_NAME, 0, &(struct payload){numbers, 2, &text, 1}, urgency)) return false;
  name->sent = true;
  return true;
}

void names_notify(const char *text) {
  struct name *notice = names_intern(text, name_key(KIND_NOTICE, TIMING_HOST, 0));
  if (notice) names_send(notice, LASTING);
}

void names_forget_sent(void) {
  for (uint32_t number = 0; number < name_count; number++) {
    struct name *name = names_by_number(number);
    if (name) name->sent = false;
  }
}
