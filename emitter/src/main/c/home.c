#include "home.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "system.h"

/* kymo.h defines this in a program that is built with KYMO_DEFAULT_HOME. */
extern char kymo_default_home[] __attribute__((weak, visibility("default")));

static char directory[PATH_MAX];

static bool try_folder(const char *base, const char *tail) {
  char jar[PATH_MAX + 16];
  return base && *base && format_into(directory, sizeof directory, "%s%s", base, tail) &&
         format_into(jar, sizeof jar, "%s/kymo.jar", directory) && access(jar, R_OK) == 0;
}

static bool try_beside(const char *file, const char *tail) {
  char real[PATH_MAX];
  if (!realpath(file, real)) return false;
  *strrchr(real, '/') = '\0';
  return try_folder(real, tail);
}

static bool try_path(void) {
  for (const char *at = getenv("PATH"); at && *at; at += *at == ':') {
    int length = (int)strcspn(at, ":");
    char program[PATH_MAX];
    format_into(program, sizeof program, "%.*s/kymo", length, at);
    if (*at == '/' && try_beside(program, "/../lib")) return true;
    at += length;
  }
  return false;
}

const char *home_library_directory(void) {
  Dl_info self;
  const char *own = dladdr(directory, &self) ? self.dli_fname : "/proc/self/exe";
  if (!try_beside(own, "") && !try_folder(getenv("KYMO_HOME"), "/lib") &&
      !try_folder(kymo_default_home, "/lib") && !try_path()) {
    strcpy(directory, "/");
    try_beside(own, ""); /* so that the failure to start names a place */
  }
  return directory;
}
