#include "job.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "clock.h"
#include "system.h"

#define ANY_OF(...) ((const char *const[]){__VA_ARGS__, NULL})

static const char *first_text(const char *const variables[]) {
  for (; *variables; variables++) {
    const char *value = getenv(*variables);
    if (value && *value) return value;
  }
  return NULL;
}

static long first_number(const char *const variables[]) {
  const char *text = first_text(variables);
  if (!text) return UNKNOWN;
  char *end;
  long number = strtol(text, &end, 10);
  return *end || number < 0 || number > INT32_MAX ? UNKNOWN : number;
}

static uint64_t hash_text(uint64_t seed, const char *text) {
  return text ? hash_bytes(seed, text, strlen(text)) : seed;
}

/* Slurm lists tasks per node as in "4(x2),3". */
static long slurm_tasks_here(void) {
  long node = first_number(ANY_OF("SLURM_NODEID"));
  char *at = getenv("SLURM_STEP_TASKS_PER_NODE");
  while (at && node != UNKNOWN) {
    long tasks = strtol(at, &at, 10);
    long nodes = strncmp(at, "(x", 2) == 0 ? strtol(at + 2, &at, 10) : 1;
    if (node < nodes) return tasks;
    node -= nodes;
    if ((at = strchr(at, ','))) at++;
  }
  return UNKNOWN;
}

/* A command in the shell of `srun --pty` has a terminal, and a process group of its own. */
static bool is_typed_into_slurm_shell(void) {
  int terminal = getenv("SLURM_PTY_PORT") ? open("/dev/tty", O_RDONLY | O_CLOEXEC) : -1;
  if (terminal >= 0) close(terminal);
  return terminal >= 0 && getpgrp() != getsid(0);
}

/* The innermost launcher decides, and Slurm is outermost. A batch script or an interactive shell
 * has Slurm's variables too, but no ordinary step. Returns whether a launcher started this. */
static bool read_ranks(struct job *job) {
  job->rank = first_number(ANY_OF("OMPI_COMM_WORLD_RANK", "MV2_COMM_WORLD_RANK", "PMI_RANK",
                                  "PALS_RANKID", "ALPS_APP_PE", "FLUX_TASK_RANK", "PMIX_RANK"));
  job->ranks = first_number(
      ANY_OF("OMPI_COMM_WORLD_SIZE", "MV2_COMM_WORLD_SIZE", "PMI_SIZE", "FLUX_JOB_SIZE"));
  job->ranks_here = first_number(ANY_OF("OMPI_COMM_WORLD_LOCAL_SIZE", "MV2_COMM_WORLD_LOCAL_SIZE",
                                        "MPI_LOCALNRANKS", "PMI_LOCAL_SIZE", "PALS_LOCAL_SIZE"));
  job->nodes = first_number(ANY_OF("FLUX_JOB_NNODES"));
  bool in_step = first_number(ANY_OF("SLURM_STEP_ID")) != UNKNOWN && !is_typed_into_slurm_shell();
  bool launched = in_step || job->rank != UNKNOWN;
  if (job->rank == UNKNOWN) job->rank = first_number(ANY_OF("SLURM_PROCID"));
  if (in_step && job->ranks == UNKNOWN) {
    job->ranks = first_number(ANY_OF("SLURM_STEP_NUM_TASKS", "SLURM_NTASKS"));
  }
  if (in_step && job->ranks_here == UNKNOWN && job->nodes == UNKNOWN) {
    job->ranks_here = slurm_tasks_here();
    job->nodes = first_number(ANY_OF("SLURM_STEP_NUM_NODES", "SLURM_NNODES"));
  }
  return launched;
}

/* MPICH's launcher names no job. Its proxy, at the other end of PMI_FD, was given the address of
 * the one mpiexec, which tells this launch from any other. Returns 0 under other launchers. */
static uint64_t hydra_launch(void) {
  struct ucred proxy;
  socklen_t size = sizeof proxy;
  int fd = (int)first_number(ANY_OF("PMI_FD"));
  if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &proxy, &size) != 0) return 0;
  char path[64], command[1024];
  format_into(path, sizeof path, "/proc/%d/cmdline", proxy.pid);
  size_t length = read_file(path, command, sizeof command);
  static const char flag[] = "--control-port";
  const char *found = memmem(command, length, flag, sizeof flag);
  return found ? hash_text(0, found + sizeof flag) : 0;
}

/* Names one launch within the scheduler's job; empty if only the scheduler names it. */
static void name_launch(char *launch, size_t size, bool has_scheduler) {
  uint64_t mpi = hydra_launch();
  if (getenv("OMPI_COMM_WORLD_RANK")) {
    /* Open MPI 4's namespace has 16 bits of entropy, so its random transport key goes in too. */
    mpi = hash_text(hash_text(mpi, first_text(ANY_OF("PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid"))),
                    getenv("OMPI_MCA_orte_precondition_transports"));
  }
  const char *step = first_text(ANY_OF("PALS_APID", "ALPS_APP_ID", "SLURM_STEP_ID"));
  if (!step) step = getenv("PMIX_NAMESPACE");
  if (mpi) {
    format_into(launch, size, "mpi-%010" PRIx64, mpi >> 24);
  } else if (getenv("FLUX_TASK_RANK") && has_scheduler) {
    launch[0] = '\0';
  } else if (step) {
    format_into(launch, size, "%s", step);
  } else {
    format_into(launch, size, "parent-%d", getppid());
  }
}

static void name_job(struct job *job, bool launched) {
  const char *scheduled =
      first_text(ANY_OF("FLUX_JOB_ID", "SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID"));
  const char *inherited = first_text(ANY_OF("KYMO_RUN_JOB"));
  char launch[96];
  if (launched) {
    name_launch(launch, sizeof launch, scheduled != NULL);
  } else if (job->under_run && inherited) {
    format_into(job->name, sizeof job->name, "%s", inherited);
    return;
  } else {
    format_into(launch, sizeof launch, "%lld-%d", (long long)time(NULL), getpid());
  }
  format_into(job->name, sizeof job->name, "%s%s%s", scheduled ? scheduled : "",
              scheduled && *launch ? "." : "", launch);
}

static bool is_collector_option(const char *assignment) {
  const char *const *others =
      ANY_OF("KYMO_RUN_", "KYMO_HOME=", "KYMO_HOST=", "KYMO_SHM=", "KYMO_SYSFS=", "KYMO_JAVA",
             "KYMO_OVERFLOW=", "KYMO_TIMING=", "KYMO_CUPTI=");
  for (; *others; others++) {
    if (strncmp(assignment, *others, strlen(*others)) == 0) return false;
  }
  return strncmp(assignment, "KYMO_", 5) == 0 && assignment[strlen(assignment) - 1] != '=';
}

/* Ranks that ask for different outputs cannot share a collector. 0 if there are no options. */
static uint64_t hash_options(char *const options[]) {
  uint64_t hash = 0;
  for (; options && *options; options++) hash = hash_text(hash, *options);
  for (char **variable = environ; variable && *variable; variable++) {
    if (is_collector_option(*variable)) hash += hash_text(0, *variable);
  }
  return hash;
}

void job_identify(struct job *job, char *const options[]) {
  const char *host = first_text(ANY_OF("KYMO_HOST"));
  if (host) {
    format_into(job->host, sizeof job->host, "%s", host);
  } else {
    gethostname(job->host, sizeof job->host - 1);
  }
  const char *run_group = options ? NULL : first_text(ANY_OF("KYMO_RUN_GROUP"));
  job->under_run = run_group != NULL;
  job->asks_for_options =
      options || *job->arguments || (!run_group && first_text(ANY_OF("KYMO_CONFIG")));
  bool launched = read_ranks(job);
  name_job(job, launched);

  uint64_t options_hash = hash_options(options);
  if (*job->arguments && !run_group) options_hash = hash_text(options_hash, job->arguments);
  job->has_options = options_hash != 0;
  if (run_group) {
    format_into(job->group, sizeof job->group, "%s", run_group);
    return;
  }
  uint64_t group = hash_text(options_hash, job->name);
  /* Programs started in a step of one task, such as a shell, are jobs of their own. */
  if (!launched || job->ranks == 1) group ^= (uint64_t)clock_now_ns() + ((uint64_t)getpid() << 40);
  format_into(job->group, sizeof job->group, "%016" PRIx64, group);
}

void job_export(const struct job *job) {
  setenv("KYMO_RUN_GROUP", job->group, 1);
  setenv("KYMO_RUN_JOB", job->name, 1);
}
