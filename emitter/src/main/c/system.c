#include "system.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void say(const char *format, ...) {
  char line[1024] = "kymo: ";
  size_t length = strlen(line);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(line + length, sizeof line - length, format, arguments);
  va_end(arguments);
  length = strlen(line);
  line[length] = '\n';
  write_stderr(line, length + 1);
}

void write_stderr(const char *bytes, size_t length) {
  sigset_t fatal, before;
  sigemptyset(&fatal);
  sigaddset(&fatal, SIGPIPE);
  sigaddset(&fatal, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &fatal, &before);
  while (length > 0) {
    ssize_t written = write(STDERR_FILENO, bytes, length);
    if (written < 0 && errno == EINTR) continue;
    if (written < 0 && (errno == EPIPE || errno == EFBIG)) {
      sigtimedwait(&fatal, NULL, &(struct timespec){0, 0});
    }
    if (written <= 0) break;
    bytes += written;
    length -= (size_t)written;
  }
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

off_t print_file(const char *path, off_t offset) {
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0) return offset;
  char chunk[4096];
  for (ssize_t count; (count = pread(fd, chunk, sizeof chunk, offset)) > 0; offset += count) {
    write_stderr(chunk, (size_t)count);
  }
  close(fd);
  return offset;
}

size_t read_file(const char *path, char *buffer, size_t size) {
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  ssize_t count = fd < 0 ? 0 : read(fd, buffer, size - 1);
  if (fd >= 0) close(fd);
  size_t length = count < 0 ? 0 : (size_t)count;
  buffer[length] = '\0';
  return length;
}

bool format_into(char *buffer, size_t size, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int length = vsnprintf(buffer, size, format, arguments);
  va_end(arguments);
  return length >= 0 && (size_t)length < size;
}

bool list_has(const char *list, const char *entry) {
  for (size_t length; *list; list += length + (list[length] == ';')) {
    length = strcspn(list, ";");
    if (length == strlen(entry) && strncmp(list, entry, length) == 0) return true;
  }
  return false;
}

bool opens_next_tool(const char *path) {
  return strstr(basename(path), "kernel_filter") || strstr(basename(path), "sampler");
}

static struct flock one_byte(int byte) {
  return (struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
}

bool lock_byte(int fd, int byte) {
  struct flock lock = one_byte(byte);
  return fcntl(fd, F_OFD_SETLK, &lock) == 0;
}

bool byte_is_locked(const char *path, int byte) {
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0) return errno == EMFILE || errno == ENFILE; /* unknown, so not taken for dead */
  struct flock lock = one_byte(byte);
  bool locked = fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
  close(fd);
  return locked;
}

static inline uint64_t fold(uint64_t a, uint64_t b) {
  unsigned __int128 product = (unsigned __int128)a * b;
  return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint64_t load_word(const char *at) {
  uint64_t word;
  memcpy(&word, at, sizeof word);
  return word;
}

/* The 16-byte blocks are multiplied independently, so that a long name hashes at load speed. */
uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t length) {
  const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
  const char *at = bytes, *end = at + length;
  uint64_t sum = length, salt = (seed + 1) * odd;
  if (length >= 16) {
    for (; at + 16 < end; at += 16, salt += odd) {
      sum += fold(load_word(at) ^ salt, load_word(at + 8) ^ odd);
    }
    sum += fold(load_word(end - 16) ^ salt, load_word(end - 8) ^ odd);
  } else if (length >= 8) {
    sum += fold(load_word(at) ^ salt, load_word(end - 8) ^ odd);
  } else {
    uint64_t word = 0;
    while (at < end) word = word << 8 | (unsigned char)*at++;
    sum += fold(word ^ salt, odd);
  }
  return fold(sum, odd);
}
