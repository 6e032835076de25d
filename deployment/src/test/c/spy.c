/* A Kokkos tool that checks what it is given, and prints a line when it is finalized. Its file's
 * name picks its ways: "calm" asks for no fences, "tuner" answers tuning requests. */
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "kokkos_tools.h"

static const char *self;
static int sequence_given;
static _Atomic long calls, wrong_ids, open_work, fences_seen;

/* Depends on where this copy is loaded, so that no other tool's id can pass for it. */
static uint64_t id_of(int kind) { return (uintptr_t)&self + (uint64_t)kind; }

static void begin(int kind, uint64_t *id) {
  calls++;
  open_work++;
  *id = id_of(kind);
}

static void end(int kind, uint64_t id) {
  calls++;
  open_work--;
  wrong_ids += id != id_of(kind);
}

static void use_section(uint32_t id) {
  calls++;
  wrong_ids += id != (uint32_t)id_of(4);
}

__attribute__((constructor)) static void find_self(void) {
  Dl_info library;
  dladdr(&self, &library);
  self = basename(library.dli_fname);
}

void kokkosp_init_library(int sequence) { sequence_given = sequence; }

void kokkosp_request_tool_settings(uint32_t count, struct kokkos_settings *settings) {
  if (count > 0 && strstr(self, "calm")) settings->requires_global_fencing = false;
}

void kokkosp_parse_args(int count, char **words) {
  printf("%s is given:", self);
  for (int i = 0; i < count; i++) printf(" %s", words[i]);
  printf(".\n");
}

void kokkosp_finalize_library(void) {
  printf("%s: sequence %d calls %ld wrong %ld open %ld seen %ld\n", self, sequence_given, calls,
         wrong_ids, open_work, fences_seen);
  fflush(stdout);
}

#define PAIR(name, kind)                                                                           \
  void kokkosp_begin_##name(const char *label, uint32_t device, uint64_t *id) {                    \
    (void)label, (void)device;                                                                     \
    fences_seen += kind == 3;                                                                      \
    begin(kind, id);                                                                               \
  }                                                                                                \
  void kokkosp_end_##name(uint64_t id) { end(kind, id); }

PAIR(parallel_for, 0)
PAIR(parallel_reduce, 1)
PAIR(parallel_scan, 2)
PAIR(fence, 3)

void kokkosp_create_profile_section(const char *name, uint32_t *id) {
  calls += name != NULL;
  *id = (uint32_t)id_of(4);
}

void kokkosp_start_profile_section(uint32_t id) { use_section(id); }

void kokkosp_stop_profile_section(uint32_t id) { use_section(id); }

void kokkosp_destroy_profile_section(uint32_t id) { use_section(id); }

#define COUNTED(name)                                                                              \
  void kokkosp_##name(void) { calls++; }
COUNTED(push_profile_region)
COUNTED(pop_profile_region)

COUNTED(allocate_data)
COUNTED(deallocate_data)
COUNTED(begin_deep_copy)
COUNTED(end_deep_copy)
COUNTED(dual_view_sync)
COUNTED(dual_view_modify)
COUNTED(declare_metadata)

/* Tools do call their own hooks. */
void kokkosp_profile_event(void) { kokkosp_pop_profile_region(); }

static void answer(size_t context, size_t inputs, const struct kokkos_value *in, size_t outputs,
                   struct kokkos_value *out) {
  (void)context, (void)inputs, (void)in;
  if (outputs > 0) out->value.integer = 42;
}

static __typeof__(answer) *find_answer(void) { return strstr(self, "tuner") ? answer : NULL; }

__attribute__((ifunc("find_answer"))) __typeof__(answer) kokkosp_request_values;
