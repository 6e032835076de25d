/* Tells the collector which GPU a Kokkos device number means: only the process itself can know. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* Whether this thread has a CUDA context, as it has once Kokkos has started that backend. */
bool gpus_cuda_is_started(void);

/* Call it before each kernel on an asynchronous device. It does something only for a GPU's first.
 */
void gpus_announce(uint32_t device);
