#include "supervise.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clock.h"
#include "system.h"

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, EXIT_SIGNAL = 128 };
enum { WITNESS_PATIENCE_MS = 100, WITNESS_MEMORY_MS = 1000, LAST_SECONDS = 3 };

static volatile sig_atomic_t exit_status;
static bool interrupted_by_key;
static void (*hurry)(void);

_Noreturn void become(char **command) {
  execvp(command[0], command);
  int error = errno;
  say("cannot run %s: %s", command[0], strerror(error));
  _exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

/* The child dies with the wrapper, since SIGKILL cannot be relayed. */
static pid_t fork_dependent(void) {
  pid_t wrapper = getpid(), child = fork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != wrapper) _exit(EXIT_SIGNAL + SIGKILL);
  }
  return child;
}

/* A terminal, mpirun or Slurm signals every process, so relaying would deliver the signal twice.
 * The witness is a process that nobody signals by itself: what it gets, the command got too. It
 * writes each signal's number to the returned pipe. */
static int start_witness(const sigset_t *relayed, pid_t *witness) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0) return -1;
  if ((*witness = fork_dependent()) == 0) {
    prctl(PR_SET_NAME, "signal-witness"); /* so that a pkill of the wrapper misses it */
    memset(program_invocation_name, ' ', strlen(program_invocation_name));
    for (;;) {
      unsigned char number = (unsigned char)sigwaitinfo(relayed, NULL);
      if (write(ends[1], &number, 1) < 0 && errno != EAGAIN) _exit(0);
    }
  }
  close(ends[1]);
  return ends[0];
}

static bool was_witnessed(int witness_fd, int number) {
  static int64_t seen_ns[256];
  int64_t start_ns = clock_now_ns();
  while (!seen_ns[number] || start_ns - seen_ns[number] > WITNESS_MEMORY_MS * NS_PER_MS) {
    unsigned char seen;
    struct pollfd readable = {witness_fd, POLLIN, 0};
    if (poll(&readable, 1, WITNESS_PATIENCE_MS) <= 0 || read(witness_fd, &seen, 1) != 1)
      return false;
    seen_ns[seen] = clock_now_ns();
  }
  seen_ns[number] = 0;
  return true;
}

static void on_late_signal(int number) {
  static volatile sig_atomic_t counting;
  if (number == SIGALRM) _exit(exit_status);
  if (!counting) alarm(LAST_SECONDS);
  counting = true;
  hurry();
}

static void allow_last_seconds(void) {
  static const int numbers[] = {SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
  sigset_t handled;
  sigemptyset(&handled);
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
    signal(numbers[i], on_late_signal);
    sigaddset(&handled, numbers[i]);
  }
  sigprocmask(SIG_UNBLOCK, &handled, NULL);
}

void supervise(char **command, void (*on_hurry)(void)) {
  hurry = on_hurry;
  sigset_t relayed, mask_before;
  sigfillset(&relayed);
  sigdelset(&relayed, SIGTSTP); /* job control stops the wrapper too */
  sigdelset(&relayed, SIGTTIN);
  sigdelset(&relayed, SIGTTOU);
  sigprocmask(SIG_BLOCK, &relayed, &mask_before);
  sighandler_t on_child = signal(SIGCHLD, SIG_DFL);

  pid_t child = fork_dependent();
  if (child <= 0) { /* if there can be no child, the command still runs, in this process */
    signal(SIGCHLD, on_child);
    sigprocmask(SIG_SETMASK, &mask_before, NULL);
    become(command);
  }
  /* Whoever is at the other end must see when the command closes these. */
  close(STDIN_FILENO);
  close(STDOUT_FILENO);
  pid_t witness = -1;
  int status, witness_fd = start_witness(&relayed, &witness);
  for (;;) {
    siginfo_t received;
    int number = sigwaitinfo(&relayed, &received);
    if (number == SIGINT) interrupted_by_key = received.si_code == SI_KERNEL;
    if (number == SIGCHLD && waitpid(child, &status, WNOHANG) == child) break;
    if (number <= 0 || number == SIGCHLD) continue;
    if (number == SIGHUP || number == SIGINT || number == SIGTERM) hurry();
    if (!was_witnessed(witness_fd, number) || getpgid(child) != getpgrp()) kill(child, number);
  }
  if (witness > 0 && kill(witness, SIGKILL) == 0) waitpid(witness, NULL, 0);
  exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_SIGNAL + WTERMSIG(status);
  /* The command's shell would have said this, but it sees only an exit status. */
  if (WIFSIGNALED(status) && WTERMSIG(status) != SIGINT && WTERMSIG(status) != SIGPIPE) {
    say("%s ended by signal %d (%s)", command[0], WTERMSIG(status), strsignal(WTERMSIG(status)));
  }
  allow_last_seconds();
}

/* A shell abandons its loop or script at Ctrl-C only if the command died of it. */
_Noreturn void exit_as_command(void) {
  if (interrupted_by_key && exit_status == EXIT_SIGNAL + SIGINT) {
    signal(SIGINT, SIG_DFL);
    raise(SIGINT);
  }
  _exit(exit_status);
}
