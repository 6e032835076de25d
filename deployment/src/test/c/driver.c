/* Loads the tool in KOKKOS_TOOLS_LIBS as Kokkos does, and makes the calls that a script lists.
 *
 * A line is a command and its words, in which %XX is a byte and "%00" alone the empty text.
 * "repeat N", "thread" and "fork" run the lines up to their "done". The exit status is 70 if a
 * callback changes errno or a script is wrong. */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "tool_loader.h"

enum { WORDS = 8, NAME_BYTES = 3 << 20, SLOTS = 4096, CUDA = 2 << 24 };

struct line {
  char *word[WORDS];
  struct line *done; /* of a block */
};

static struct tool tool;
static bool wants_global_fences;
static _Atomic long emitted, fences, device_busy_until_ns, child_signals, user_signals;
static uint64_t ids[SLOTS];
static uint32_t sections[SLOTS];
static pthread_t threads[SLOTS];
static int thread_count;

static _Noreturn void fail(const char *what) {
  fprintf(stderr, "driver: %s\n", what);
  _exit(70);
}

#define CALL(callback, ...)                                                                        \
  do {                                                                                             \
    errno = ENOTTY;                                                                                \
    emitted++;                                                                                     \
    tool.callback(__VA_ARGS__);                                                                    \
    if (errno != ENOTTY) fail(#callback " changed errno");                                         \
  } while (0)

static long now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

/* Queues work on the simulated device, and tells the stand-in for CUPTI if that is loaded. */
static void submit(const char *function, const char *symbol, long us) {
  static void (*_Atomic simulate)(const char *, const char *, long, long);
  static atomic_bool looked;
  if (!looked) {
    simulate = dlsym(RTLD_DEFAULT, "simulate_call");
    looked = true;
  }
  long busy_ns = device_busy_until_ns, start_ns;
  do {
    start_ns = now_ns() > busy_ns ? now_ns() : busy_ns;
  } while (!atomic_compare_exchange_weak(&device_busy_until_ns, &busy_ns, start_ns + us * 1000));
  if (simulate) simulate(function, symbol, start_ns, start_ns + us * 1000);
}

/* Kokkos's fence for tools: it announces itself, and waits for the simulated device. */
static void fence_for_tool(uint32_t device) {
  uint64_t id = 0;
  fences++;
  tool.begin_fence("Tool Requested Fence", device, &id);
  while (now_ns() < device_busy_until_ns) continue;
  tool.end_fence(id);
}

/* Every name of a thread is passed at the same address. "#" stands for the repetition's number. */
static const char *name(const char *word, long repetition) {
  static _Thread_local char *buffer;
  if (strcmp(word, "NULL") == 0) return NULL;
  if (!buffer && !(buffer = malloc(NAME_BYTES))) fail("no memory");
  size_t length = strlen(word);
  if (length > 0 && word[length - 1] == '#') {
    snprintf(buffer, NAME_BYTES, "%.*s%ld", (int)length - 1, word, repetition);
  } else {
    memcpy(buffer, word, length + 1);
  }
  return buffer;
}

/* Unterminated if it fills the struct, as Kokkos leaves it. */
static struct kokkos_space space(const char *word) {
  struct kokkos_space space;
  memset(&space, '!', sizeof space);
  memcpy(space.name, word, strlen(word) < 63 ? strlen(word) + 1 : 63);
  return space;
}

static uint64_t number(const char *word) { return word ? strtoull(word, NULL, 0) : 0; }

static void run(struct line *from, struct line *to, long repetition);

static void *run_block(void *line) {
  run((struct line *)line + 1, ((struct line *)line)->done, 0);
  return NULL;
}

static void count_signal(int signal) { (signal == SIGCHLD ? &child_signals : &user_signals)[0]++; }

#define IS(command) (strcmp(w[0], command) == 0)

static bool call_timing(char **w, long i) {
  uint64_t id = 0;
  if (IS("kernel")) {
    CALL(begin_parallel_for, name(w[1], i), (uint32_t)number(w[2]), &id);
    CALL(end_parallel_for, id);
  } else if (IS("gpu") ||
             IS("queue")) { /* launches so many milliseconds, or microseconds, of work */
    CALL(begin_parallel_for, name(w[1], i), w[3] ? (uint32_t)number(w[3]) : CUDA | 3 << 17 | 5,
         &id);
    submit("cuLaunchKernel", "_Z7functor", (long)number(w[2]) * (IS("gpu") ? 1000 : 1));
    CALL(end_parallel_for, id);
  } else if (IS("launch")) {
    CALL(begin_parallel_for, name(w[1], i), CUDA, &ids[number(w[2])]);
  } else if (IS("for")) {
    CALL(begin_parallel_for, name(w[1], i), 1, &ids[number(w[2])]);
  } else if (IS("reduce")) {
    CALL(begin_parallel_reduce, name(w[1], i), 1, &ids[number(w[2])]);
  } else if (IS("scan")) {
    CALL(begin_parallel_scan, name(w[1], i), 1, &ids[number(w[2])]);
  } else if (IS("fence")) {
    CALL(begin_fence, name(w[1], i), 0xffffff, &ids[number(w[2])]);
  } else if (IS("end")) {
    CALL(end_parallel_for, ids[number(w[1])]);
  } else if (IS("end-reduce")) {
    CALL(end_parallel_reduce, ids[number(w[1])]);
  } else if (IS("end-scan")) {
    CALL(end_parallel_scan, ids[number(w[1])]);
  } else if (IS("end-fence")) {
    CALL(end_fence, ids[number(w[1])]);
  } else if (IS("end-id")) {
    CALL(end_parallel_for, number(w[1]));
  } else if (IS("push")) {
    CALL(push_profile_region, name(w[1], i));
  } else if (IS("pop")) {
    CALL(pop_profile_region, );
  } else if (IS("create")) {
    CALL(create_profile_section, name(w[1], i), &sections[number(w[2])]);
  } else if (IS("start")) {
    CALL(start_profile_section, sections[number(w[1])]);
  } else if (IS("stop")) {
    CALL(stop_profile_section, sections[number(w[1])]);
  } else if (IS("destroy")) {
    CALL(destroy_profile_section, sections[number(w[1])]);
  } else {
    return false;
  }
  return true;
}

static bool call_other(char **w, long i) {
  if (IS("init")) {
    wants_global_fences = start_tool(&tool, w[1] ? NULL : fence_for_tool);
  } else if (IS("finalize")) {
    tool.finalize_library();
  } else if (IS("tune")) {
    struct kokkos_value value = {1, {7}, NULL};
    if (tool.request_values) tool.request_values(1, 0, NULL, 1, &value);
    printf("tuners %d answer %d\n", tool.request_values != NULL, (int)value.value.integer);
  } else if (IS("help")) {
    tool.print_help(w[1]);
  } else if (IS("args")) {
    CALL(parse_args, 2, w + 1);
  } else if (IS("meta")) {
    CALL(declare_metadata, w[1], w[2]);
  } else if (IS("mark")) {
    CALL(profile_event, name(w[1], i));
  } else if (IS("alloc")) {
    CALL(allocate_data, space(w[1]), name(w[2], i), (void *)number(w[3]), number(w[4]));
  } else if (IS("free")) {
    CALL(deallocate_data, space(w[1]), name(w[2], i), (void *)number(w[3]), number(w[4]));
  } else if (IS("copy")) {
    CALL(begin_deep_copy, space(w[3]), w[4], NULL, space(w[1]), w[2], NULL, number(w[5]));
  } else if (IS("end-copy")) {
    CALL(end_deep_copy, );
  } else if (IS("sync")) {
    CALL(dual_view_sync, w[1], (void *)number(w[2]), number(w[3]));
  } else if (IS("modify")) {
    CALL(dual_view_modify, w[1], (void *)number(w[2]), number(w[3]));
  } else {
    return false;
  }
  return true;
}

static bool act(char **w) {
  if (IS("sleep")) {
    usleep((useconds_t)number(w[1]) * 1000);
  } else if (IS("submit")) { /* a driver function, its kernel's name, and microseconds */
    submit(w[1], w[2], (long)number(w[3]));
  } else if (IS("drain")) {
    while (now_ns() < device_busy_until_ns) continue;
  } else if (IS("touch")) {
    fclose(fopen(w[1], "w"));
  } else if (IS("await")) {
    while (access(w[1], F_OK) != 0) usleep(2000);
  } else if (IS("raise")) {
    raise((int)number(w[1]));
  } else if (IS("exit")) {
    exit((int)number(w[1]));
  } else if (IS("join")) {
    while (thread_count > 0) pthread_join(threads[--thread_count], NULL);
  } else if (IS("wait")) {
    printf("waited %s\n", wait(NULL) > 0 ? "child" : "none");
  } else if (IS("raw-fork")) { /* runs no fork handlers */
    if (syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) == 0) exit(0);
    int status;
    if (wait(&status) < 0 || status != 0) fail("the child crashed");
  } else if (IS("close-all")) {
    for (int fd = 3; fd < 1024; fd++) close(fd);
  } else if (IS("exec")) {
    execvp(w[1], w + 1);
  } else if (IS("tell")) {
    printf("emitted %ld fences %ld global %d sigchld %ld signals %ld\n", emitted, fences,
           wants_global_fences, child_signals, user_signals);
  } else {
    return false;
  }
  return fflush(stdout) == 0;
}

static void run(struct line *from, struct line *to, long repetition) {
  for (struct line *line = from; line < to; line = (line->done ? line->done : line) + 1) {
    char **w = line->word;
    if (IS("repeat")) {
      for (long i = 0, count = (long)number(w[1]); i < count; i++) run(line + 1, line->done, i);
    } else if (IS("thread")) {
      pthread_create(&threads[thread_count++], NULL, run_block, line);
    } else if (IS("fork")) {
      if (fork() == 0) run_block(line), exit(0);
    } else if (!call_timing(w, repetition) && !call_other(w, repetition) && !act(w)) {
      fail(w[0]);
    }
  }
}

static char *unescape(char *word) {
  char *to = word;
  for (const char *from = word; *from; from++) {
    bool escaped = *from == '%';
    *to++ = escaped ? (char)strtol((char[]){from[1], from[2], 0}, NULL, 16) : *from;
    if (escaped) from += 2;
  }
  *to = '\0';
  return word;
}

int main(int count, char **arguments) {
  static struct line lines[SLOTS], *open_blocks[64];
  struct line *end = lines;
  FILE *script = count == 2 ? fopen(arguments[1], "r") : NULL;
  if (!script) fail("usage: driver SCRIPT");
  int depth = 0;
  size_t size = 0;
  for (char *text = NULL; getline(&text, &size, script) > 0; text = NULL, size = 0) {
    char **w = end->word;
    for (int i = 0; i < WORDS - 1 && (w[i] = strtok(i ? NULL : text, " \n")); i++) unescape(w[i]);
    if (!w[0]) continue;
    if (IS("repeat") || IS("thread") || IS("fork")) open_blocks[depth++] = end;
    if (IS("done")) open_blocks[--depth]->done = end;
    end++;
  }
  fclose(script);
  signal(SIGCHLD, count_signal);
  signal(SIGRTMIN, count_signal); /* queued, so two never count as one */
  tool = load_tool();
  run(lines, end, 0);
  return 0;
}
