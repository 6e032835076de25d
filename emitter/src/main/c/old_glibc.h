/* Makes what is built on a new system run on glibc 2.28. The build includes this before each file.
 *
 * Newer glibc gave these functions new versions, mostly on moving them into libc. It still has the
 * old ones, and those are asked for here. */
#pragma once

#include <features.h>

#if defined(__x86_64__)
#define FIRST_GLIBC "GLIBC_2.2.5"
#elif defined(__aarch64__)
#define FIRST_GLIBC "GLIBC_2.17"
#endif

#if defined(FIRST_GLIBC) && __GLIBC_MINOR__ > 28
#define USE_OLD(name, old_name) __asm__(".symver " #name "," #old_name "@" FIRST_GLIBC);
USE_OLD(__isoc23_strtol, strtol)
#if __GLIBC_MINOR__ >= 32
USE_OLD(pthread_sigmask, pthread_sigmask)
#endif
USE_OLD(pthread_create, pthread_create)
USE_OLD(pthread_key_create, pthread_key_create)
USE_OLD(pthread_setspecific, pthread_setspecific)
USE_OLD(dladdr, dladdr)
USE_OLD(dlerror, dlerror)
USE_OLD(dlopen, dlopen)
USE_OLD(dlsym, dlsym)

/* These had no symbol of their own. */
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>
#define fstat(fd, status) syscall(SYS_newfstatat, fd, "", status, AT_EMPTY_PATH)
#define lstat(path, status) syscall(SYS_newfstatat, AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW)
#else
#define USE_OLD(name, old_name) __asm__(".set " #name ",__real_" #old_name);
#endif

/* A program is linked with --wrap, since its start-up code asks for the new version. Old glibc then
 * runs none of the program's own constructors, and Kymo's programs have none. */
#ifdef KYMO_PROGRAM
USE_OLD(old_start_main, __libc_start_main)
int old_start_main(void *, int, char **, void *, void *, void *, void *);
__attribute__((weak)) int __wrap___libc_start_main(void *start, int count, char **words, void *init,
                                                   void *fini, void *loader_fini, void *stack) {
  return old_start_main(start, count, words, init, fini, loader_fini, stack);
}
#endif
