/* Tells the collector which GPU a Kokkos device number means: only the process itself can know. */
#pragma once
#include <stdint.h>

/* Call it before each kernel on an asynchronous device. It does something only for a GPU's first.
 */
void gpus_announce(uint32_t device);
