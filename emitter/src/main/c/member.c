#include "member.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

#include "clock.h"
#include "system.h"

#define WRAPPER_BYTES offsetof(struct ring_file, saved_names)
#define FULL_RING_BYTES ((size_t)16 << 20)
#define SMALL_RING_BYTES ((size_t)4 << 20) /* still holds the largest record */

#define HEADROOM_BYTES ((size_t)1 << 20)

/* Lets a collector that was suspended together with the job catch up before it is judged. */
#define GRACE_NS (300 * NS_PER_MS)

/* Every page is reserved now: touching a hole in a full tmpfs would raise SIGBUS later. The
 * headroom is left for MPI, other ranks and the report. */
static struct ring_file *map_new_file(const char *path, size_t bytes, size_t headroom_bytes) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < bytes) {
    errno = EFBIG; /* trying would raise SIGXFSZ */
    return NULL;
  }
  int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (fd < 0) return NULL;
  void *file = MAP_FAILED;
  if (fchmod(fd, 0600) == 0 && lock_byte(fd, 0)) {
    while ((errno = posix_fallocate(fd, 0, (off_t)bytes)) == EINTR) continue;
    struct statvfs disk;
    if (errno == 0 && fstatvfs(fd, &disk) == 0 && disk.f_blocks > 0 &&
        disk.f_bavail * disk.f_frsize < headroom_bytes)
      errno = ENOSPC;
    if (errno == 0) {
      file = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, fd, 0);
    }
  }
  int error = errno;
  close(fd);
  if (file == MAP_FAILED) {
    unlink(path);
    errno = error;
    return NULL;
  }
  madvise(file, bytes, MADV_DONTFORK); /* a child would keep the lock, and so look like us */
  return file;
}

static uint64_t choice(const char *variable, const char *const values[], size_t count) {
  const char *value = getenv(variable);
  for (size_t i = 0; value && i < count; i++) {
    if (strcasecmp(value, values[i]) == 0) return i + 1;
  }
  return 0;
}

static void introduce(struct ring_file *file, size_t bytes, const char *id, const struct job *job) {
  struct timespec wall;
  clock_gettime(CLOCK_REALTIME, &wall);
  int64_t now_ns = clock_now_ns();
  file->magic = RING_MAGIC;
  file->version = RING_VERSION;
  file->capacity_words = bytes > sizeof *file ? (bytes - sizeof *file) / sizeof(uint64_t) : 0;
  file->heartbeat_ns = (uint64_t)now_ns;
  file->overflow = choice("KYMO_OVERFLOW", (const char *[]){"block", "drop"}, 2);
  file->timing = choice("KYMO_TIMING", (const char *[]){"auto", "fence", "launch", "sampled"}, 4);

  char *at = file->identity;
#define DECLARE(...) (format_into(at, 280, __VA_ARGS__), at += strlen(at) + 1)
  DECLARE("id=%s", id);
  DECLARE("host=%s", job->host);
  DECLARE("pid=%d", getpid());
  DECLARE("command=%s", program_invocation_short_name);
  DECLARE("job=%s", job->name);
  DECLARE("group=%s", job->group);
  DECLARE("rank=%ld", job->rank);
  DECLARE("ranks=%ld", job->ranks);
  DECLARE("ranks_here=%ld", job->ranks_here);
  DECLARE("nodes=%ld", job->nodes);
  DECLARE("under_run=%d", job->under_run);
  DECLARE("start_ns=%" PRId64, now_ns);
  DECLARE("start_unix_ns=%" PRId64, wall.tv_sec * 1000 * NS_PER_MS + wall.tv_nsec);
  DECLARE("asks_for_options=%d", job->asks_for_options);
  DECLARE("shares_arguments=%d", job->shares_arguments);
#undef DECLARE
  char folder[500];
  if (*job->arguments && getcwd(folder, sizeof folder)) at += 1 + sprintf(at, "folder=%s", folder);
  sprintf(at, "arguments=%s", job->arguments);
}

bool member_join(struct member *member, const struct job *job, bool with_ring) {
  char root[PATH_BYTES], id[24], draft[PATH_BYTES];
  if (!mailbox_make_root(root)) return false;
  uint64_t seed = (uint64_t)clock_now_ns() + ((uint64_t)getpid() << 40);
  format_into(id, sizeof id, "%016" PRIx64, hash_bytes(seed, job->host, strlen(job->host)));
  format_into(draft, sizeof draft, "%s/%s.draft", root, id);

  size_t bytes = with_ring ? FULL_RING_BYTES : WRAPPER_BYTES;
  struct ring_file *file = map_new_file(draft, bytes, with_ring ? FULL_RING_BYTES : HEADROOM_BYTES);
  if (!file && with_ring &&
      (file = map_new_file(draft, bytes = SMALL_RING_BYTES, HEADROOM_BYTES))) {
    say("little room in shared memory (%s): using a ring of 4 MiB, not 16", root);
  }
  if (!file) {
    say("not profiling: no room in shared memory (%s): %s. KYMO_SHM names another place.", root,
        strerror(errno));
    return false;
  }
  introduce(file, bytes - (member->is_tuned ? PROBLEM_LIMIT * sizeof(struct answer) : 0), id, job);
  mailbox_choose(&member->mailbox, root, job);
  format_into(member->path, PATH_BYTES, "%s/%s.ring", member->mailbox.directory, id);
  if (!mailbox_enter(&member->mailbox, draft, member->path)) {
    say("not profiling: cannot enter %s: %s", member->mailbox.directory, strerror(errno));
    munmap(file, bytes);
    unlink(draft);
    return false;
  }
  member->file = file;
  return true;
}

void member_wake(const struct member *member) { utimensat(AT_FDCWD, member->path, NULL, 0); }

static bool is_silent(const struct ring_file *file) {
  return clock_now_ns() - (int64_t)file->heartbeat_ns > SILENCE_LIMIT_NS;
}

enum collector_health member_check_collector(const struct member *member, int64_t waited_ns) {
  if (!mailbox_has_collector(&member->mailbox)) return COLLECTOR_DEAD;
  return waited_ns > GRACE_NS && is_silent(member->file) ? COLLECTOR_SILENT : COLLECTOR_WORKING;
}

/* Names a file that the collector leaves for this member. */
static void member_letter(const struct member *member, const char *kind, char path[PATH_BYTES]) {
  format_into(path, PATH_BYTES, "%s.%s", member->path, kind);
}

/* Prints what the collector has added to the report since the last call. */
static void print_report(struct member *member) {
  char path[PATH_BYTES];
  member_letter(member, "report", path);
  if (!member->quiet) member->printed_bytes = print_file(path, member->printed_bytes);
}

enum collector_health member_await(struct member *member, const shared_word *flag,
                                   int64_t limit_ns) {
  for (int64_t start_ns = clock_now_ns();; clock_sleep_ns(2 * NS_PER_MS)) {
    print_report(member);
    int64_t waited_ns = clock_now_ns() - start_ns;
    enum collector_health health = member_check_collector(member, waited_ns);
    if (*flag) return COLLECTOR_WORKING; /* read last: the collector may have set it and left */
    if (health != COLLECTOR_WORKING) return health;
    if (waited_ns > limit_ns) return COLLECTOR_SILENT;
  }
}

char *member_read_environment(const struct member *member) {
  static char assignments[1 << 17];
  char path[PATH_BYTES];
  member_letter(member, "environment", path);
  assignments[read_file(path, assignments, sizeof assignments - 1) + 1] = '\0';
  unlink(path);
  return assignments;
}

void member_withdraw(struct member *member) {
  unlink(member->path);
  mailbox_abandon(&member->mailbox);
}

/* The callbacks that were written after the collector had stopped reading. */
static uint64_t count_unread(const struct ring_file *file) {
  uint64_t count = 0;
  for (uint64_t at = file->read_position, end = file->write_position; at < end;) {
    if ((uint32_t)at >= file->capacity_words) {
      at = ((at >> 32) + 1) << 32;
      continue;
    }
    uint64_t header = file->words[(uint32_t)at], type = header >> TYPE_SHIFT & 31;
    count += type != RECORD_PADDING && type != RECORD_NAME && type != RECORD_CLOCK;
    at += 1 + (type >= RECORD_PADDING ? (header >> ARGUMENT_SHIFT) % ARGUMENT_LIMIT : 0);
  }
  return count;
}

void member_leave(struct member *member, enum member_state state, int64_t limit_ns) {
  struct ring_file *file = member->file;
  int64_t end_ns = clock_now_ns();
  file->end_ns = (uint64_t)end_ns;
  file->state = state;
  member_wake(member);

  enum collector_health health = member_await(member, &file->dismissed, limit_ns);
  if (health == COLLECTOR_DEAD && member->printed_bytes == 0) {
    /* A successor reports what the ring still holds, and counts the rest. */
    file->heartbeat_ns = (uint64_t)clock_now_ns();
    if (mailbox_enter(&member->mailbox, member->path, member->path)) {
      health = member_await(member, &file->dismissed, limit_ns - (clock_now_ns() - end_ns));
    }
  }
  file->gone = true;

  print_report(member);
  char report[PATH_BYTES];
  member_letter(member, "report", report);
  if (unlink(report) == 0) rmdir(member->mailbox.directory);
  if (health != COLLECTOR_WORKING && member->printed_bytes > 0) {
    say("the collector was lost after its report. `kymo flush` sends what it had left for Kafka.");
    if (health == COLLECTOR_DEAD) member_withdraw(member);
  } else if (health == COLLECTOR_DEAD && access(member->path, F_OK) != 0) {
    say("no report here: %s was removed. Look under ~/.local/state/kymo.", member->path);
  } else if (health == COLLECTOR_DEAD) {
    say("no report: the collector does not start");
    member_withdraw(member);
  } else if (health == COLLECTOR_SILENT) {
    say("no report yet: the collector does not answer. If it recovers, it saves the report under "
        "~/.local/state/kymo.");
  }
  uint64_t dropped = file->dropped + (file->reader == READER_CLOSED ? count_unread(file) : 0);
  if (dropped &&
      (is_silent(file) || health != COLLECTOR_WORKING || file->reader != READER_ATTACHED)) {
    say("%" PRIu64 " callbacks of process %d were dropped", dropped, getpid());
  }
}
