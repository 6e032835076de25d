/* The part of the Kokkos Tools ABI that the connector implements, so that it builds without
 * Kokkos. The structs are passed by value: their sizes matter. */
#pragma once

#include <stdbool.h>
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

/* Applies X(name, parameters) to every callback; each is exported as kokkosp_<name>. */
#define KOKKOS_CALLBACKS(X)                                                                        \
  X(init_library, (int, uint64_t, uint32_t, void *))                                               \
  X(finalize_library, (void))                                                                      \
  X(request_tool_settings, (uint32_t, struct kokkos_settings *))                                   \
  X(provide_tool_programming_interface, (uint32_t, struct kokkos_actions))                         \
  X(parse_args, (int, char **))                                                                    \
  X(print_help, (char *))                                                                          \
  X(declare_metadata, (const char *, const char *))                                                \
  X(begin_parallel_for, (const char *, uint32_t, uint64_t *))                                      \
  X(begin_parallel_reduce, (const char *, uint32_t, uint64_t *))                                   \
  X(begin_parallel_scan, (const char *, uint32_t, uint64_t *))                                     \
  X(begin_fence, (const char *, uint32_t, uint64_t *))                                             \
  X(end_parallel_for, (uint64_t))                                                                  \
  X(end_parallel_reduce, (uint64_t))                                                               \
  X(end_parallel_scan, (uint64_t))                                                                 \
  X(end_fence, (uint64_t))                                                                         \
  X(push_profile_region, (const char *))                                                           \
  X(pop_profile_region, (void))                                                                    \
  X(create_profile_section, (const char *, uint32_t *))                                            \
  X(start_profile_section, (uint32_t))                                                             \
  X(stop_profile_section, (uint32_t))                                                              \
  X(destroy_profile_section, (uint32_t))                                                           \
  X(profile_event, (const char *))                                                                 \
  X(allocate_data, (struct kokkos_space, const char *, const void *, uint64_t))                    \
  X(deallocate_data, (struct kokkos_space, const char *, const void *, uint64_t))                  \
  X(begin_deep_copy, (struct kokkos_space, const char *, const void *, struct kokkos_space,        \
                      const char *, const void *, uint64_t))                                       \
  X(end_deep_copy, (void))                                                                         \
  X(dual_view_sync, (const char *, const void *, bool))                                            \
  X(dual_view_modify, (const char *, const void *, bool))
