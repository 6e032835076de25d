/* The calls in progress and the buffers in CUPTI's hands. Work that is not reported yet was
 * submitted no earlier than the oldest of these. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

uint64_t monotonic_ns(void);

/* Returns when the call began. */
int64_t hold_call(uint32_t call);
void release_call(uint32_t call);

/* False if memory has run out. */
bool hold_buffer(const void *buffer);
/* False if it is not ours. */
bool release_buffer(const void *buffer);

/* Before a flush. */
void holds_note_calls(void);

/* After it: calls that began before this time have had all their records delivered. */
int64_t holds_settled_ns(void);
