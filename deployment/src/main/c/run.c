/* `kymo run [options] -- CMD...`: the parent of CMD, which waits for the report after it.
 *
 * It is C because it runs once per rank, and must hand CMD every descriptor, signal disposition
 * and signal that it gets, which a JVM cannot. The collector interprets the options. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "member.h"
#include "supervise.h"
#include "system.h"

enum { EXIT_USAGE = 2 };

static char library_directory[PATH_MAX];
static struct member member;
static _Atomic enum member_state last_state = MEMBER_EXITED;

/* Runs in a signal handler, too. */
static void hurry(void) {
  last_state = MEMBER_HURRIED;
  if (member.file->state != MEMBER_RUNNING) member.file->state = MEMBER_HURRIED;
}

/* Ends the options with NULL in place, and returns the command, or NULL if there is none. */
static char **split_command(char **arguments, char ***options) {
  static char *none[] = {NULL};
  *options = none;
  if (arguments[0] && arguments[0][0] != '-') return arguments;
  for (char **at = arguments; *at; at++) {
    if (strcmp(*at, "--") != 0) continue;
    *at = NULL;
    *options = arguments;
    return at[1] ? at + 1 : NULL;
  }
  return NULL;
}

/* The options, as KYMO_* variables: that is how they reach the collectors on other nodes. */
static void export_options(void) {
  for (char *at = member_read_environment(&member); *at; at += strlen(at) + 1) putenv(at);
}

static void forget_outer_options(void) {
  const char *outer = getenv("KYMO_RUN_OPTIONS");
  char *names = outer ? strdup(outer) : NULL;
  for (char *rest = names, *name; (name = strsep(&rest, " "));) unsetenv(name);
  free(names);
}

static char tools[1 << 15];

static void add_tool(const char *path) {
  size_t used = strlen(tools);
  if (!*path || list_has(tools, path)) return;
  format_into(tools + used, sizeof tools - used, "%s%s", used ? ";" : "", path);
}

static void add_tools(const char *list, bool *has_kymo);

/* Those of --tool come right after Kymo, since a filter further on takes the rest of the list. */
static void add_kymo(bool *has_kymo) {
  if (*has_kymo) return;
  char connector[PATH_MAX + 32];
  format_into(connector, sizeof connector, "%s/libkp_kymo.so", library_directory);
  add_tool(connector);
  *has_kymo = true;
  add_tools(getenv("KYMO_TOOL"), has_kymo);
}

static void add_tools(const char *list, bool *has_kymo) {
  char *entries = strdup(list ? list : ""), *rest = entries;
  for (char *path; (path = strsep(&rest, ";"));) {
    strcmp(basename(path), "libkp_kymo.so") == 0 ? add_kymo(has_kymo) : add_tool(path);
  }
  free(entries);
}

/* Kymo goes first, unless the list puts it behind a filter. Kokkos before 3.7 reads only the second
 * variable; later ones abort if the two differ. */
static void export_tools(void) {
  const char *list = getenv("KOKKOS_TOOLS_LIBS"), *old_list = getenv("KOKKOS_PROFILE_LIBRARY");
  const char *first = list && *list ? list : old_list;
  bool has_kymo = false;
  char *head = first ? strndup(first, strcspn(first, ";")) : NULL;
  if (!head || !opens_next_tool(head) || !strstr(first, "libkp_kymo.so")) add_kymo(&has_kymo);
  free(head);
  add_tools(list, &has_kymo);
  add_tools(old_list, &has_kymo);
  add_kymo(&has_kymo);
  setenv("KOKKOS_TOOLS_LIBS", tools, 1);
  setenv("KOKKOS_PROFILE_LIBRARY", tools, 1);
}

int main(int count, char **arguments) {
  char **options, **command = count > 0 ? split_command(arguments + 1, &options) : NULL;
  if (!command) {
    say("no command after --. Usage: kymo run [options] -- CMD [ARG...]");
    return EXIT_USAGE;
  }
  if (!options[0] && getenv("KYMO_RUN_GROUP")) become(command); /* an outer run covers it */
  forget_outer_options();
  if (!realpath("/proc/self/exe", library_directory)) {
    say("not profiling: cannot find the installation: %s", strerror(errno));
    become(command);
  }
  *strrchr(library_directory, '/') = '\0';

  static struct job job;

  member.mailbox.library_directory = library_directory;
  member.mailbox.options = options;
  job_identify(&job, options);
  if (!member_join(&member, &job, false)) become(command);
  enum collector_health health = member_await(&member, &member.file->reader, INT64_MAX);
  if (health == COLLECTOR_DEAD) {
    say("not profiling: the collector does not start");
    member_withdraw(&member);
    become(command);
  }
  if (member.file->reader == READER_REFUSED) {
    member_leave(&member, MEMBER_EXITED, INT64_MAX);
    return EXIT_USAGE;
  }
  export_options();
  job_export(&job);
  export_tools();
  supervise(command, hurry);
  member_leave(&member, last_state, INT64_MAX);
  exit_as_command();
}
