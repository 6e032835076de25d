#include "fanout.h"

#include "arguments.h"
#include "callbacks.h"
#include "chain.h"
#include "fencing.h"
#include "lifecycle.h"
#include "system.h"
#include "tickets.h"
#include "tuning.h"

bool fanout_is_needed;
_Thread_local const struct tool *fanout_callee __attribute__((tls_model("initial-exec")));

static struct tool tools[TOOL_LIMIT];
static bool wants_fences[TOOL_LIMIT];
static int tool_count;
static bool with_kymo = true;
static bool another_tunes;

/* What init_library was given. */
static struct {
  bool done;
  int sequence;
  uint64_t version;
  uint32_t devices;
  void *info;
} start = {.version = KOKKOS_INTERFACE_WITH_SETTINGS};

/* Start-up */

static void start_tool(int i) {
  const struct tool *tool = &tools[i];
  struct kokkos_settings settings = {.requires_global_fencing = true};
  /* A tool that opens the next one itself finds it in Kokkos's list by this number. */
  int sequence = start.sequence + with_kymo + i;
  fanout_callee = tool;
  if (tool->init_library) tool->init_library(sequence, start.version, start.devices, start.info);
  if (tool->request_tool_settings) tool->request_tool_settings(1, &settings);
  wants_fences[i] = settings.requires_global_fencing;
  if (tool->provide_tool_programming_interface) {
    tool->provide_tool_programming_interface(1, (struct kokkos_actions){.fence = fencing_fence});
  }
  fanout_callee = NULL;
}

/* Kokkos 3.4 does not start tools that are linked in, nor does any version that already runs. */
static void ensure_started(void) {
  if (start.done) return;
  start.done = true;
  for (int i = 0; i < tool_count; i++) start_tool(i);
}

void fanout_add(const struct tool *tool, const char *name) {
  if (tool_count == TOOL_LIMIT) {
    say("leaving out %s: Kymo passes callbacks to at most %d tools", name, TOOL_LIMIT);
    return;
  }
  tools[tool_count] = *tool;
  if (tool->request_values && (start.done || another_tunes)) {
    say("%s cannot tune: %s", name,
        start.done ? "it is loaded too late. Name it in KYMO_TOOL." : "another tool does already");
#define DROP(name, parameters, arguments) tools[tool_count].name = NULL;
    KOKKOS_TUNING_CALLBACKS(DROP)
  }
  another_tunes |= tools[tool_count].request_values != NULL;
  if (start.done) start_tool(tool_count);
  tool_count++;
  fanout_is_needed = true;
  arguments_share();
}

void fanout_leave_out_kymo(void) {
  with_kymo = false;
  fanout_is_needed = true;
}

void fanout_init_library(int sequence, uint64_t version, uint32_t devices, void *info) {
  own_init_library(sequence, version, devices, info);
  start.sequence = sequence;
  start.version = version;
  start.devices = devices;
  start.info = info;
  ensure_started();
}

/* The other tools have had these two from start_tool. */

void fanout_request_tool_settings(uint32_t count, struct kokkos_settings *settings) {
  own_request_tool_settings(count, settings);
}

void fanout_provide_tool_programming_interface(uint32_t count, struct kokkos_actions actions) {
  own_provide_tool_programming_interface(count, actions);
}

/* The calls */

#define OWN(name, arguments)                                                                       \
  do {                                                                                             \
    if (with_kymo) own_##name arguments;                                                           \
  } while (0)

/* With `fenced`, the fence that Kokkos would make comes before the first tool that wants it. */
#define OTHERS(name, fenced, arguments)                                                            \
  do {                                                                                             \
    ensure_started();                                                                              \
    bool fence_is_due = fenced;                                                                    \
    for (int i = 0; i < tool_count; i++) {                                                         \
      if (!tools[i].name) continue;                                                                \
      if (fence_is_due && wants_fences[i]) fence_is_due = false, fencing_fence(0);                 \
      fanout_callee = &tools[i];                                                                   \
      tools[i].name arguments;                                                                     \
      fanout_callee = NULL;                                                                        \
    }                                                                                              \
  } while (0)

#define ENTRY_CALL(name, fenced, parameters, arguments)                                            \
  void fanout_##name parameters {                                                                  \
    OTHERS(name, fenced, arguments);                                                               \
    OWN(name, arguments);                                                                          \
  }

#define EXIT_CALL(name, fenced, parameters, arguments)                                             \
  void fanout_##name parameters {                                                                  \
    OWN(name, arguments);                                                                          \
    OTHERS(name, fenced, arguments);                                                               \
  }

/* Kymo goes last here, so that its report is the last thing printed. */
ENTRY_CALL(finalize_library, false, (void), ())
EXIT_CALL(print_help, false, (char *program), (program))
EXIT_CALL(declare_metadata, false, (const char *key, const char *value), (key, value))
ENTRY_CALL(push_profile_region, true, (const char *name), (name))
EXIT_CALL(pop_profile_region, true, (void), ())
EXIT_CALL(profile_event, false, (const char *name), (name))
EXIT_CALL(allocate_data, false,
          (struct kokkos_space space, const char *label, const void *address, uint64_t bytes),
          (space, label, address, bytes))
EXIT_CALL(deallocate_data, false,
          (struct kokkos_space space, const char *label, const void *address, uint64_t bytes),
          (space, label, address, bytes))
ENTRY_CALL(begin_deep_copy, false,
           (struct kokkos_space to, const char *to_label, const void *to_address,
            struct kokkos_space from, const char *from_label, const void *from_address,
            uint64_t bytes),
           (to, to_label, to_address, from, from_label, from_address, bytes))
EXIT_CALL(end_deep_copy, false, (void), ())
EXIT_CALL(dual_view_sync, false, (const char *label, const void *address, bool device),
          (label, address, device))
EXIT_CALL(dual_view_modify, false, (const char *label, const void *address, bool device),
          (label, address, device))

/* Kymo's arguments may name further tools. */
void fanout_parse_args(int count, char **words) {
  ensure_started();
  OWN(parse_args, (count, words));
  if (with_kymo) chain_load(lifecycle_asked_tools());
  arguments_for_others(&count, &words);
  OTHERS(parse_args, false, (count, words));
}

/* A tool's own fences are shown to no tool. An id that is no ticket goes to Kymo alone, which
 * counts it as unmatched. */
#define PAIR(kind, fenced)                                                                         \
  void fanout_begin_##kind(const char *name, uint32_t device, uint64_t *id) {                      \
    if (fencing_for_tool) return;                                                                  \
    struct ids ids = {0};                                                                          \
    OTHERS(begin_##kind, fenced, (name, device, &ids.of_tool[i]));                                 \
    OWN(begin_##kind, (name, device, &ids.own));                                                   \
    if (id) *id = tickets_issue(&ids);                                                             \
  }                                                                                                \
  void fanout_end_##kind(uint64_t id) {                                                            \
    if (fencing_for_tool) return;                                                                  \
    struct ids ids;                                                                                \
    bool known = tickets_redeem(id, &ids);                                                         \
    OWN(end_##kind, (known ? ids.own : id));                                                       \
    if (known) OTHERS(end_##kind, fenced, (ids.of_tool[i]));                                       \
  }

PAIR(parallel_for, true)
PAIR(parallel_reduce, true)
PAIR(parallel_scan, true)
PAIR(fence, false)

void fanout_create_profile_section(const char *name, uint32_t *id) {
  uint32_t made[TOOL_LIMIT] = {0}, own = 0;
  OTHERS(create_profile_section, false, (name, &made[i]));
  OWN(create_profile_section, (name, &own));
  struct ids ids = {.own = own};
  for (int i = 0; i < TOOL_LIMIT; i++) ids.of_tool[i] = made[i];
  if (id) *id = tickets_issue(&ids);
}

void fanout_start_profile_section(uint32_t id) {
  struct ids ids = {0};
  if (tickets_read(id, &ids)) OTHERS(start_profile_section, false, ((uint32_t)ids.of_tool[i]));
  OWN(start_profile_section, ((uint32_t)ids.own));
}

#define SECTION_EXIT(name, look_up)                                                                \
  void fanout_##name(uint32_t id) {                                                                \
    struct ids ids = {0};                                                                          \
    bool known = look_up(id, &ids);                                                                \
    OWN(name, ((uint32_t)ids.own));                                                                \
    if (known) OTHERS(name, false, ((uint32_t)ids.of_tool[i]));                                    \
  }

SECTION_EXIT(stop_profile_section, tickets_read)
SECTION_EXIT(destroy_profile_section, tickets_redeem)

/* Tuning */

bool fanout_kymo_tunes(void) { return with_kymo && !another_tunes && tuning_is_wanted(); }

#define TUNE(name, arguments)                                                                      \
  if (fanout_kymo_tunes()) own_##name arguments

#define DEFINE_HAS(name, parameters, arguments)                                                    \
  bool fanout_has_##name(void) {                                                                   \
    bool has = fanout_kymo_tunes();                                                                \
    for (int i = 0; i < tool_count; i++) has |= tools[i].name != NULL;                             \
    return has;                                                                                    \
  }
KOKKOS_TUNING_CALLBACKS(DEFINE_HAS)

/* A variable has room for one tool's pointer, so tools that only watch get a copy. */
#define DECLARATION(callback)                                                                      \
  void fanout_##callback(const char *name, size_t id, struct kokkos_variable *variable) {          \
    struct kokkos_variable copy = *variable;                                                       \
    OTHERS(callback, false, (name, id, tools[i].request_values ? variable : &copy));               \
    TUNE(callback, (name, id, variable));                                                          \
  }

DECLARATION(declare_output_type)
DECLARATION(declare_input_type)

void fanout_request_values(size_t context, size_t inputs, const struct kokkos_value *in,
                           size_t outputs, struct kokkos_value *out) {
  OTHERS(request_values, false, (context, inputs, in, outputs, out));
  TUNE(request_values, (context, inputs, in, outputs, out));
}

void fanout_begin_context(size_t context) {
  TUNE(begin_context, (context));
  OTHERS(begin_context, false, (context));
}

void fanout_end_context(size_t context, struct kokkos_value value) {
  TUNE(end_context, (context, value));
  OTHERS(end_context, false, (context, value));
}

void fanout_declare_optimization_goal(size_t context, struct kokkos_goal goal) {
  OTHERS(declare_optimization_goal, false, (context, goal));
  TUNE(declare_optimization_goal, (context, goal));
}
