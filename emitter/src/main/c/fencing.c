#include "fencing.h"

#include "gpus.h"
#include "sampling.h"
#include "tracing.h"

#define NO_DEVICE UINT32_MAX

static void (*kokkos_fence)(uint32_t device);
static bool kokkos_always_fences;
static _Atomic uint32_t asynchronous_device = NO_DEVICE;

void fencing_set_interface_version(uint64_t version) {
  kokkos_always_fences = version != 0 && version < KOKKOS_INTERFACE_WITH_SETTINGS;
}

void fencing_set_fence(void (*fence)(uint32_t device)) { kokkos_fence = fence; }

_Thread_local bool fencing_for_tool __attribute__((tls_model("initial-exec")));

void fencing_fence(uint32_t device) {
  if (!kokkos_fence || fencing_for_tool) return;
  fencing_for_tool = true;
  kokkos_fence(device);
  fencing_for_tool = false;
}

/* The fence covers every backend and takes each one's lock. During a host kernel it would wait
 * for that kernel, which may itself be waiting for the caller. */
bool fencing_fence_if_safe(void) {
  if (!kokkos_fence || asynchronous_device == NO_DEVICE || !ring.open ||
      writers_are_in_host_kernel())
    return false;
  fencing_fence(asynchronous_device);
  return true;
}

bool fencing_is_on_device(const struct writer *writer) {
  if (writer->in_kernel && writer->kernel) return !is_synchronous((uint32_t)writer->kernel->key);
  return asynchronous_device != NO_DEVICE;
}

static enum timing fence_before(void) {
  return fencing_fence_if_safe() ? TIMING_FENCED : TIMING_LAUNCH;
}

static bool is_auto(void) {
  return ring.member.file->timing <= POLICY_AUTO && ring.open && !kokkos_always_fences;
}

/* A standing collector's policy may arrive after tracing has started. */
static enum timing choose(uint32_t device) {
  if (is_auto() && tracing_start(device)) return TIMING_DEVICE;
  if (!is_auto() && tracing_is_on()) fencing_finish_process();
  uint64_t policy = ring.member.file->timing;
  if (policy == POLICY_LAUNCH || !kokkos_fence) return TIMING_LAUNCH;
  return policy == POLICY_FENCE ? TIMING_FENCED : TIMING_SAMPLED;
}

void fencing_prepare_process(void) {
  if (asynchronous_device != NO_DEVICE || !is_auto() || !gpus_cuda_is_started()) return;
  asynchronous_device = BACKEND_CUDA << 24;
  tracing_start(asynchronous_device);
}

void fencing_finish_process(void) {
  if (tracing_is_on()) fencing_fence_if_safe();
  tracing_stop();
}

enum timing fencing_prepare_kernel(uint32_t device) {
  if (asynchronous_device != device) asynchronous_device = device;
  enum timing timing = choose(device);
  return kokkos_always_fences ? TIMING_FENCED : timing == TIMING_FENCED ? fence_before() : timing;
}

/* A copy names no device, so it is timed only once something else has shown that there is one. */
enum timing fencing_prepare_copy(struct writer *writer, const char *from_space,
                                 const char *to_space) {
  if (strncmp(from_space, "Host", 5) == 0 && strncmp(to_space, "Host", 5) == 0) return TIMING_HOST;
  enum timing timing =
      asynchronous_device == NO_DEVICE ? TIMING_LAUNCH : choose(asynchronous_device);
  if (timing == TIMING_SAMPLED) {
    timing = sampling_picks_copy(writer, from_space, to_space) ? TIMING_FENCED : TIMING_LAUNCH;
  }
  return timing == TIMING_FENCED ? fence_before() : timing;
}

bool fencing_finish(struct writer *writer, enum timing timing) {
  if (timing == TIMING_SAMPLED) sampling_end_kernel(writer);
  if (timing == TIMING_DEVICE) return tracing_finish_launch(writer);
  return timing != TIMING_FENCED || kokkos_always_fences || fencing_fence_if_safe();
}
