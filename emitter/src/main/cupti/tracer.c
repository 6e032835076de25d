/* The tracer for CUDA. A callback names each call that submits work, on the thread that makes it,
 * and CUPTI's activity records later give that work's times under the same number. */
#include <string.h>

#include "buffers.h"
#include "holds.h"

/* Above the ids of any release. */
#define FUNCTION_LIMIT 2048
/* With a period, CUPTI's own thread is not woken for every full buffer. */
#define WORKER_PERIOD_MS 1000
/* More than a thread's buffer holds: the records are going elsewhere, or nowhere. */
#define UNRECORDED_KERNELS_PER_THREAD 64

enum role { IGNORED, LAUNCHES_KERNEL, SUBMITS_OTHER, BEGINS_CAPTURE, ENDS_CAPTURE };

/* By the start of a driver function's name; the first that fits. */
static const struct {
  const char *prefix;
  enum role role;
} rules[] = {{"cuLaunchHostFunc", IGNORED},
             {"cuLaunchCooperativeKernelMultiDevice", SUBMITS_OTHER},
             {"cuLaunch", LAUNCHES_KERNEL},
             {"cuGraphLaunch", SUBMITS_OTHER},
             {"cuMemcpy", SUBMITS_OTHER},
             {"cuMemset", SUBMITS_OTHER},
             {"cuStreamBeginCapture", BEGINS_CAPTURE},
             {"cuStreamEndCapture", ENDS_CAPTURE}};

static const CUpti_ActivityKind kinds[] = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                           CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
                                           CUPTI_ACTIVITY_KIND_MEMSET};

static const struct tracer_sink *sink;
static CUpti_SubscriberHandle subscriber;
static uint8_t roles[FUNCTION_LIMIT];

/* While a graph is being captured, a launch may only add to it. */
static _Atomic int captures;

static _Atomic uint64_t launching_threads;
static _Thread_local bool has_launched;

static void begin_call(enum role role, uint32_t call) {
  bool one_kernel = role == LAUNCHES_KERNEL && captures == 0;
  sink->submitting(call, one_kernel ? SUBMITS_ONE_KERNEL : SUBMITS_ANYTHING, hold_call(call));
}

static void end_call(enum role role, uint32_t call, bool failed) {
  if (failed) {
    sink->submitting(call, SUBMITS_ANYTHING, (int64_t)monotonic_ns());
  } else if (role == LAUNCHES_KERNEL && captures == 0) {
    if (!has_launched) launching_threads++;
    has_launched = true;
    kernels_since_request++;
  }
  release_call(call);
}

static void CUPTIAPI on_call(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId function,
                             const void *data) {
  (void)unused;
  if (domain != CUPTI_CB_DOMAIN_DRIVER_API || function >= FUNCTION_LIMIT) return;
  const CUpti_CallbackData *call = data;
  enum role role = roles[function];
  bool submits = role == LAUNCHES_KERNEL || role == SUBMITS_OTHER;
  if (call->callbackSite == CUPTI_API_ENTER) {
    if (submits) begin_call(role, call->correlationId);
    return;
  }
  bool failed = *(const CUresult *)call->functionReturnValue != CUDA_SUCCESS;
  if (submits) end_call(role, call->correlationId, failed);
  if (role == BEGINS_CAPTURE && !failed) captures++;
  if (role == ENDS_CAPTURE && captures > 0) captures--;
}

static enum role role_of(CUpti_CallbackId function) {
  const char *name = NULL;
  if (cupti.cuptiGetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, function, &name) || !name)
    return IGNORED;
  for (size_t i = 0; i < sizeof rules / sizeof *rules; i++) {
    if (strncmp(name, rules[i].prefix, strlen(rules[i].prefix)) == 0) return rules[i].role;
  }
  return IGNORED;
}

static CUptiResult enable(void) {
  holds_note_calls();
  CUptiResult result = cupti.cuptiActivityRegisterTimestampCallback(monotonic_ns);
  if (!result) result = buffers_register(sink);
  if (!result) result = cupti.cuptiActivityFlushPeriod(WORKER_PERIOD_MS);
  for (size_t i = 0; !result && i < sizeof kinds / sizeof *kinds; i++) {
    result = cupti.cuptiActivityEnable(kinds[i]);
  }
  for (CUpti_CallbackId function = 1; !result && function < FUNCTION_LIMIT; function++) {
    if ((roles[function] = role_of(function)) == IGNORED) continue;
    result = cupti.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, function);
  }
  return result;
}

static void disable(void) {
  for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) cupti.cuptiActivityDisable(kinds[i]);
}

static const char *explain(CUptiResult result) {
  if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
    return "another profiler holds CUPTI";
  const char *name = "an unknown error";
  cupti.cuptiGetResultString(result, &name);
  return reason("CUPTI does not work with this driver or GPU (%s)", name);
}

/* Subscribing comes first: it is how CUPTI's clients keep out of each other's way. */
static const char *start(const struct tracer_sink *to, int *devices) {
  sink = to;
  const char *failure = library_load(devices);
  if (failure) return failure;
  CUptiResult result = cupti.cuptiSubscribe(&subscriber, on_call, NULL);
  if (result) return explain(result);
  result = enable();
  if (!result) return NULL;
  disable();
  cupti.cuptiUnsubscribe(subscriber);
  return explain(result);
}

static struct tracer_progress flush(bool last) {
  bool displaced = kernels_since_request > UNRECORDED_KERNELS_PER_THREAD * launching_threads;
  holds_note_calls();
  if (!displaced) cupti.cuptiActivityFlushAll(last ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
  struct tracer_progress progress = {
      holds_settled_ns(), buffers_count_dropped(),
      displaced ? "CUPTI stopped delivering records; another profiler may have taken them" : NULL};
  if (last && !displaced) disable();
  if (last) cupti.cuptiUnsubscribe(subscriber);
  return progress;
}

__attribute__((visibility("default")))
const struct tracer kymo_tracer = {TRACER_VERSION, start, flush};
