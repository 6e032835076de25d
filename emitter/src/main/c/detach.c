#include "detach.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "system.h"

enum { KEPT_FD = 3, STACK_BYTES = 128 << 10 };

struct request {
  char *const *argv;
  char **environment;
  const char *log_path;
  int kept_fd;
};

/* What the application has the loader add, such as an MPI wrapper, is not meant for the program. */
static char **own_environment(void) {
  size_t count = 0, kept = 0;
  while (environ && environ[count]) count++;
  char **variables = calloc(count + 1, sizeof *variables);
  for (size_t i = 0; variables && i < count; i++) {
    if (strncmp(environ[i], "LD_PRELOAD=", 11) != 0 && strncmp(environ[i], "LD_AUDIT=", 9) != 0) {
      variables[kept++] = environ[i];
    }
  }
  return variables;
}

static void close_from(int first) {
#ifdef SYS_close_range
  if (syscall(SYS_close_range, first, ~0u, 0) == 0) return;
#endif
  struct rlimit limit;
  getrlimit(RLIMIT_NOFILE, &limit);
  for (rlim_t fd = (rlim_t)first; fd < limit.rlim_cur; fd++) close((int)fd);
}

/* Runs in the caller's memory while the calling thread is suspended, but with descriptors,
 * session and affinity of its own. Its exit orphans the program. */
static int go_between(void *argument) {
  const struct request *request = argument;
  dup2(request->kept_fd, KEPT_FD);
  fcntl(KEPT_FD, F_SETFD, 0);
  close_from(KEPT_FD + 1);
  for (int fd = 0; fd < KEPT_FD; fd++) close(fd);
  if (open("/dev/null", O_RDONLY) != STDIN_FILENO) return 1;
  if (open(request->log_path, O_WRONLY | O_CREAT | O_TRUNC, 0600) != STDOUT_FILENO) return 1;
  dup2(STDOUT_FILENO, STDERR_FILENO);
  setsid();
  cpu_set_t everywhere;
  memset(&everywhere, 0xff, sizeof everywhere);
  sched_setaffinity(0, sizeof everywhere, &everywhere);

  sigset_t none, all;
  sigemptyset(&none);
  sigfillset(&all);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  pid_t pid;
  int error =
      posix_spawn(&pid, request->argv[0], NULL, &attributes, request->argv, request->environment);
  if (error)
    say("cannot run %s: %s. KYMO_HOME names the installation.", request->argv[0], strerror(error));
  return error;
}

void start_detached(char *const argv[], const char *log_path, int kept_fd) {
  char *stack = malloc(STACK_BYTES);
  if (!stack) return;
  struct request request = {argv, own_environment(), log_path, kept_fd};
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pid_t pid = clone(go_between, stack + STACK_BYTES, CLONE_VM | CLONE_VFORK, &request);
  if (pid > 0) waitpid(pid, NULL, __WCLONE);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  free(request.environment);
  free(stack);
}
