/* The part of the Kokkos Tools ABI that the connector implements, so that it builds without
 * Kokkos. The structs are passed by value: their sizes matter. */
#pragma once

#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* From this interface version (Kokkos 3.4) a tool can turn global fencing off. */
#define KOKKOS_INTERFACE_WITH_SETTINGS 20210225

/* Kokkos cuts the name at 63 bytes and may leave the last byte uninitialised. */
struct kokkos_space {
  char name[64];
};

struct kokkos_settings {
  bool requires_global_fencing;
  bool reserved[255];
};

struct kokkos_actions {
  void (*fence)(uint32_t device);
  void (*reserved[31])(void);
};

#define KOKKOS_TEXT_BYTES 64

enum kokkos_type { KOKKOS_REAL, KOKKOS_INTEGER, KOKKOS_TEXT };
enum kokkos_category { KOKKOS_CATEGORICAL, KOKKOS_ORDINAL, KOKKOS_INTERVAL, KOKKOS_RATIO };
enum kokkos_quantity { KOKKOS_SET, KOKKOS_RANGE, KOKKOS_UNBOUNDED };

/* A text is cut at 63 bytes, like a space's name. */
union kokkos_scalar {
  int64_t integer;
  double real;
  char text[KOKKOS_TEXT_BYTES];
};

struct kokkos_set {
  size_t size;
  const void *values;
};

struct kokkos_range {
  union kokkos_scalar lower, upper, step;
  bool open_lower, open_upper;
};

struct kokkos_variable {
  enum kokkos_type type;
  enum kokkos_category category;
  enum kokkos_quantity quantity;
  union {
    struct kokkos_set set;
    struct kokkos_range range;
  } candidates;
  void *for_tool;
};

struct kokkos_value {
  size_t id;
  union kokkos_scalar value;
  struct kokkos_variable *variable;
};

_Static_assert(sizeof(struct kokkos_variable) == 224 && sizeof(struct kokkos_value) == 80, "ABI");

struct kokkos_goal {
  size_t variable;
  int direction;
};

/* These apply X(name, parameters, arguments) to each callback, in the order of Kokkos's table. A
 * library exports it as kokkosp_<name>. */
#define KOKKOS_CALLBACKS(X)                                                                        \
  X(init_library, (int sequence, uint64_t version, uint32_t devices, void *info),                  \
    (sequence, version, devices, info))                                                            \
  X(finalize_library, (void), ())                                                                  \
  X(parse_args, (int count, char **words), (count, words))                                         \
  X(print_help, (char *program), (program))                                                        \
  X(begin_parallel_for, (const char *name, uint32_t device, uint64_t *id), (name, device, id))     \
  X(end_parallel_for, (uint64_t id), (id))                                                         \
  X(begin_parallel_reduce, (const char *name, uint32_t device, uint64_t *id), (name, device, id))  \
  X(end_parallel_reduce, (uint64_t id), (id))                                                      \
  X(begin_parallel_scan, (const char *name, uint32_t device, uint64_t *id), (name, device, id))    \
  X(end_parallel_scan, (uint64_t id), (id))                                                        \
  X(push_profile_region, (const char *name), (name))                                               \
  X(pop_profile_region, (void), ())                                                                \
  X(allocate_data,                                                                                 \
    (struct kokkos_space space, const char *label, const void *address, uint64_t bytes),           \
    (space, label, address, bytes))                                                                \
  X(deallocate_data,                                                                               \
    (struct kokkos_space space, const char *label, const void *address, uint64_t bytes),           \
    (space, label, address, bytes))                                                                \
  X(create_profile_section, (const char *name, uint32_t *id), (name, id))                          \
  X(start_profile_section, (uint32_t id), (id))                                                    \
  X(stop_profile_section, (uint32_t id), (id))                                                     \
  X(destroy_profile_section, (uint32_t id), (id))                                                  \
  X(profile_event, (const char *name), (name))                                                     \
  X(begin_deep_copy,                                                                               \
    (struct kokkos_space to, const char *to_label, const void *to_address,                         \
     struct kokkos_space from, const char *from_label, const void *from_address, uint64_t bytes),  \
    (to, to_label, to_address, from, from_label, from_address, bytes))                             \
  X(end_deep_copy, (void), ())                                                                     \
  X(begin_fence, (const char *name, uint32_t device, uint64_t *id), (name, device, id))            \
  X(end_fence, (uint64_t id), (id))                                                                \
  X(dual_view_sync, (const char *label, const void *address, bool device),                         \
    (label, address, device))                                                                      \
  X(dual_view_modify, (const char *label, const void *address, bool device),                       \
    (label, address, device))                                                                      \
  X(declare_metadata, (const char *key, const char *value), (key, value))                          \
  X(provide_tool_programming_interface, (uint32_t count, struct kokkos_actions actions),           \
    (count, actions))                                                                              \
  X(request_tool_settings, (uint32_t count, struct kokkos_settings * settings), (count, settings))

#define KOKKOS_TUNING_CALLBACKS(X)                                                                 \
  X(declare_output_type, (const char *name, size_t id, struct kokkos_variable *variable),          \
    (name, id, variable))                                                                          \
  X(declare_input_type, (const char *name, size_t id, struct kokkos_variable *variable),           \
    (name, id, variable))                                                                          \
  X(request_values,                                                                                \
    (size_t context, size_t inputs, const struct kokkos_value *in, size_t outputs,                 \
     struct kokkos_value *out),                                                                    \
    (context, inputs, in, outputs, out))                                                           \
  X(begin_context, (size_t context), (context))                                                    \
  X(end_context, (size_t context, struct kokkos_value value), (context, value))                    \
  X(declare_optimization_goal, (size_t context, struct kokkos_goal goal), (context, goal))

/* Kokkos's EventSet, which has been the same since 3.4. */
#define TOOL_FIELD(name, parameters, arguments) void(*name) parameters;
struct tool {
  KOKKOS_CALLBACKS(TOOL_FIELD)
  void (*reserved_for_profiling[9])(void);
  KOKKOS_TUNING_CALLBACKS(TOOL_FIELD)
  void (*reserved[232])(void);
};

/* The callbacks that a library exports; the others are NULL. */
static inline struct tool tool_in(void *library) {
  struct tool tool = {0};
#define TOOL_LOOK_UP(name, parameters, arguments)                                                  \
  *(void **)&tool.name = dlsym(library, "kokkosp_" #name);
  KOKKOS_CALLBACKS(TOOL_LOOK_UP)
  KOKKOS_TUNING_CALLBACKS(TOOL_LOOK_UP)
  return tool;
}
