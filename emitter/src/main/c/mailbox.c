#include "mailbox.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "clock.h"
#include "detach.h"
#include "system.h"

enum { ALIVE_BYTE, DOOR_BYTE, STANDING_BYTE };
#define DOOR_PATIENCE_NS (5000 * NS_PER_MS)

struct path {
  char text[PATH_BYTES + 32];
};

static struct path inside(const char *directory, const char *name) {
  struct path path;
  format_into(path.text, sizeof path.text, "%s/%s", directory, name);
  return path;
}

/* The explicit mode overrides the application's umask. */
static bool make_directory(const char *path) {
  return mkdir(path, 0700) == 0 ? chmod(path, 0700) == 0 || errno == ENOENT : errno == EEXIST;
}

bool mailbox_make_root(char root[PATH_BYTES]) {
  const char *shm = getenv("KYMO_SHM");
  if (!shm || !*shm) shm = "/dev/shm";
  struct stat status;
  if (*shm != '/' || !format_into(root, PATH_BYTES - 128, "%s/kymo-%u", shm, geteuid())) {
    say("not profiling: KYMO_SHM must be an absolute path of under 800 bytes");
  } else if (!make_directory(root) || lstat(root, &status) != 0) {
    say("not profiling: cannot make %s: %s. KYMO_SHM names another place.", root, strerror(errno));
  } else if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() || status.st_mode & 077) {
    say("not profiling: %s is not a private directory of this user", root);
  } else {
    return true;
  }
  return false;
}

bool mailbox_has_collector(const struct mailbox *mailbox) {
  return byte_is_locked(inside(mailbox->directory, "lock").text, ALIVE_BYTE);
}

void mailbox_choose(struct mailbox *mailbox, const char *root, const struct job *job) {
  uint64_t host = hash_bytes(0, job->host, strlen(job->host));
  format_into(mailbox->directory, PATH_BYTES, "%s/%016" PRIx64, root,
              hash_bytes(host, job->group, strlen(job->group)));
  if (job->has_options || mailbox_has_collector(mailbox)) return;
  struct mailbox standing = *mailbox;
  format_into(standing.directory, PATH_BYTES, "%s/standing", root);
  if (byte_is_locked(inside(standing.directory, "lock").text, STANDING_BYTE)) *mailbox = standing;
}

/* Returns a descriptor that holds the door's lock, or -1. A collector that leaves removes the
 * lock file and the directory, so both are made again until the lock is on a file that exists. */
static int hold_door(const struct mailbox *mailbox) {
  for (int64_t end = clock_now_ns() + DOOR_PATIENCE_NS; clock_now_ns() < end;) {
    if (!make_directory(mailbox->directory)) return -1;
    int fd = open(inside(mailbox->directory, "lock").text, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0 && errno != ENOENT) return -1;
    struct stat status;
    if (fd >= 0 && fchmod(fd, 0600) == 0 && lock_byte(fd, DOOR_BYTE) && fstat(fd, &status) == 0 &&
        status.st_nlink > 0) {
      return fd;
    }
    if (fd >= 0) close(fd);
    clock_sleep_ns(NS_PER_MS);
  }
  errno = ETIMEDOUT;
  return -1;
}

/* The collector inherits the lock, so it counts as running before its JVM is up. */
static void ensure_collector(const struct mailbox *mailbox) {
  int alive = open(inside(mailbox->directory, "lock").text, O_RDWR | O_CLOEXEC);
  if (alive < 0) return;
  if (lock_byte(alive, ALIVE_BYTE)) {
    size_t count = 0;
    while (mailbox->options && mailbox->options[count]) count++;
    struct path program = inside(mailbox->library_directory, "../bin/kymo");
    char *argv[count + 4];
    argv[0] = program.text;
    argv[1] = "serve";
    argv[2] = (char *)mailbox->directory;
    for (size_t i = 0; i < count; i++) argv[3 + i] = mailbox->options[i];
    argv[3 + count] = NULL;
    start_detached(argv, inside(mailbox->directory, "log").text, alive);
  }
  close(alive);
}

bool mailbox_enter(const struct mailbox *mailbox, const char *from, const char *to) {
  int door = hold_door(mailbox);
  if (door < 0) return false;
  bool entered = rename(from, to) == 0;
  if (entered) ensure_collector(mailbox);
  close(door);
  return entered;
}

void mailbox_abandon(const struct mailbox *mailbox) {
  int door = hold_door(mailbox);
  if (door < 0) return;
  print_file(inside(mailbox->directory, "log").text, 0);
  if (!mailbox_has_collector(mailbox)) {
    unlink(inside(mailbox->directory, "knock").text);
    unlink(inside(mailbox->directory, "log").text);
    unlink(inside(mailbox->directory, "lock").text);
    rmdir(mailbox->directory);
  }
  close(door);
}
