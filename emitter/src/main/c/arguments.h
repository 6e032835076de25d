/* The options that a program gives itself: the configuration string of a linked-in Kymo, and
 * --kokkos-tools-args. The collector interprets them. */
#pragma once

#include <stddef.h>

#include "job.h"

void arguments_configure(const char *configuration);

/* Takes what Kokkos hands to parse_args, the first time. `line` gets what may be recorded of it. */
void arguments_take(int count, char **words, char *line, size_t size);

/* Says that other tools get the same arguments, so that an unknown one is no mistake. */
void arguments_share(void);

/* The words that the collector has not taken for Kymo's. The text must last. */
void arguments_leave(const char *words);

/* Replaces Kokkos's words by those for the other tools, if the collector has said which they are.
 */
void arguments_for_others(int *count, char ***words);

void arguments_apply(struct job *job);
