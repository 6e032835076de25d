#include "callbacks.h"

#include <stdlib.h>

#include "arguments.h"
#include "fencing.h"
#include "gpus.h"
#include "home.h"
#include "lifecycle.h"
#include "sampling.h"
#include "system.h"
#include "tuning.h"

/* The end callback must know the timing, so an id carries it above the bits that the ring sees. */
#define ID_TIMING_SHIFT 61
#define ID_ON_HOST (UINT64_C(7) << ID_TIMING_SHIFT) /* not 0, which a made-up id may have */
#define ID_DROPPED UINT64_C(0x0d0d0d0d0d0d0d0d)

/* A section's id holds its name's number, so no record depends on an earlier one arriving. The
 * upper bits tell sections of one name apart. */
#define SECTION_NAME_BITS 17

static struct text text_of(const char *text) {
  return text ? (struct text){text, strlen(text)} : (struct text){"", 0};
}

static struct text text_of_space(const struct kokkos_space *space) {
  return (struct text){space->name, strnlen(space->name, sizeof space->name - 1)};
}

static void record(enum record_type type, struct payload payload, enum urgency urgency) {
  struct writer *writer = current_writer();
  if (writer) writer_record(writer, type, &payload, EXIT, urgency);
}

/* Start-up and shutdown */

void own_init_library(int sequence, uint64_t version, uint32_t devices, void *device_info) {
  (void)sequence, (void)devices, (void)device_info;
  fencing_set_interface_version(version); /* attaching waits for the arguments, which come later */
}

void own_finalize_library(void) {
  lifecycle_attach_once();
  fencing_finish_process();
  tuning_finish();
  lifecycle_end(MEMBER_FINALIZED);
}

void own_request_tool_settings(uint32_t count, struct kokkos_settings *settings) {
  if (count > 0 && settings) settings->requires_global_fencing = false;
}

void own_provide_tool_programming_interface(uint32_t count, struct kokkos_actions actions) {
  if (count > 0) fencing_set_fence(actions.fence);
}

/* Kokkos's own is the first callback after every tool has started, and could have taken CUPTI. */
void own_declare_metadata(const char *key, const char *value) {
  if (key && strcmp(key, "Kokkos Version") == 0 && current_writer()) fencing_prepare_process();
  struct text texts[] = {text_of(key), text_of(value)};
  record(RECORD_METADATA, (struct payload){NULL, 0, texts, 2}, LASTING);
}

void own_parse_args(int count, char **words) {
  char line[4096];
  arguments_take(count, words, line, sizeof line);
  current_writer();
  if (*line) own_declare_metadata("Tool Arguments", line);
}

void own_print_help(char *program) {
  ring.member.quiet = true;
  if (!getenv("KYMO_RUN_GROUP")) lifecycle_forgo();
  say("times the kernels, regions and memory of %s, and reports on stderr at its end.",
      program && *program ? program : "this program");
  char path[PATH_BYTES];
  format_into(path, sizeof path, "%s/options.txt", home_library_directory());
  print_file(path, 0);
}

/* Kernels and fences */

static inline uint64_t begin(struct writer *writer, struct name *name) {
  int64_t time_ns;
  bool written = writer_announce(writer, name) &&
                 writer_word(writer, RECORD_BEGIN, name->number, ENTRY, &time_ns);
  return written ? ++writer->latest_id : ID_DROPPED;
}

static inline void end(struct writer *writer, uint64_t id, bool only_launched) {
  uint64_t distance = writer->latest_id - id;
  int64_t time_ns;
  if (__builtin_expect(distance < ARGUMENT_LIMIT && !only_launched, true)) {
    writer_word(writer, RECORD_END, distance, EXIT, &time_ns);
  } else if (id == ID_DROPPED) {
    writer_drop(writer);
  } else {
    uint64_t numbers[] = {id, only_launched};
    writer_record(writer, RECORD_END_BY_ID, &(struct payload){numbers, 2, NULL, 0}, EXIT, ORDINARY);
  }
}

/* Only this thread writes its count, so it needs no atomic addition. */
static inline void count_host_kernel(struct writer *writer, int64_t change) {
  int64_t count = atomic_load_explicit(&writer->host_kernels, memory_order_relaxed);
  atomic_store_explicit(&writer->host_kernels, count + change, memory_order_relaxed);
}

static uint64_t begin_on_device(struct writer *writer, enum kind kind, const char *text,
                                uint32_t device) {
  gpus_announce(device);
  enum timing timing = fencing_prepare_kernel(device);
  struct name *name = writer_name(writer, text, name_key(kind, timing, device));
  writer->kernel = name;
  uint64_t id = begin(writer, name);
  writer->lost_submission = false;
  if (timing == TIMING_SAMPLED && id != ID_DROPPED) sampling_begin_kernel(writer, name);
  return id | (uint64_t)timing << ID_TIMING_SHIFT;
}

static inline void begin_kernel(enum kind kind, const char *text, uint32_t device, uint64_t *id) {
  struct writer *writer = current_writer();
  if (!writer) return;
  device = mended_device(device);
  writer->in_kernel = true;
  uint64_t begun;
  if (is_synchronous(device)) {
    count_host_kernel(writer, 1);
    struct name *name = writer_name(writer, text, name_key(kind, TIMING_HOST, device));
    writer->kernel = name;
    begun = begin(writer, name) | ID_ON_HOST;
  } else {
    begun = begin_on_device(writer, kind, text, device);
  }
  if (id) *id = begun;
}

static inline void end_kernel(uint64_t id) {
  struct writer *writer = current_writer();
  if (!writer) return;
  writer->in_kernel = false;
  bool only_launched = false;
  if (id >= ID_ON_HOST) {
    count_host_kernel(writer, -1);
  } else {
    only_launched = !fencing_finish(writer, id >> ID_TIMING_SHIFT);
  }
  end(writer, id & ~ID_ON_HOST, only_launched);
}

void own_begin_parallel_for(const char *name, uint32_t device, uint64_t *id) {
  begin_kernel(KIND_FOR, name, device, id);
}

void own_begin_parallel_reduce(const char *name, uint32_t device, uint64_t *id) {
  begin_kernel(KIND_REDUCE, name, device, id);
}

void own_begin_parallel_scan(const char *name, uint32_t device, uint64_t *id) {
  begin_kernel(KIND_SCAN, name, device, id);
}

void own_end_parallel_for(uint64_t id) { end_kernel(id); }

void own_end_parallel_reduce(uint64_t id) { end_kernel(id); }

void own_end_parallel_scan(uint64_t id) { end_kernel(id); }

void own_begin_fence(const char *name, uint32_t device, uint64_t *id) {
  struct writer *writer = current_writer();
  if (!writer || fencing_for_tool) return;
  uint64_t begun =
      begin(writer, writer_name(writer, name, name_key(KIND_FENCE, TIMING_HOST, device)));
  if (id) *id = begun;
}

void own_end_fence(uint64_t id) {
  struct writer *writer = current_writer();
  if (writer && !fencing_for_tool) end(writer, id, false);
}

/* Regions, sections and marks */

void own_push_profile_region(const char *text) {
  struct writer *writer = current_writer();
  if (!writer) return;
  struct name *name = writer_name(writer, text, name_key(KIND_REGION, TIMING_HOST, 0));
  int64_t start_ns;
  if (!writer_announce(writer, name) ||
      !writer_word(writer, RECORD_PUSH, name->number, ENTRY, &start_ns)) {
    start_ns = clock_now_ns();
  }
  uint32_t depth = writer->region_depth++;
  if (depth < REGION_DEPTH_LIMIT) {
    writer->regions[depth].name = name;
    writer->regions[depth].start_ns = start_ns;
    writer->regions[depth].host_kernels = writer->host_kernels;
  }
}

void own_pop_profile_region(void) {
  struct writer *writer = current_writer();
  if (!writer) return;
  int64_t time_ns;
  writer_word(writer, RECORD_POP, 0, EXIT, &time_ns);
  if (writer->region_depth > 0 && --writer->region_depth < REGION_DEPTH_LIMIT) {
    /* A host kernel that outlasts its region has thrown, and is no reason to stop fencing. */
    int64_t thrown = writer->host_kernels - writer->regions[writer->region_depth].host_kernels;
    if (thrown > 0) count_host_kernel(writer, -thrown);
  }
}

void own_create_profile_section(const char *text, uint32_t *id) {
  static _Atomic uint32_t created;
  if (id) *id = 0;
  struct writer *writer = current_writer();
  if (!writer) return;
  struct name *name = names_intern(text ? text : "", name_key(KIND_SECTION, TIMING_HOST, 0));
  if (id && name) *id = (created++ % 0x7fff + 1) << SECTION_NAME_BITS | name->number;
  int64_t time_ns;
  writer_word(writer, RECORD_CREATE_SECTION, 0, EXIT, &time_ns);
}

static void record_section(enum record_type type, uint32_t id, enum moment moment) {
  struct writer *writer = current_writer();
  if (!writer) return;
  struct name *name = names_by_number(id % (1u << SECTION_NAME_BITS));
  bool known =
      id >> SECTION_NAME_BITS && name && name->key == name_key(KIND_SECTION, TIMING_HOST, 0);
  if (known && !writer_announce(writer, name)) return;
  uint64_t numbers[] = {id, known ? name->number : NO_NAME};
  writer_record(writer, type, &(struct payload){numbers, 2, NULL, 0}, moment, ORDINARY);
}

void own_start_profile_section(uint32_t id) { record_section(RECORD_START_SECTION, id, ENTRY); }

void own_stop_profile_section(uint32_t id) { record_section(RECORD_STOP_SECTION, id, EXIT); }

void own_destroy_profile_section(uint32_t id) { record_section(RECORD_DESTROY_SECTION, id, EXIT); }

void own_profile_event(const char *name) {
  struct text text = text_of(name);
  record(RECORD_MARK, (struct payload){NULL, 0, &text, 1}, ORDINARY);
}

/* Memory */

static void record_memory(enum record_type type, const struct kokkos_space *space,
                          const char *label, const void *address, uint64_t bytes) {
  uint64_t numbers[] = {(uintptr_t)address, bytes};
  struct text texts[] = {text_of_space(space), text_of(label)};
  record(type, (struct payload){numbers, 2, texts, 2}, LASTING);
}

void own_allocate_data(struct kokkos_space space, const char *label, const void *address,
                       uint64_t bytes) {
  record_memory(RECORD_ALLOCATE, &space, label, address, bytes);
}

void own_deallocate_data(struct kokkos_space space, const char *label, const void *address,
                         uint64_t bytes) {
  record_memory(RECORD_DEALLOCATE, &space, label, address, bytes);
}

void own_begin_deep_copy(struct kokkos_space to, const char *to_label, const void *to_address,
                         struct kokkos_space from, const char *from_label, const void *from_address,
                         uint64_t bytes) {
  (void)to_address, (void)from_address;
  struct writer *writer = current_writer();
  if (!writer) return;
  enum timing timing = writer->copy_timing = fencing_prepare_copy(writer, from.name, to.name);
  writer->lost_submission = false;
  uint64_t numbers[] = {bytes, timing};
  struct text texts[] = {text_of_space(&from), text_of(from_label), text_of_space(&to),
                         text_of(to_label)};
  struct payload payload = {numbers, 2, texts, 4};
  if (!writer_record(writer, RECORD_BEGIN_COPY, &payload, ENTRY, ORDINARY)) {
    writer->dropped_copies++;
  }
}

void own_end_deep_copy(void) {
  struct writer *writer = current_writer();
  if (!writer) return;
  bool only_launched = !fencing_finish(writer, writer->copy_timing);
  writer->copy_timing = TIMING_HOST;
  int64_t time_ns;
  if (writer->dropped_copies > 0) {
    writer->dropped_copies--;
    writer_drop(writer);
  } else {
    writer_word(writer, RECORD_END_COPY, only_launched, EXIT, &time_ns);
  }
}

static void record_dual_view(enum record_type type, const char *label, const void *address,
                             bool on_device) {
  uint64_t numbers[] = {(uintptr_t)address, on_device};
  struct text text = text_of(label);
  record(type, (struct payload){numbers, 2, &text, 1}, ORDINARY);
}

void own_dual_view_sync(const char *label, const void *address, bool to_device) {
  record_dual_view(RECORD_SYNC_VIEW, label, address, to_device);
}

void own_dual_view_modify(const char *label, const void *address, bool on_device) {
  record_dual_view(RECORD_MODIFY_VIEW, label, address, on_device);
}
