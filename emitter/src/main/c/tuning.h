/* Kokkos's tuning callbacks: they look answers up, and report how each turned out. */
#pragma once

#include "kokkos_tools.h"

/* Whether the user has asked for tuning, by KYMO_TUNE. Kokkos's own switch is not enough,
 * since merely answering its tile tuner can change a program's results. */
bool tuning_is_wanted(void);

/* Says why, if there was nothing to tune. */
void tuning_finish(void);

/* Contexts' ids recur, and those of Kokkos's own tuners do not pair. */
void own_begin_context(size_t id);
void own_declare_output_type(const char *name, size_t id, struct kokkos_variable *variable);
void own_declare_input_type(const char *name, size_t id, struct kokkos_variable *variable);
void own_request_values(size_t id, size_t input_count, const struct kokkos_value *inputs,
                        size_t output_count, struct kokkos_value *outputs);
void own_declare_optimization_goal(size_t id, struct kokkos_goal goal);
void own_end_context(size_t id, struct kokkos_value value);
