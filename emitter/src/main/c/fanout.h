/* Hands each callback to several tools. Each gets its own ids back, and the fences that it asks
 * for. Kymo sees a begin last and an end first, so that it times none of the others' work. */
#pragma once

#include "kokkos_tools.h"

/* False as long as Kymo is the only tool, and its own callbacks will do. */
extern bool fanout_is_needed;

/* The tool that this thread is calling, if any. One that was loaded after Kymo finds Kymo's
 * kokkosp_* functions when it calls its own, so those calls are handed straight back. */
extern _Thread_local const struct tool *fanout_callee __attribute__((tls_model("initial-exec")));

/* Not while other threads make callbacks. One that is added after init_library is started now. */
void fanout_add(const struct tool *tool, const char *name);

/* For a bundle that activates only other tools. */
void fanout_leave_out_kymo(void);

/* Whether Kymo answers tuning requests: the user wants that, and no other tool does it. */
bool fanout_kymo_tunes(void);

/* Whether any tool has that tuning callback. Kokkos launches differently if one answers. */
#define DECLARE_HAS(name, parameters, arguments) bool fanout_has_##name(void);
KOKKOS_TUNING_CALLBACKS(DECLARE_HAS)

#define DECLARE_FANOUT(name, parameters, arguments) void fanout_##name parameters;
KOKKOS_CALLBACKS(DECLARE_FANOUT)
KOKKOS_TUNING_CALLBACKS(DECLARE_FANOUT)
