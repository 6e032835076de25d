/* The variables that a program declares for tuning, copied, with their candidates listed. */
#pragma once

#include "kokkos_tools.h"
#include "layout.h"

/* Inputs that Kokkos itself sets around each kernel. */
enum variable_role { ROLE_PLAIN, ROLE_KERNEL_NAME, ROLE_KERNEL_TYPE };

/* Never freed. */
struct variable {
  const char *name;
  uint64_t hash; /* of the name and the candidates */
  enum kokkos_type type;
  enum variable_role role;
  bool is_ordered;
  bool is_binned;
  atomic_bool is_goal;

  /* An output's candidates: ascending if they are ordered numbers. None if it is unbounded. */
  uint32_t count;
  uint64_t *numbers; /* the bits of integers or doubles */
  char (*texts)[KOKKOS_TEXT_BYTES];
};

/* NULL if memory has run out. */
struct variable *variable_copy(const char *name, const struct kokkos_variable *declared,
                               bool is_output);

bool variable_is(const struct variable *output, uint16_t index, const struct kokkos_value *value);

/* The candidate that equals the value, or KEEP_DEFAULT. */
uint16_t variable_find(const struct variable *output, const struct kokkos_value *value);

/* Does nothing for an index past the candidates. */
void variable_assign(const struct variable *output, uint16_t index, struct kokkos_value *value);

/* The half octave that a number lies in: 0 for zero, and else with its sign. */
int64_t variable_bin(const struct variable *input, const struct kokkos_value *value);
