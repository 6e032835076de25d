/* Stands in for NVML, CUDA's driver and Variorum, as their headers describe them.
 *
 * The node has two GPUs, at 100 and 300 W. VENDOR_FAULT takes a feature away, or makes one fail. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { OK, UNSUPPORTED = 3, NOT_FOUND = 6, MISMATCH = 18, SAMPLE_US = 20000, STEP_US = 100000 };

static const struct gpu {
  const char *address, *uuid;
  unsigned watts;
} gpus[] = {{"00000000:3B:00.0", "GPU-aaaa1111", 100}, {"00000000:C1:00.0", "GPU-bbbb2222", 300}};

static bool fault(const char *name) {
  const char *faults = getenv("VENDOR_FAULT");
  return faults && strstr(faults, name);
}

static uint64_t unix_us(void) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

int nvmlInit_v2(void) { return fault("mismatch") ? MISMATCH : OK; }

int nvmlDeviceGetCount_v2(unsigned *count) { return *count = 2, OK; }

int nvmlDeviceGetHandleByIndex_v2(unsigned index, const struct gpu **gpu) {
  return *gpu = &gpus[index], OK;
}

int nvmlDeviceGetPciInfo_v3(const struct gpu *gpu, char *info) {
  return strcpy(info + 36, gpu->address), OK;
}

int nvmlDeviceGetUUID(const struct gpu *gpu, char *uuid, unsigned size) {
  return snprintf(uuid, size, "%s", gpu->uuid), OK;
}

int nvmlDeviceGetTotalEnergyConsumption(const struct gpu *gpu, uint64_t *millijoules) {
  return *millijoules = unix_us() / STEP_US * gpu->watts * STEP_US / 1000, OK;
}

int nvmlDeviceGetFieldValues(const struct gpu *gpu, int count, uint32_t *field) {
  field[7] = count == 1 && field[0] == 186 && !fault("instant") ? OK : UNSUPPORTED;
  field[8] = gpu->watts * 1000;
  return OK;
}

int nvmlDeviceGetSamples(const struct gpu *gpu, int type, uint64_t after_us, int *value_type,
                         unsigned *count, uint64_t (*samples)[2]) {
  if (type != 0 || fault("samples")) return UNSUPPORTED;
  unsigned found = 0;
  uint64_t latest = unix_us() / SAMPLE_US;
  for (uint64_t at = latest - 119; at <= latest && found < *count; at++) {
    if (at * SAMPLE_US <= after_us) continue;
    samples[found][0] = at * SAMPLE_US;
    samples[found++][1] = gpu->watts * 1000;
  }
  *value_type = 1;
  *count = found;
  return found ? OK : NOT_FOUND;
}

/* Whatever its ordinal, this process's GPU is the second. */
int cuDeviceGet(int *device, int ordinal) { return *device = ordinal, OK; }

int cuDeviceGetPCIBusId(char *address, int size, int device) {
  (void)device;
  return snprintf(address, (size_t)size, "0000:C1:00.0"), OK;
}

#ifdef OLD_VARIORUM
int variorum_get_node_power_domain_info_json(char **json) { return *json = NULL, OK; }

int variorum_get_node_power_json(char **json) {
  *json = strdup("{\"host\": \"n\", \"timestamp\": 1, \"power_node_watts\": 110.0,"
                 " \"power_cpu_watts_socket_0\": 90.0, \"power_mem_watts_socket_0\": 20.0,"
                 " \"power_gpu_watts_socket_0\": -1.0}");
  return OK;
}
#else
int variorum_get_power_json(char **json) {
  puts("a library's own output");
  if (fault("exit")) {
    fputs("hwloc failed\n", stderr);
    fflush(stdout);
    _Exit(255);
  }
  *json = strdup("{\"n\": {\"timestamp\": 1, \"power_node_watts\": 110.0,\n"
                 " \"socket_0\": {\"power_cpu_watts\": 90.0, \"power_mem_watts\": 20.0}}}");
  return OK;
}
#endif
