#include "tracing.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "fencing.h"
#include "gpus.h"
#include "home.h"
#include "system.h"
#include "tracer.h"

#define FLUSH_PERIOD_NS (100 * NS_PER_MS)
/* exit may be called from a signal handler, while this very thread holds the runtime's locks. */
#define STOP_PATIENCE_NS (2000 * NS_PER_MS)

static const char *const libraries[] = {[BACKEND_CUDA] = "libkymo_cupti.so"};
static const char other_backend[] = "Kymo reads device times on CUDA only";

enum state { UNTRIED, STARTING, ON, STOPPING, OFF };

static _Atomic uint32_t state;
static const struct tracer *tracer;
static uint32_t traced_backend;
static int device_count;
static pid_t traced_pid;
static _Atomic uint64_t dropped_work;

static uint32_t device_id(uint32_t ordinal) { return traced_backend << 24 | (ordinal & 127) << 17; }

/* The collector does not know the stack of a thread that has never called back, or is in a gap. */
static void write_submission(uint32_t call, enum submission what, int64_t time_ns) {
  struct writer *writer = this_writer;
  bool placed = writer && !writer->news, in_gap = writer && writer->news & CLOCK_AFTER_GAP;
  uint64_t flags = (what == SUBMITS_ONE_KERNEL ? SUBMIT_KERNEL : 0) | (placed ? SUBMIT_PLACED : 0);
  uint64_t numbers[] = {flags << 32 | call, (uint64_t)time_ns};
  struct payload payload = {numbers, LENGTH_OF(numbers), NULL, 0};
  bool written =
      !in_gap && ring_write(RECORD_SUBMIT, placed ? writer->thread_bits : 0, &payload, ORDINARY);
  if (writer && !written) writer->lost_submission = true;
}

/* A kernel's symbol may have thousands of bytes, and mostly comes at the same address. */
static struct name *name_of(const char *text) {
  static _Atomic(struct name *) guesses[1024];
  _Atomic(struct name *) *guess = &guesses[(uintptr_t)text / 16 % LENGTH_OF(guesses)];
  struct name *name = *guess;
  if (!name || strcmp(name->text, text) != 0) {
    *guess = name = names_intern(text, name_key(KIND_NATIVE, TIMING_DEVICE, 0));
  }
  return name;
}

static void write_work(const struct device_work *work, size_t count) {
  uint64_t numbers[4 * count], *at = numbers;
  for (; count > 0; work++, count--) {
    struct name *name = name_of(work->name);
    *at++ =
        (uint64_t)(name && names_send(name, ORDINARY) ? name->number : NO_NAME) << 32 | work->call;
    *at++ = (uint64_t)work->stream << 32 | device_id(work->ordinal);
    *at++ = (uint64_t)work->start_ns;
    *at++ = (uint64_t)work->end_ns;
  }
  struct payload payload = {numbers, LENGTH_OF(numbers), NULL, 0};
  if (!ring_write(RECORD_DEVICE_WORK, 0, &payload, ORDINARY))
    dropped_work += LENGTH_OF(numbers) / 4;
}

static void write_progress(struct tracer_progress progress, bool last) {
  uint64_t numbers[] = {(uint64_t)progress.settled_ns, progress.dropped + dropped_work, last};
  ring_write(RECORD_SETTLED, 0, &(struct payload){numbers, LENGTH_OF(numbers), NULL, 0}, LASTING);
}

static void announce_devices(void) {
  for (int ordinal = 0; ordinal < device_count; ordinal++)
    gpus_announce(device_id((uint32_t)ordinal));
}

static void tell_failure(const char *reason) {
  char text[1024];
  format_into(text, sizeof text,
              "GPU times are estimated from a sample of fenced launches, since %s.", reason);
  names_notify(text);
}

static void await_change(enum state from, int64_t limit_ns) {
  struct timespec limit = {.tv_nsec = limit_ns};
  syscall(SYS_futex, &state, FUTEX_WAIT_PRIVATE, from, &limit, NULL, 0);
}

static bool change(enum state from, enum state to) {
  uint32_t expected = from;
  if (!atomic_compare_exchange_strong(&state, &expected, to)) return false;
  syscall(SYS_futex, &state, FUTEX_WAKE_PRIVATE, INT32_MAX, NULL, NULL, 0);
  return true;
}

static void *flush_until_stopped(void *unused) {
  prctl(PR_SET_NAME, "kymo-tracer");
  while (state == STARTING) await_change(STARTING, FLUSH_PERIOD_NS);
  for (await_change(ON, FLUSH_PERIOD_NS); state == ON; await_change(ON, FLUSH_PERIOD_NS)) {
    announce_devices();
    struct tracer_progress progress = tracer->flush(false);
    write_progress(progress, false);
    if (progress.failure && change(ON, STOPPING)) tell_failure(progress.failure);
  }
  write_progress(tracer->flush(true), true);
  change(STOPPING, OFF);
  return unused;
}

/* It blocks every signal, so that the application's handlers stay on the application's threads. */
static bool start_flusher(void) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread;
  bool started = pthread_create(&thread, NULL, flush_until_stopped, NULL) == 0;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return started;
}

/* Returns why not, or NULL. */
static const char *start(uint32_t backend) {
  static const struct tracer_sink sink = {write_submission, write_work};
  if (backend >= LENGTH_OF(libraries) || !libraries[backend]) {
    return other_backend;
  }
  char path[PATH_BYTES];
  format_into(path, sizeof path, "%s/%s", home_library_directory(), libraries[backend]);
  if (access(path, F_OK) != 0) return "this Kymo was built without CUDA's headers";
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (!library) return dlerror();
  tracer = dlsym(library, "kymo_tracer");
  if (!tracer || tracer->version != TRACER_VERSION) {
    return "the program is linked with another version of Kymo";
  }
  traced_backend = backend;
  traced_pid = getpid();
  int64_t now_ns = clock_now_ns();
  const char *failure = tracer->start(&sink, &device_count);
  if (failure) return failure;
  if (!start_flusher()) {
    tracer->flush(true);
    return "no thread could be started to read device times";
  }
  announce_devices();
  write_progress((struct tracer_progress){.settled_ns = now_ns}, false);
  atexit(tracing_stop); /* after the runtime's own handlers, so it runs before them */
  return NULL;
}

bool tracing_start(uint32_t device) {
  if (state < ON) {
    int application_errno = errno;
    if (change(UNTRIED, STARTING)) {
      const char *failure = start(device >> 24);
      if (failure) tell_failure(failure);
      change(STARTING, failure ? OFF : ON);
    }
    while (state == STARTING) await_change(STARTING, FLUSH_PERIOD_NS);
    errno = application_errno;
  }
  if (state != ON || device >> 24 == traced_backend) return state == ON;
  /* SYCL and others can run on CUDA, and their kernels must not be counted twice. */
  if (device >> 24 != BACKEND_HPX) {
    tell_failure(other_backend);
    fencing_finish_process();
  }
  return false;
}

bool tracing_is_on(void) { return state == ON; }

bool tracing_finish_launch(struct writer *writer) {
  bool whole = !writer->lost_submission && state == ON;
  writer->lost_submission = false;
  return whole;
}

void tracing_stop(void) {
  if (getpid() != traced_pid) return;
  int application_errno = errno;
  change(ON, STOPPING);
  int64_t deadline_ns = clock_now_ns() + STOP_PATIENCE_NS;
  while (state == STOPPING && clock_now_ns() < deadline_ns) await_change(STOPPING, FLUSH_PERIOD_NS);
  errno = application_errno;
}

void tracing_after_fork(void) {
  if (state != UNTRIED) state = OFF;
}
