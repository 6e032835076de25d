#include "problems.h"

#include <errno.h>
#include <stdlib.h>

#include "fencing.h"
#include "system.h"

#define BUCKETS (4 * PROBLEM_LIMIT)
#define INPUT_LIMIT 64

static _Atomic(struct problem *) buckets[BUCKETS];
static _Atomic uint32_t problem_count;

static struct text text_of(const struct kokkos_value *value) {
  return (struct text){value->value.text, strnlen(value->value.text, KOKKOS_TEXT_BYTES - 1)};
}

static bool names_latest_kernel(const struct writer *writer, const struct kokkos_value *input) {
  return writer->kernel &&
         strncmp(writer->kernel->text, input->value.text, KOKKOS_TEXT_BYTES - 1) == 0;
}

/* Kokkos leaves a tuned kernel's inputs active after its end, and a goal is a result. */
static bool counts(const struct writer *writer, const struct kokkos_value *input) {
  const struct variable *variable = variable_of(input);
  return variable && !variable->is_goal && variable->role != ROLE_KERNEL_TYPE &&
         (variable->role != ROLE_KERNEL_NAME || writer->in_kernel ||
          !names_latest_kernel(writer, input));
}

/* Kokkos cuts a kernel's name, but its begin callback had the whole. */
static struct text input_text(const struct writer *writer, const struct kokkos_value *input) {
  bool is_kernel =
      variable_of(input)->role == ROLE_KERNEL_NAME && names_latest_kernel(writer, input);
  return is_kernel ? (struct text){writer->kernel->text, writer->kernel->length} : text_of(input);
}

static uint64_t input_number(const struct kokkos_value *input) {
  const struct variable *variable = variable_of(input);
  return (uint64_t)(variable->is_binned ? variable_bin(variable, input) : input->value.integer);
}

/* Inputs come in no order, so theirs are added up. 0 if an output was never declared. */
static uint64_t key_of(const struct writer *writer, const struct request *request) {
  uint64_t key = 0;
  for (size_t i = 0; i < request->input_count; i++) {
    const struct kokkos_value *input = &request->inputs[i];
    if (!counts(writer, input)) continue;
    const struct variable *variable = variable_of(input);
    uint64_t number = input_number(input);
    struct text bytes = variable->type == KOKKOS_TEXT
                            ? input_text(writer, input)
                            : (struct text){(char *)&number, sizeof number};
    key += hash_bytes(variable->hash, bytes.bytes, bytes.length);
  }
  for (size_t i = 0; i < request->output_count; i++) {
    const struct variable *output = variable_of(&request->outputs[i]);
    if (!output) return 0;
    key = (key << 29 | key >> 35) * UINT64_C(0x9e3779b97f4a7c15) + output->hash;
  }
  return key | 1;
}

static bool ends_with(const char *text, const char *end) {
  size_t length = strlen(text), end_length = strlen(end);
  return length >= end_length && strcmp(text + length - end_length, end) == 0;
}

/* Kokkos's tile and team tuners ask for fractions of a hidden list of powers of two. Their default,
 * 0, is no candidate and means a tile of 1. This is about what Kokkos takes untuned; else < 0. */
static double usual_fraction(const struct request *request, size_t i, bool on_device) {
  const struct variable *output = variable_of(&request->outputs[i]);
  if (output->type != KOKKOS_REAL || request->outputs[i].value.real != 0 || output->count == 0)
    return -1;
  if (ends_with(output->name, "_vector_length")) return 0;
  if (ends_with(output->name, "_team_size")) return on_device ? 0.3 : 0.99;
  if (!strstr(output->name, "_tile_size_")) return -1;
  return on_device ? (i == 0 ? 0.55 : 0.3) : i + 1 == request->output_count ? 0.99 : 0.1;
}

static bool is_built_in(const struct request *request) {
  return usual_fraction(request, 0, false) >= 0;
}

static struct problem *create(const struct writer *writer, const struct request *request,
                              uint64_t key) {
  if (problem_count >= PROBLEM_LIMIT) {
    names_notify("Tuning problems past the first 1,024 of a process keep their defaults.");
    return NULL;
  }
  uint32_t number = problem_count++;
  struct problem *problem =
      number < PROBLEM_LIMIT
          ? calloc(1, sizeof *problem + request->output_count * sizeof *problem->defaults)
          : NULL;
  if (!problem) return NULL;
  problem->key = key;
  problem->number = number;
  for (size_t i = 0; i < request->output_count; i++) {
    double fraction = usual_fraction(request, i, fencing_is_on_device(writer));
    uint32_t count = variable_of(&request->outputs[i])->count;
    problem->latest[i] = KEEP_DEFAULT;
    problem->defaults[i] = request->outputs[i].value;
    problem->fallback[i] = fraction < 0 ? KEEP_DEFAULT : (uint16_t)(fraction * count);
  }
  return problem;
}

struct draft {
  uint64_t *numbers;
  struct text *texts;
  size_t number_count, text_count;
};

static void add_number(struct draft *draft, uint64_t number) {
  draft->numbers[draft->number_count++] = number;
}

static void add_text(struct draft *draft, struct text text) {
  draft->texts[draft->text_count++] = text;
}

static void add_variable(struct draft *draft, const struct variable *variable) {
  add_text(draft, (struct text){variable->name, strlen(variable->name)});
  add_number(draft, variable->type | (variable->is_ordered ? VARIABLE_ORDERED : 0) |
                        (variable->is_binned ? VARIABLE_BINNED : 0));
}

/* A GPU's blocks have at most 64 threads in their third dimension, which Kokkos's list ignores. */
static uint32_t usable_count(const struct writer *writer, const struct request *request, size_t i) {
  const struct variable *output = variable_of(&request->outputs[i]);
  bool is_deep_tile = i >= 2 && fencing_is_on_device(writer) && is_built_in(request);
  return !is_deep_tile                ? output->count
         : request->output_count == 3 ? output->count * 2 / 3
                                      : output->count / 3 + 1;
}

static void add_output(struct draft *draft, const struct kokkos_value *value, uint32_t count,
                       uint16_t fallback) {
  const struct variable *output = variable_of(value);
  add_variable(draft, output);
  add_number(draft, fallback != KEEP_DEFAULT ? fallback : variable_find(output, value));
  add_number(draft, count);
  output->type == KOKKOS_TEXT ? add_text(draft, text_of(value))
                              : add_number(draft, (uint64_t)value->value.integer);
  for (uint32_t i = 0; i < count; i++) {
    output->texts ? add_text(draft, (struct text){output->texts[i], strlen(output->texts[i])})
                  : add_number(draft, output->numbers[i]);
  }
}

static bool send(const struct writer *writer, const struct request *request,
                 const struct problem *problem) {
  size_t room = 8 + 2 * request->input_count;
  for (size_t i = 0; i < request->output_count; i++)
    room += 4 + variable_of(&request->outputs[i])->count;
  struct draft draft = {calloc(room, sizeof *draft.numbers), calloc(room, sizeof *draft.texts), 5,
                        0};
  bool sent = false;
  if (draft.numbers && draft.texts) {
    for (size_t i = 0; i < request->input_count; i++) {
      const struct kokkos_value *input = &request->inputs[i];
      if (!counts(writer, input)) continue;
      draft.numbers[3]++;
      add_variable(&draft, variable_of(input));
      variable_of(input)->type == KOKKOS_TEXT ? add_text(&draft, input_text(writer, input))
                                              : add_number(&draft, input_number(input));
    }
    for (size_t i = 0; i < request->output_count; i++) {
      add_output(&draft, &request->outputs[i], usable_count(writer, request, i),
                 problem->fallback[i]);
    }
    draft.numbers[0] = draft.number_count - 1;
    draft.numbers[1] = problem->number;
    draft.numbers[2] = is_built_in(request);
    draft.numbers[4] = request->output_count;
    struct payload payload = {draft.numbers, draft.number_count, draft.texts, draft.text_count};
    sent = payload_words(&payload) < ARGUMENT_LIMIT / 2 &&
           ring_write(RECORD_PROBLEM, 0, &payload, ORDINARY);
  }
  free(draft.numbers);
  free(draft.texts);
  return sent;
}

struct problem *problems_find(const struct writer *writer, const struct request *request) {
  if (request->output_count > OUTPUT_LIMIT || request->input_count > INPUT_LIMIT) {
    names_notify("Tuning requests with over 14 outputs or 64 inputs keep their defaults.");
    return NULL;
  }
  uint64_t key = key_of(writer, request);
  if (!key) return NULL;
  size_t at = (key >> 32) % BUCKETS;
  struct problem *problem;
  while ((problem = buckets[at]) && problem->key != key) at = (at + 1) % BUCKETS;
  if (problem && (problem->sent || !ring.open)) return problem;

  int application_errno = errno;
  struct problem *vacant = NULL;
  if (!problem && (problem = create(writer, request, key))) {
    /* Kokkos's own tuning state is not thread-safe either; a twin is only used once. */
    atomic_compare_exchange_strong(&buckets[at], &vacant, problem);
  }
  if (problem) problem->sent = send(writer, request, problem);
  errno = application_errno;
  return problem;
}

void problems_forget_sent(void) {
  for (size_t at = 0; at < BUCKETS; at++) {
    struct problem *problem = buckets[at];
    if (!problem) continue;
    problem->sent = false;
    problem->served_serial = 0;
    problem->requests = 0;
  }
}
