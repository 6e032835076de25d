#include "fencing.h"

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
static bool fence_if_safe(void) {
  if (!kokkos_fence || asynchronous_device == NO_DEVICE || !ring.open ||
      writers_are_in_host_kernel())
    return false;
  fencing_fence(asynchronous_device);
  return true;
}

static enum timing prepare(void) {
  return ring.member.file->timing != POLICY_LAUNCH && fence_if_safe() ? TIMING_FENCED
                                                                      : TIMING_LAUNCH;
}

bool fencing_finish(void) { return kokkos_always_fences || fence_if_safe(); }

enum timing fencing_prepare_kernel(uint32_t device) {
  if (asynchronous_device != device) asynchronous_device = device;
  return kokkos_always_fences ? TIMING_FENCED : prepare();
}

/* A copy names no device, so it is fenced only once a kernel has shown that there is one. */
enum timing fencing_prepare_copy(bool between_host_spaces) {
  if (between_host_spaces) return TIMING_HOST;
  return asynchronous_device == NO_DEVICE ? TIMING_LAUNCH : prepare();
}
