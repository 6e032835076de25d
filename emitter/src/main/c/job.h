/* Which job a process belongs to, from its launcher's environment. */
#pragma once

#include <stdbool.h>

#define UNKNOWN (-1L)

#define ARGUMENTS_BYTES 1500

struct job {
  char arguments[ARGUMENTS_BYTES]; /* set before job_identify; see arguments.h */
  bool shares_arguments;
  char host[256];
  char name[192]; /* the same on every node of the job */
  char group[24]; /* equal for the processes that share a report on this node */
  long rank, ranks, ranks_here, nodes;
  bool asks_for_options; /* waits for member_read_environment */
  bool under_run;        /* descends from a `kymo run`, perhaps on another node */
  bool has_options;      /* so a standing collector, which has its own, will not do */
};

/* `options` are those of `kymo run`, ended by NULL; the connector passes NULL. */
void job_identify(struct job *job, char *const options[]);

/* Makes this process's descendants part of the job. */
void job_export(const struct job *job);
