/* Stands in for CUPTI and CUDA's driver, as their headers describe them, on the driver's simulated
 * device. CUPTI_FAULT makes it fail in one way. */
#include <cupti.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BUFFER_LIMIT = 65536, ORDINAL = 3, STREAM = 14 };

static const char *const functions[] = {NULL, "cuLaunchKernel", "cuMemcpyAsync", "cuGraphLaunch",
                                        "cuLaunchHostFunc"};
enum { FUNCTIONS = sizeof functions / sizeof *functions };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static CUpti_CallbackFunc callback;
static bool enabled[FUNCTIONS], recording;
static CUpti_TimestampCallbackFunc now_ns;
static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static size_t dropped, first, last;
static struct buffer {
  uint8_t *bytes;
  size_t size, used;
  uint64_t complete_ns;
} buffers[BUFFER_LIMIT];

static bool fault(const char *name) {
  const char *chosen = getenv("CUPTI_FAULT");
  return chosen && strcmp(chosen, name) == 0;
}

CUresult cuDriverGetVersion(int *version) { return *version = CUDA_VERSION, CUDA_SUCCESS; }

CUresult cuCtxGetCurrent(CUcontext *context) { return *context = (CUcontext)&lock, CUDA_SUCCESS; }

CUresult cuDeviceGetCount(int *count) { return *count = ORDINAL + 1, CUDA_SUCCESS; }

CUresult cuDeviceGet(CUdevice *device, int ordinal) { return *device = ordinal, CUDA_SUCCESS; }

CUresult cuDeviceGetPCIBusId(char *address, int size, CUdevice device) {
  return snprintf(address, (size_t)size, "0000:C%d:00.0", device - 2), CUDA_SUCCESS;
}

CUptiResult cuptiGetVersion(uint32_t *version) {
  return *version = fault("newer") ? 990000 : CUPTI_API_VERSION, CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char **text) {
  return *text = result == CUPTI_ERROR_NOT_INITIALIZED ? "NOT_INITIALIZED" : "OTHER", CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *handle, CUpti_CallbackFunc function,
                           void *data) {
  if (fault("held")) return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  if (fault("driver")) return CUPTI_ERROR_NOT_INITIALIZED;
  return *handle = data, callback = function, CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle handle) {
  return (void)handle, memset(enabled, 0, sizeof enabled), CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t id, const char **name) {
  if (domain != CUPTI_CB_DOMAIN_DRIVER_API || id >= FUNCTIONS) return CUPTI_ERROR_INVALID_PARAMETER;
  return *name = functions[id], CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t on, CUpti_SubscriberHandle handle,
                                CUpti_CallbackDomain domain, CUpti_CallbackId id) {
  return (void)handle, (void)domain, enabled[id] = on, CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc function) {
  return now_ns = function, CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc on_request,
                                           CUpti_BuffersCallbackCompleteFunc on_complete) {
  return request = on_request, complete = on_complete, CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushPeriod(uint32_t ms) { return (void)ms, CUPTI_SUCCESS; }

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  return (void)kind, recording = !fault("silent"), CUPTI_SUCCESS;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) {
  return (void)kind, recording = false, CUPTI_SUCCESS;
}

static size_t size_of(const CUpti_Activity *record) {
  return record->kind == CUPTI_ACTIVITY_KIND_MEMCPY ? sizeof(CUpti_ActivityMemcpy5)
                                                    : sizeof(CUpti_ActivityKernel9);
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *bytes, size_t used, CUpti_Activity **record) {
  uint8_t *next = *record ? (uint8_t *)*record + size_of(*record) : bytes;
  return *record = (CUpti_Activity *)next,
         next < bytes + used ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t stream, size_t *count) {
  return (void)context, (void)stream, *count = __atomic_exchange_n(&dropped, 0, __ATOMIC_SEQ_CST),
                                      CUPTI_SUCCESS;
}

static void clear_unfinished(struct buffer *buffer) {
  for (CUpti_Activity *record = NULL;
       !cuptiActivityGetNextRecord(buffer->bytes, buffer->used, &record);) {
    CUpti_ActivityKernel9 *kernel = (void *)record; /* a copy has its times at the same place */
    if (kernel->end > now_ns()) kernel->start = kernel->end = 0;
  }
}

/* A buffer with an unfinished record is kept, unless the flush is forced. */
CUptiResult cuptiActivityFlushAll(uint32_t forced) {
  for (;;) {
    pthread_mutex_lock(&lock);
    struct buffer buffer = buffers[first % BUFFER_LIMIT];
    bool due = first < last && (forced || buffer.complete_ns <= now_ns());
    first += due;
    pthread_mutex_unlock(&lock);
    if (!due) return CUPTI_SUCCESS;
    clear_unfinished(&buffer);
    complete(NULL, 0, buffer.bytes, buffer.size, buffer.used);
  }
}

static void add_record(const void *record, uint64_t end_ns) {
  pthread_mutex_lock(&lock);
  struct buffer *buffer = &buffers[(last - 1) % BUFFER_LIMIT];
  if (first == last || buffer->used + size_of(record) > buffer->size) {
    size_t record_limit;
    *(buffer = &buffers[last++ % BUFFER_LIMIT]) = (struct buffer){0};
    request(&buffer->bytes, &buffer->size, &record_limit);
  }
  memcpy(buffer->bytes + buffer->used, record, size_of(record));
  buffer->used += size_of(record);
  buffer->complete_ns = end_ns;
  pthread_mutex_unlock(&lock);
}

static void record_work(CUpti_CallbackId id, uint32_t call, const char *name, uint64_t start_ns,
                        uint64_t end_ns) {
#define WORK                                                                                       \
  .start = start_ns, .end = end_ns, .deviceId = ORDINAL, .streamId = STREAM, .correlationId = call
  CUpti_ActivityKernel9 kernel = {
      .kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, .name = name, WORK};
  CUpti_ActivityMemcpy5 copy = {
      .kind = CUPTI_ACTIVITY_KIND_MEMCPY, .copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_HTOD, WORK};
  if (fault("drop") && call % 10 == 0) {
    __atomic_fetch_add(&dropped, 1, __ATOMIC_SEQ_CST);
  } else {
    add_record(strstr(functions[id], "Memcpy") ? (void *)&copy : &kernel, end_ns);
  }
}

/* A graph runs two kernels. A call without work, which has failed, is one that takes no time. */
void simulate_call(const char *function, const char *name, uint64_t start_ns, uint64_t end_ns) {
  static _Atomic uint32_t calls;
  CUpti_CallbackId id = 1;
  while (strcmp(functions[id], function) != 0) id++;
  CUresult result = end_ns > start_ns ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
  CUpti_CallbackData data = {
      .callbackSite = CUPTI_API_ENTER, .correlationId = ++calls, .functionReturnValue = &result};
  if (enabled[id]) callback(NULL, CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
  uint64_t pieces = !recording || result ? 0 : strstr(function, "Graph") ? 2 : 1;
  for (uint64_t i = 0; i < pieces; i++) {
    uint64_t ns = (end_ns - start_ns) / pieces;
    record_work(id, data.correlationId, name, start_ns + i * ns, start_ns + (i + 1) * ns);
  }
  data.callbackSite = CUPTI_API_EXIT;
  if (enabled[id]) callback(NULL, CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
}
