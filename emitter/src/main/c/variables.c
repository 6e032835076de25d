#include "variables.h"

#include <stdlib.h>
#include <string.h>

#include "system.h"

/* More candidates than this are thinned out evenly. */
#define CANDIDATE_LIMIT 4097
/* A range of doubles with step 0 is cut into so many. */
#define CONTINUOUS_STEPS 256
/* An input with more values than this is binned, like an unbounded one. */
#define EXACT_INPUT_LIMIT 64

static uint64_t bits_of(double real) {
  return (uint64_t)(union kokkos_scalar){.real = real}.integer;
}

static uint64_t thinned(uint64_t place, uint64_t count, uint64_t last) {
  return count < 2 ? 0 : (uint64_t)((unsigned __int128)place * last / (count - 1));
}

static bool make_room(struct variable *output, uint64_t last) {
  uint32_t count = last < CANDIDATE_LIMIT ? (uint32_t)last + 1 : CANDIDATE_LIMIT;
  if (output->type == KOKKOS_TEXT) {
    output->texts = calloc(count, sizeof *output->texts);
  } else {
    output->numbers = calloc(count, sizeof *output->numbers);
  }
  output->count = output->texts || output->numbers ? count : 0;
  return output->count > 0;
}

static int compare_integers(const void *a, const void *b) {
  int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
  return (left > right) - (left < right);
}

static int compare_reals(const void *a, const void *b) {
  double left, right;
  memcpy(&left, a, sizeof left), memcpy(&right, b, sizeof right);
  return (left > right) - (left < right);
}

/* The set's array is borrowed, and Kokkos's categorical tuner frees its own at once. */
static void copy_set(struct variable *output, const struct kokkos_set *set) {
  if (set->size == 0 || !set->values || !make_room(output, set->size - 1)) return;
  size_t width = output->texts ? KOKKOS_TEXT_BYTES : sizeof(uint64_t);
  for (uint32_t i = 0; i < output->count; i++) {
    const char *from = (const char *)set->values + width * thinned(i, output->count, set->size - 1);
    if (output->texts) {
      memcpy(output->texts[i], from, strnlen(from, KOKKOS_TEXT_BYTES - 1));
    } else {
      memcpy(&output->numbers[i], from, width);
    }
  }
  if (output->numbers && output->is_ordered) {
    qsort(output->numbers, output->count, width,
          output->type == KOKKOS_REAL ? compare_reals : compare_integers);
  }
}

/* Step 0, which is the range tuner's default, means every integer. An open bound is left out. */
static void list_integers(struct variable *output, const struct kokkos_range *range) {
  __int128 step = range->step.integer > 0 ? range->step.integer : 1;
  __int128 first = range->lower.integer + (range->open_lower ? step : 0);
  __int128 end = (__int128)range->upper.integer - range->open_upper;
  if (first > end) return;
  uint64_t last = (uint64_t)((end - first) / step);
  if (!make_room(output, last)) return;
  for (uint32_t i = 0; i < output->count; i++) {
    output->numbers[i] = (uint64_t)(first + step * thinned(i, output->count, last));
  }
}

static void list_reals(struct variable *output, const struct kokkos_range *range) {
  double lower = range->lower.real, upper = range->upper.real;
  double step = range->step.real > 0 ? range->step.real : (upper - lower) / CONTINUOUS_STEPS;
  double steps = upper == lower ? 0 : (upper - lower) / step;
  if (!(upper >= lower && steps >= 0 && steps < 1e15)) return;
  /* An upper bound that the steps reach but for rounding counts as reached. */
  int64_t first = range->open_lower, end = (int64_t)(steps + 1e-9);
  if (range->open_upper && steps - (double)end < 1e-9) end--;
  if (first > end || !make_room(output, (uint64_t)(end - first))) return;
  for (uint32_t i = 0; i < output->count; i++) {
    double value = lower + step * (double)(first + (int64_t)thinned(i, output->count,
                                                                    (uint64_t)(end - first)));
    output->numbers[i] = bits_of(value < upper ? value : upper);
  }
}

static bool has_many_values(const struct kokkos_variable *input) {
  if (input->quantity != KOKKOS_RANGE) return input->quantity == KOKKOS_UNBOUNDED;
  const struct kokkos_range *range = &input->candidates.range;
  double step = range->step.integer > 0 ? (double)range->step.integer : 1;
  return input->type == KOKKOS_REAL ||
         (double)range->upper.integer - (double)range->lower.integer > EXACT_INPUT_LIMIT * step;
}

struct variable *variable_copy(const char *name, const struct kokkos_variable *declared,
                               bool is_output) {
  struct variable *variable = calloc(1, sizeof *variable);
  if (!variable || !(variable->name = strdup(name ? name : ""))) {
    free(variable);
    return NULL;
  }
  variable->hash = hash_bytes(is_output, variable->name, strlen(variable->name));
  variable->type = declared->type <= KOKKOS_TEXT ? declared->type : KOKKOS_INTEGER;
  variable->is_ordered = declared->category != KOKKOS_CATEGORICAL;
  if (!is_output) {
    variable->is_binned =
        variable->type != KOKKOS_TEXT && variable->is_ordered && has_many_values(declared);
    if (strcmp(variable->name, "kokkos.kernel_name") == 0) variable->role = ROLE_KERNEL_NAME;
    if (strcmp(variable->name, "kokkos.kernel_type") == 0) variable->role = ROLE_KERNEL_TYPE;
  } else if (declared->quantity == KOKKOS_SET) {
    copy_set(variable, &declared->candidates.set);
  } else if (declared->quantity == KOKKOS_RANGE && variable->type != KOKKOS_TEXT) {
    (variable->type == KOKKOS_REAL ? list_reals : list_integers)(variable,
                                                                 &declared->candidates.range);
  }
  if (variable->texts)
    variable->hash =
        hash_bytes(variable->hash, variable->texts, variable->count * sizeof *variable->texts);
  if (variable->numbers)
    variable->hash =
        hash_bytes(variable->hash, variable->numbers, variable->count * sizeof *variable->numbers);
  return variable;
}

bool variable_is(const struct variable *output, uint16_t index, const struct kokkos_value *value) {
  if (index >= output->count) return false;
  return output->texts
             ? strncmp(output->texts[index], value->value.text, KOKKOS_TEXT_BYTES - 1) == 0
             : output->numbers[index] == (uint64_t)value->value.integer;
}

uint16_t variable_find(const struct variable *output, const struct kokkos_value *value) {
  for (uint16_t i = 0; i < output->count; i++) {
    if (variable_is(output, i, value)) return i;
  }
  return KEEP_DEFAULT;
}

void variable_assign(const struct variable *output, uint16_t index, struct kokkos_value *value) {
  if (index >= output->count) return;
  if (output->texts) {
    memcpy(value->value.text, output->texts[index], KOKKOS_TEXT_BYTES);
  } else {
    value->value.integer = (int64_t)output->numbers[index];
  }
}

/* A double's exponent is the octave, and its mantissa says which half. */
int64_t variable_bin(const struct variable *input, const struct kokkos_value *value) {
  const uint64_t mantissa = (UINT64_C(1) << 52) - 1, root_of_two = UINT64_C(0x6a09e667f3bcd);
  double real = input->type == KOKKOS_REAL ? value->value.real : (double)value->value.integer;
  uint64_t bits = bits_of(real);
  int64_t bin = (int64_t)(bits >> 52 & 0x7ff) * 2 + ((bits & mantissa) >= root_of_two);
  return real < 0 ? -bin : bin;
}
