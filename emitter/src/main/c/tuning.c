#include "tuning.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>

#include "fanout.h"
#include "fencing.h"
#include "lifecycle.h"
#include "problems.h"
#include "system.h"

/* A saved answer is worth the collector's start, once. Later ones take a millisecond, unless the
 * collector is cold or has no core. */
#define FIRST_PATIENCE_NS (3000 * NS_PER_MS)
#define PATIENCE_NS (250 * NS_PER_MS)
#define NAP_NS 20000
/* The collector hears of outcomes that only watch a settled answer no more often than this. */
#define WAKE_PERIOD_NS (10 * NS_PER_MS)

static atomic_bool any_declared, any_requested, any_answered;

/* Each wait in vain doubles the pause before the next, so a dead collector costs little. */
static _Atomic int64_t no_waits_until_ns, pause_ns = 4 * PATIENCE_NS;

bool tuning_is_wanted(void) {
  static _Atomic int wanted = -1;
  if (wanted < 0) {
    const char *mode = getenv("KYMO_TUNE");
    wanted = mode && (strcasecmp(mode, "time") == 0 || strcasecmp(mode, "saved") == 0);
  }
  return wanted;
}

void tuning_finish(void) {
  if (ring.open && !getenv("KYMO_TUNE") && getenv("KOKKOS_TUNE_INTERNALS") &&
      !fanout_has_request_values()) {
    names_notify(
        "KOKKOS_TUNE_INTERNALS is set, but Kymo tunes only with --tune; see docs/tuning.md.");
  }
  if (any_requested || !ring.open || !ring.member.is_tuned) return;
  names_notify(
      any_declared
          ? "Nothing was tuned: the program asked for no value. KOKKOS_TUNE_INTERNALS=1 turns on "
            "Kokkos's own tuners; read docs/tuning.md first."
          : "Nothing was tuned: this Kokkos was probably built without Kokkos_ENABLE_TUNING.");
}

static void declare(const char *name, struct kokkos_variable *variable, bool is_output) {
  int application_errno = errno;
  any_declared = true;
  if (variable) variable->for_tool = variable_copy(name, variable, is_output);
  errno = application_errno;
}

/* Such a Kokkos multiplies its count of tiles whenever any tool answers, whatever the answer. */
static void warn_of_tile_tuner(void) {
  static const char warning[] =
      "Kokkos's tile tuner is on. In Kokkos 4.6, and maybe others, it runs each tile many times "
      "and gives WRONG RESULTS unless patched; see docs/tuning.md.";
  static atomic_bool warned;
  if (atomic_exchange(&warned, true) || !current_writer()) return;
  int application_errno = errno;
  say("%s", warning);
  names_notify(warning);
  errno = application_errno;
}

void own_declare_output_type(const char *name, size_t id, struct kokkos_variable *variable) {
  (void)id;
  if (name && strstr(name, "_tile_size_0")) warn_of_tile_tuner();
  declare(name, variable, true);
}

void own_declare_input_type(const char *name, size_t id, struct kokkos_variable *variable) {
  (void)id;
  declare(name, variable, false);
}

static void wake_collector(void) {
  int application_errno = errno;
  member_wake(&ring.member);
  errno = application_errno;
}

/* Returns the answer's state, once it differs from the one that was served or patience is out. */
static uint64_t await_answer(const struct answer *answer, struct problem *problem,
                             int64_t *waited_ns) {
  int application_errno = errno;
  int64_t start_ns = clock_now_ns();
  int64_t limit_ns = any_answered || no_waits_until_ns ? PATIENCE_NS : FIRST_PATIENCE_NS;
  bool may_wait = start_ns > no_waits_until_ns && ring.member.file->reader <= READER_ATTACHED;
  if (may_wait && problem->served_serial == 0) wake_collector();
  while (may_wait && answer->state >> 32 == problem->served_serial) {
    clock_sleep_ns(NAP_NS);
    *waited_ns = clock_now_ns() - start_ns;
    may_wait = *waited_ns <= limit_ns;
    if (!may_wait) no_waits_until_ns = start_ns + *waited_ns + (pause_ns += pause_ns);
  }
  ring.member.file->blocked_ns += (uint64_t)*waited_ns;
  errno = application_errno;
  return answer->state;
}

/* Its next answer cannot come before that context has ended. */
static bool is_open(const struct writer *writer, const struct problem *problem) {
  for (uint32_t i = 0; i < writer->context_count; i++) {
    if (writer->contexts[i].problem == problem) return true;
  }
  return false;
}

static void open_context(struct writer *writer, struct context context) {
  if (writer->context_count == CONTEXT_LIMIT) { /* the oldest can only have thrown */
    memmove(writer->contexts, writer->contexts + 1, --writer->context_count * sizeof context);
  }
  writer->contexts[writer->context_count++] = context;
}

/* A program that reuses its variable passes the previous answer in place of its default. */
static void assign(struct problem *problem, size_t i, uint16_t index, struct kokkos_value *output) {
  const struct variable *variable = variable_of(output);
  if (index == KEEP_DEFAULT && variable_is(variable, problem->latest[i], output))
    output->value = problem->defaults[i];
  variable_assign(variable, index, output);
  problem->latest[i] = index;
}

/* Any answer that is new is measured, and so is every stride-th that has settled. */
void own_request_values(size_t id, size_t input_count, const struct kokkos_value *inputs,
                        size_t output_count, struct kokkos_value *outputs) {
  struct writer *writer = current_writer();
  if (!writer || !ring.member.is_tuned || !outputs || output_count == 0) return;
  if (!any_requested) any_requested = true;
  struct problem *problem = problems_find(
      writer, &(struct request){inputs ? input_count : 0, inputs, output_count, outputs});
  if (!problem) return;

  struct context context = {.id = id, .problem = problem};
  const struct answer *answer = answers_of(ring.member.file) + problem->number;
  uint64_t state = answer->state;
  bool is_awaited = state == 0 || state & ANSWER_SEARCHING;
  if (is_awaited && problem->sent && ring.open && state >> 32 == problem->served_serial &&
      !is_open(writer, problem)) {
    state = await_answer(answer, problem, &context.waited_ns);
  }
  bool is_trial = state >> 32 != problem->served_serial && state & ANSWER_SEARCHING;
  const uint16_t *choice = state == 0 ? problem->fallback : is_trial ? answer->trial : answer->best;
  for (size_t i = 0; i < output_count; i++) {
    context.choice[i] = choice[i];
    assign(problem, i, context.choice[i], &outputs[i]);
  }
  uint64_t requests = atomic_load_explicit(&problem->requests, memory_order_relaxed);
  atomic_store_explicit(&problem->requests, requests + 1, memory_order_relaxed);
  uint64_t stride_mask = (UINT64_C(1) << (state & ANSWER_STRIDE_BITS)) - 1;
  if (state == 0 ||
      (!is_trial && !context.waited_ns && (state & ANSWER_SEARCHING || requests & stride_mask)))
    return;

  any_answered = true;
  context.output_count = (uint32_t)output_count;
  if (is_trial) {
    problem->served_serial = (uint32_t)(state >> 32);
    for (uint32_t i = 0; i < writer->context_count; i++)
      writer->contexts[i].flags |= OUTCOME_DISTURBED;
    context.flags = OUTCOME_OF_TRIAL;
  }
  if (fencing_is_on_device(writer)) {
    context.flags |= is_trial && fencing_fence_if_safe() ? OUTCOME_FENCED : OUTCOME_UNTIMED;
  }
  context.start_ns = clock_now_ns();
  open_context(writer, context);
}

static void forget_contexts(struct writer *writer, size_t id) {
  uint32_t kept = 0;
  for (uint32_t i = 0; i < writer->context_count; i++) {
    if (writer->contexts[i].id != id) writer->contexts[kept++] = writer->contexts[i];
  }
  writer->context_count = kept;
}

/* What is still open under this id has thrown. */
void own_begin_context(size_t id) {
  if (this_writer) forget_contexts(this_writer, id);
}

void own_declare_optimization_goal(size_t id, struct kokkos_goal goal) {
  struct writer *writer = current_writer();
  if (writer)
    open_context(writer,
                 (struct context){.id = id,
                                  .flags = goal.direction ? OUTCOME_MAXIMIZES : OUTCOME_MINIMIZES});
}

static void report(const struct context *context, uint32_t goal_flags, double goal) {
  static _Atomic int64_t woken_ns;
  uint32_t flags = context->flags | goal_flags;
  if (flags & OUTCOME_FENCED && !fencing_fence_if_safe()) flags |= OUTCOME_UNTIMED;
  int64_t end_ns = clock_now_ns();
  uint64_t numbers[7 + OUTPUT_LIMIT] = {context->problem->number,
                                        flags,
                                        (uint64_t)context->start_ns,
                                        (uint64_t)end_ns,
                                        (uint64_t)context->waited_ns,
                                        context->problem->requests,
                                        (uint64_t)(union kokkos_scalar){.real = goal}.integer};
  for (uint32_t i = 0; i < context->output_count; i++) numbers[7 + i] = context->choice[i];
  ring_write(RECORD_OUTCOME, 0, &(struct payload){numbers, 7 + context->output_count, NULL, 0},
             LASTING);
  if (flags & OUTCOME_OF_TRIAL || end_ns - woken_ns > WAKE_PERIOD_NS) {
    woken_ns = end_ns;
    wake_collector();
  }
}

/* Ends what was requested under this id, if anything. */
void own_end_context(size_t id, struct kokkos_value value) {
  struct writer *writer = this_writer;
  uint32_t first = 0, goal_flags = 0;
  while (writer && first < writer->context_count && writer->contexts[first].id != id) first++;
  if (!writer || first == writer->context_count) return;
  struct variable *goal = variable_of(&value);
  for (uint32_t i = first; goal && goal->type != KOKKOS_TEXT && i < writer->context_count; i++) {
    if (writer->contexts[i].id == id && !writer->contexts[i].problem)
      goal_flags = writer->contexts[i].flags & ~OUTCOME_DISTURBED;
  }
  if (goal_flags) goal->is_goal = true;
  double amount = !goal_flags                 ? 0
                  : goal->type == KOKKOS_REAL ? value.value.real
                                              : (double)value.value.integer;
  for (uint32_t i = writer->context_count; i > first; i--) {
    const struct context *context = &writer->contexts[i - 1];
    if (context->id == id && context->problem) report(context, goal_flags, amount);
  }
  forget_contexts(writer, id);
}
