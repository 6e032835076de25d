#include "arguments.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "system.h"

static char options[ARGUMENTS_BYTES];
static bool shared, given, after_name;
static const char *left;

static void append(const char *text) {
  size_t used = strlen(options);
  if (*text && !format_into(options + used, sizeof options - used, "%s%s", used ? " " : "", text)) {
    options[used] = '\0';
    say("ignoring options of over %d bytes; put them in a file, for --config", ARGUMENTS_BYTES);
  }
}

void arguments_configure(const char *configuration) {
  options[0] = '\0';
  append(configuration ? configuration : "");
}

/* Kokkos puts the program's name, or a placeholder, before the words of its flag, but not before
 * those of its variable. It splits that name too at blanks. */
static const char *after_program(const char *line) {
  const char *variable = getenv("KOKKOS_TOOLS_ARGS");
  size_t length = strlen(program_invocation_name);
  if (length > 0 && strncmp(line, program_invocation_name, length) == 0 &&
      (line[length] == ' ' || !line[length])) {
    return line + length + (line[length] == ' ');
  }
  length = strcspn(line, " ");
  bool is_option = *line == '-' || strcspn(line, "(=,") < length;
  if (is_option || (variable && strncmp(variable, line, length) == 0)) return line;
  return line + length + (line[length] == ' ');
}

void arguments_take(int count, char **words, char *line, size_t size) {
  static bool taken;
  *line = '\0';
  for (int i = 0; words && i < count && words[i]; i++) {
    size_t used = strlen(line);
    format_into(line + used, size - used, "%s%s", i ? " " : "", words[i]);
  }
  if (!taken) {
    given = *after_program(line);
    after_name = after_program(line) != line;
    append(after_program(line));
  }
  taken = true;
  static const char *const secrets[] = {"password",   "passphrase", "secret",  "token",
                                        "credential", "jaas",       "property"};
  for (size_t i = 0; i < sizeof secrets / sizeof *secrets; i++) {
    char *found = strcasestr(line, secrets[i]);
    if (found && strchr(found, '=')) strcpy(found, "...");
  }
}

void arguments_share(void) { shared = true; }

void arguments_leave(const char *words) { left = words; }

void arguments_for_others(int *count, char ***words) {
  static char text[ARGUMENTS_BYTES], *kept[ARGUMENTS_BYTES / 2 + 2];
  if (!given || !left || *count < 1 || !*words) return;
  format_into(text, sizeof text, "%s", left);
  int length = 0;
  if (after_name) kept[length++] = program_invocation_name;
  for (char *rest = text, *word; (word = strsep(&rest, " "));) {
    if (*word) kept[length++] = word;
  }
  kept[length] = NULL;
  *count = length;
  *words = kept;
}

void arguments_apply(struct job *job) {
  strcpy(job->arguments, options);
  job->shares_arguments = shared;
}
