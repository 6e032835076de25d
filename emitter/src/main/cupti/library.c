#include "library.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Its records only grow at their ends, which the headers show up to their own release. */
enum { OLDEST_MAJOR = 12, NEWEST_MAJOR = CUDA_VERSION / 1000 };

struct cupti cupti;

const char *reason(const char *format, ...) {
  static char text[512];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  return text;
}

static void *open_in(const char *root, const char *folder, int major, int flags) {
  char path[PATH_MAX];
  int length = snprintf(path, sizeof path, "%s%slibcupti.so.%d", root, folder, major);
  return length < PATH_MAX ? dlopen(path, RTLD_NOW | RTLD_LOCAL | flags) : NULL;
}

/* The toolkit that the program's runtime came from; empty if that is linked in. */
static void find_toolkit(char root[PATH_MAX]) {
  Dl_info runtime;
  void *function = dlsym(RTLD_DEFAULT, "cudaLaunchKernel");
  if (!function || !dladdr(function, &runtime) || !realpath(runtime.dli_fname, root)) *root = '\0';
  char *file = strrchr(root, '/');
  if (file) memcpy(file, "/..", strlen(file) >= 3 ? sizeof "/.." : 0);
}

/* Toolkits keep CUPTI in a folder that is seldom on the loader's path. */
static void *search(int major) {
  char toolkit[PATH_MAX];
  find_toolkit(toolkit);
  const char *roots[] = {toolkit, getenv("CUDA_HOME"), getenv("CUDA_PATH"), "/usr/local/cuda"};
  const char *folders[] = {"/lib64/", "/lib/", "/extras/CUPTI/lib64/",
                           "/../../extras/CUPTI/lib64/"};
  void *library = open_in("", "", major, 0);
  for (size_t r = 0; !library && r < sizeof roots / sizeof *roots; r++) {
    for (size_t f = 0; !library && f < sizeof folders / sizeof *folders; f++) {
      if (roots[r] && *roots[r] == '/') library = open_in(roots[r], folders[f], major, 0);
    }
  }
  return library;
}

/* Two releases must not meet in one process, so one that the program has loaded comes first. */
static void *find(int driver_major) {
  void *library = NULL;
  for (int major = OLDEST_MAJOR; !library && major <= driver_major; major++) {
    library = open_in("", "", major, RTLD_NOLOAD);
  }
  int newest = driver_major < NEWEST_MAJOR ? driver_major : NEWEST_MAJOR;
  for (int major = newest; !library && major >= OLDEST_MAJOR; major--) library = search(major);
  return library;
}

/* From CUDA 13 on the number is 130001 and the like. CUDA 12 had 19 to 28. */
static int major_of(uint32_t version) {
  return version >= 130000 ? (int)(version / 10000) : version >= 19 ? 12 : 11;
}

const char *library_load(int *devices) {
  void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  CUresult (*get_version)(int *) = driver ? dlsym(driver, "cuDriverGetVersion") : NULL;
  CUresult (*get_count)(int *) = driver ? dlsym(driver, "cuDeviceGetCount") : NULL;
  int driver_version;
  if (!get_version || !get_count || get_version(&driver_version) || get_count(devices)) {
    return "CUDA's driver is not running in this process";
  }
  const char *chosen = getenv("KYMO_CUPTI");
  void *library =
      chosen && *chosen ? dlopen(chosen, RTLD_NOW | RTLD_LOCAL) : find(driver_version / 1000);
  if (!library && chosen && *chosen) return reason("KYMO_CUPTI cannot be loaded (%s)", dlerror());
  if (!library) {
    return reason(
        "no CUPTI for this driver (CUDA %d) was found; name its libcupti.so in KYMO_CUPTI",
        driver_version / 1000);
  }
#define FIND_FUNCTION(name)                                                                        \
  if (!(cupti.name = dlsym(library, #name))) return "the CUPTI that was found lacks " #name;
  CUPTI_FUNCTIONS(FIND_FUNCTION)
  uint32_t version = 0;
  cupti.cuptiGetVersion(&version);
  if (major_of(version) < OLDEST_MAJOR || major_of(version) > NEWEST_MAJOR) {
    return reason("CUPTI is from CUDA %d, and this build of Kymo reads %d to %d", major_of(version),
                  OLDEST_MAJOR, NEWEST_MAJOR);
  }
  return NULL;
}
