#include "buffers.h"

#include <stdlib.h>

#include "holds.h"

/* CUPTI hands a buffer back only when all its work has finished, so each kernel gets its own. But a
 * buffer costs a launch about 2 us, so a fast stream of short kernels shares them. */
#define KERNEL_BYTES 384 /* room for one record, not two */
#define SHARED_BYTES 4096
#define BUFFER_NS INT64_C(250000000)
#define SINGLE_PERIOD_NS INT64_C(1000000)
#define SINGLE_BURST 1024 /* a stream's whole queue */

enum { WORK_PER_CALL = 64 };

_Atomic uint64_t kernels_since_request;

static const struct tracer_sink *sink;
static _Atomic uint64_t dropped;
static _Atomic int64_t longest_ns, longest_until_ns, singles_paid_until_ns;

static size_t buffer_bytes(void) {
  int64_t now_ns = (int64_t)monotonic_ns(), paid_ns = singles_paid_until_ns;
  if (paid_ns - now_ns < SINGLE_BURST * SINGLE_PERIOD_NS) {
    singles_paid_until_ns = (paid_ns > now_ns ? paid_ns : now_ns) + SINGLE_PERIOD_NS;
    return KERNEL_BYTES;
  }
  size_t bytes = (size_t)(BUFFER_NS / (longest_ns + 1)) * sizeof(CUpti_ActivityKernel9);
  return bytes < KERNEL_BYTES ? KERNEL_BYTES : bytes < SHARED_BYTES ? bytes : SHARED_BYTES;
}

/* A length is remembered for ten times itself, and at least 10 s. */
static void note_length(const struct device_work *work) {
  int64_t ns = work->end_ns - work->start_ns;
  if (ns >= longest_ns || work->end_ns > longest_until_ns) {
    longest_ns = ns;
    longest_until_ns = work->end_ns + 10 * (ns > 4 * BUFFER_NS ? ns : 4 * BUFFER_NS);
  }
}

static void CUPTIAPI provide(uint8_t **buffer, size_t *bytes, size_t *record_limit) {
  kernels_since_request = 0;
  *record_limit = 0;
  *bytes = buffer_bytes();
  *buffer = malloc(*bytes);
  if (!*buffer || !hold_buffer(*buffer)) {
    free(*buffer);
    *buffer = NULL;
    *bytes = 0;
  }
}

static const char *name_of_copy(uint8_t kind) {
  switch (kind) {
  case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
  case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
    return "[copy to device]";
  case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
  case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
    return "[copy to host]";
  case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH:
    return "[copy within host]";
  case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP:
    return "[copy between devices]";
  default:
    return "[copy within device]";
  }
}

#define WORK_OF(record, name)                                                                      \
  (struct device_work) {                                                                           \
    (record)->correlationId, (record)->deviceId, (record)->streamId, (int64_t)(record)->start,     \
        (int64_t)(record)->end, name                                                               \
  }

/* Each record is read as its form in CUDA 12.0, with which the later forms begin. */
static bool read_work(const CUpti_Activity *record, struct device_work *work) {
  if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
    const CUpti_ActivityKernel9 *kernel = (const void *)record;
    *work = WORK_OF(kernel, kernel->name ? kernel->name : "");
  } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    const CUpti_ActivityMemcpy5 *copy = (const void *)record;
    *work = WORK_OF(copy, name_of_copy(copy->copyKind));
  } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY2) {
    const CUpti_ActivityMemcpyPtoP4 *copy = (const void *)record;
    *work = WORK_OF(copy, name_of_copy(copy->copyKind));
  } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
    *work = WORK_OF((const CUpti_ActivityMemset4 *)record, "[memset]");
  } else {
    return false;
  }
  bool timed = work->start_ns > 0 && work->end_ns >= work->start_ns;
  if (!timed) dropped++;
  return timed;
}

static void CUPTIAPI take_back(CUcontext context, uint32_t stream, uint8_t *buffer, size_t bytes,
                               size_t used_bytes) {
  (void)context, (void)stream, (void)bytes;
  struct device_work work[WORK_PER_CALL];
  size_t count = 0;
  CUpti_Activity *record = NULL;
  while (cupti.cuptiActivityGetNextRecord(buffer, used_bytes, &record) == CUPTI_SUCCESS) {
    if (read_work(record, &work[count])) note_length(&work[count++]);
    if (count == WORK_PER_CALL) {
      sink->finished(work, count);
      count = 0;
    }
  }
  if (count > 0) sink->finished(work, count);
  if (release_buffer(buffer)) free(buffer);
}

CUptiResult buffers_register(const struct tracer_sink *to) {
  sink = to;
  return cupti.cuptiActivityRegisterCallbacks(provide, take_back);
}

uint64_t buffers_count_dropped(void) {
  size_t fresh = 0;
  cupti.cuptiActivityGetNumDroppedRecords(NULL, 0, &fresh);
  return dropped += fresh;
}
