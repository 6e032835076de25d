/* The library's symbols. Each callback is kymo_<name>, and kokkosp_<name> is a weak second name for
 * it, so that a program can link other tools too. */
#include "exports.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "arguments.h"
#include "callbacks.h"
#include "chain.h"
#include "fanout.h"
#include "fencing.h"

/* These two must reach the fan-out even before it has a tool, since one may yet be added. */
#define IS_START_UP(name) (strcmp(#name, "init_library") == 0 || strcmp(#name, "parse_args") == 0)

#define EXPORT(name, parameters, arguments)                                                        \
  PUBLIC void kymo_##name parameters {                                                             \
    if (!IS_START_UP(name) && __builtin_expect(!fanout_is_needed, true)) {                         \
      own_##name arguments;                                                                        \
    } else if (!fanout_callee || fencing_for_tool) {                                               \
      fanout_##name arguments;                                                                     \
    } else if (fanout_callee->name) {                                                              \
      fanout_callee->name arguments;                                                               \
    }                                                                                              \
  }                                                                                                \
  PUBLIC __attribute__((weak, alias("kymo_" #name))) void kokkosp_##name parameters;
KOKKOS_CALLBACKS(EXPORT)

_Static_assert(sizeof(struct tool) == sizeof(kymo_event_set), "both are Kokkos's EventSet");

kymo_event_set exports_event_set(void) {
  struct tool tool = {0};
#define FILL(name, parameters, arguments) tool.name = kymo_##name;
#define FILL_TUNING(name, parameters, arguments)                                                   \
  tool.name = fanout_has_##name() ? fanout_##name : NULL;
  KOKKOS_CALLBACKS(FILL)
  KOKKOS_TUNING_CALLBACKS(FILL_TUNING)
  kymo_event_set set;
  memcpy(&set, &tool, sizeof set);
  return set;
}

PUBLIC kymo_event_set kymo_get_event_set(const char *configuration) {
  arguments_configure(configuration);
  chain_load(getenv("KYMO_TOOL"));
  return exports_event_set();
}

#ifdef KYMO_SHARED
/* Kokkos looks its callbacks up right after this, and only then can Kymo's names shadow a tool's
 * calls to its own. */
__attribute__((constructor)) static void load_other_tools(void) {
  int application_errno = errno;
  chain_load_listed();
  chain_load(getenv("KYMO_TOOL"));
  errno = application_errno;
}

/* dlsym asks these functions, so a tuning callback is found only if some tool has it. */
#define EXPORT_TUNING(name, parameters, arguments)                                                 \
  static void(*find_##name(void)) parameters {                                                     \
    return fanout_has_##name() ? fanout_##name : NULL;                                             \
  }                                                                                                \
  PUBLIC __attribute__((ifunc("find_" #name))) void kokkosp_##name parameters;
KOKKOS_TUNING_CALLBACKS(EXPORT_TUNING)
#endif
