#include "lifecycle.h"

#include <errno.h>

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "arguments.h"
#include "fanout.h"
#include "home.h"
#include "problems.h"
#include "system.h"
#include "tracing.h"

/* With the polling around it, this stays under the promised 10 s. */
#define REPORT_PATIENCE_NS (9500 * NS_PER_MS)

enum phase { DETACHED, ATTACHING, ATTACHED, ENDED };

static _Atomic enum phase phase;
static pid_t attached_pid; /* tells a child that was made without running the fork handlers */

/* The parent's ring is not mapped in the child, which gets its own if it makes a callback. */
static void after_fork(void) {
  ring.open = false;
  ring.limit = 0;
  writers_after_fork();
  tracing_after_fork();
  if (phase != ENDED) phase = DETACHED;
}

static const char *asked_tools;

const char *lifecycle_asked_tools(void) { return asked_tools; }

/* Only the collector can read arguments and config files. Waiting for it shows a mistake now, not
 * at the job's end, and tells which other tools to load. */
static void learn_options(const struct job *job) {
  member_await(&ring.member, &ring.member.file->reader, REPORT_PATIENCE_NS);
  for (char *at = member_read_environment(&ring.member); *at; at += strlen(at) + 1) {
    const char *value = at + strcspn(at, "=") + 1;
    if (strncmp(at, "KYMO_TOOL=", 10) == 0) asked_tools = value;
    if (strncmp(at, "KYMO_RUN_TUNE=", 14) == 0 && !ring.member.is_tuned && job->rank <= 0) {
      say("not tuning: Kokkos looks for a tuner before it reads arguments. Use kymo run --tune, or "
          "set KYMO_TUNE=time, and name no other tuner.");
    }
    if (strncmp(at, "KYMO_RUN_REST=", 14) == 0) arguments_leave(value);
    if (strncmp(at, "KYMO_RUN_MISTAKE", 16) == 0 && job->rank <= 0) say("%s", value);
  }
}

static bool attach(void) {
  static struct job job; /* a forked child stays in its parent's job */
  static bool attached_before;
  attached_pid = getpid();
  if (attached_before) {
    names_forget_sent();
    problems_forget_sent();
    return member_join(&ring.member, &job, true);
  }
  pthread_atfork(NULL, NULL, after_fork);
  clock_choose_source();
  struct anchor before = clock_anchor();
  arguments_apply(&job);
  job_identify(&job, NULL);
  ring.member.mailbox.library_directory = home_library_directory();
  ring.member.is_tuned = fanout_kymo_tunes();
  bool joined = member_join(&ring.member, &job, true);
  if (joined && job.asks_for_options) learn_options(&job);
  writers_start(before);
  attached_before = true;
  return joined;
}

struct writer *lifecycle_admit_thread(void) {
  if (phase == ENDED) return NULL;
  int application_errno = errno;
  enum phase expected = DETACHED;
  if (atomic_compare_exchange_strong(&phase, &expected, ATTACHING)) {
    ring.open = attach();
    phase = ring.open ? ATTACHED : ENDED;
  }
  while (phase == ATTACHING) clock_sleep_ns(NS_PER_MS);
  struct writer *writer = NULL;
  if (phase == ATTACHED && !(writer = writer_for_new_thread())) ring.member.file->dropped++;
  errno = application_errno;
  return writer;
}

void lifecycle_attach_once(void) {
  if (!attached_pid) current_writer();
}

void lifecycle_forgo(void) {
  enum phase expected = DETACHED;
  atomic_compare_exchange_strong(&phase, &expected, ENDED);
}

/* The ring stays mapped, since other threads may be in the middle of a callback. */
void lifecycle_end(enum member_state state) {
  enum phase expected = ATTACHED;
  if (getpid() != attached_pid || !atomic_compare_exchange_strong(&phase, &expected, ENDED)) return;
  int application_errno = errno;
  ring.open = false;
  ring.limit = 0;
  member_leave(&ring.member, state, REPORT_PATIENCE_NS);
  errno = application_errno;
}

__attribute__((destructor)) static void at_exit_without_finalize(void) {
  lifecycle_end(MEMBER_EXITED);
}
