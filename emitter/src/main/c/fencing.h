/* Decides how work on each backend is timed, and makes the connector's own fences. */
#pragma once

#include "kokkos_tools.h"
#include "writer.h"

enum backend {
  BACKEND_SERIAL = 0,
  BACKEND_OPENMP = 1,
  BACKEND_CUDA = 2,
  BACKEND_HIP = 3,
  BACKEND_HPX = 5,
  BACKEND_THREADS = 6
};

/* Kokkos 3.6.00 put the backend in the bits of the device number, which Serial never has. */
static inline uint32_t mended_device(uint32_t device) {
  return device >> 24 == 0 && device >> 17 != 0 ? device >> 17 << 24 | (device & 0x1ffff) : device;
}

static inline bool is_synchronous(uint32_t device) {
  uint32_t backend = device >> 24;
  return backend == BACKEND_SERIAL || backend == BACKEND_OPENMP || backend == BACKEND_THREADS;
}

/* Set during a fence that Kymo or another tool has asked for. Kokkos announces such a fence like
 * one of the application's. */
extern _Thread_local bool fencing_for_tool __attribute__((tls_model("initial-exec")));

/* Waits for every backend, if Kokkos has handed over its fence. */
void fencing_fence(uint32_t device);

void fencing_set_interface_version(uint64_t version);
void fencing_set_fence(void (*fence)(uint32_t device));

/* False if Kokkos has handed over no fence, or making one now could hang. */
bool fencing_fence_if_safe(void);

/* Whether the work that this thread is about to do may run on an asynchronous device. */
bool fencing_is_on_device(const struct writer *writer);

/* Starts tracing early in a program that has started CUDA, so that no work is missed. */
void fencing_prepare_process(void);

/* Has the devices finish, and their times delivered. */
void fencing_finish_process(void);

/* Each waits for earlier work if it returns TIMING_FENCED. */
enum timing fencing_prepare_kernel(uint32_t device);
enum timing fencing_prepare_copy(struct writer *writer, const char *from_space,
                                 const char *to_space);

/* At the end of a kernel or copy. False if, after all, only its launch could be timed. */
bool fencing_finish(struct writer *writer, enum timing timing);
