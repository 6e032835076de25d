#include "gpus.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "fencing.h"
#include "system.h"

enum { ORDINALS = 128, ID_BYTES = 96 };

static _Atomic(struct name *) ids[ORDINALS];

/* The driver is loaded even where the runtime is linked in. */
static void *cuda_function(const char *name) {
  void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  return driver ? dlsym(driver, name) : NULL;
}

bool gpus_cuda_is_started(void) {
  int application_errno = errno;
  int (*get_context)(void **) = cuda_function("cuCtxGetCurrent");
  void *context = NULL;
  bool started = get_context && get_context(&context) == 0 && context;
  errno = application_errno;
  return started;
}

/* The driver applies CUDA_VISIBLE_DEVICES. */
static bool ask_cuda(int ordinal, char *id) {
  int (*get_device)(int *, int) = cuda_function("cuDeviceGet");
  int (*get_address)(char *, int, int) = cuda_function("cuDeviceGetPCIBusId");
  int device;
  return get_device && get_address && get_device(&device, ordinal) == 0 &&
         get_address(id, ID_BYTES, device) == 0;
}

static bool ask_hip(int ordinal, char *id) {
  int (*get_address)(char *, int, int) = dlsym(RTLD_DEFAULT, "hipDeviceGetPCIBusId");
  return get_address && get_address(id, ID_BYTES, ordinal) == 0;
}

/* A UUID or an index among all the node's GPUs. */
static void look_up_visible(const char *variable, int ordinal, char *id) {
  const char *entry = getenv(variable);
  if (!entry) {
    format_into(id, ID_BYTES, "%d", ordinal);
    return;
  }
  for (int skipped = 0; skipped < ordinal && *entry; skipped++) {
    entry += strcspn(entry, ",");
    entry += *entry == ',';
  }
  format_into(id, ID_BYTES, "%.*s", (int)strcspn(entry, ","), entry);
}

static struct name *identify(uint32_t backend, int ordinal) {
  int application_errno = errno;
  char id[ID_BYTES] = "";
  if (backend == BACKEND_CUDA && !ask_cuda(ordinal, id)) {
    look_up_visible("CUDA_VISIBLE_DEVICES", ordinal, id);
  } else if (backend == BACKEND_HIP && !ask_hip(ordinal, id)) {
    look_up_visible("ROCR_VISIBLE_DEVICES", ordinal, id);
  }
  errno = application_errno;
  return names_intern(id, name_key(KIND_GPU, TIMING_HOST, backend << 24 | (uint32_t)ordinal << 17));
}

/* As a name, it is no callback, is sent again after a drop or a fork, and outlives a collector. */
void gpus_announce(uint32_t device) {
  int ordinal = device >> 17 & (ORDINALS - 1);
  if (device >> 24 == BACKEND_HPX) return;
  struct name *id = ids[ordinal];
  if (!id) id = ids[ordinal] = identify(device >> 24, ordinal);
  if (id && !id->sent) names_send(id, ORDINARY);
}
