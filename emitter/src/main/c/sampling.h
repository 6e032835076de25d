/* Fences a random share of launches, as far apart as the collector sets for each kernel. */
#pragma once

#include "writer.h"

/* Around a kernel on an asynchronous device, inside its BEGIN and END records. */
void sampling_begin_kernel(struct writer *writer, struct name *name);
void sampling_end_kernel(struct writer *writer);

/* Whether to fence this copy: the first ones in each direction, and then ever fewer. */
bool sampling_picks_copy(struct writer *writer, const char *from_space, const char *to_space);
