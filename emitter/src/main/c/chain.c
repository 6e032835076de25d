#include "chain.h"

#include <stdlib.h>
#include <string.h>

#include "fanout.h"
#include "system.h"
#include "tickets.h"

#define LIST_BYTES 16384

/* The part of Kokkos's list that follows Kymo. */
static char listed[LIST_BYTES];

static bool is_kymo(const char *path) {
  Dl_info self;
  return strcmp(basename(path), "libkp_kymo.so") == 0 ||
         (dladdr(listed, &self) && strcmp(path, self.dli_fname) == 0);
}

/* Unlike Kokkos, this keeps a tool's symbols to itself: tools of one project share names. */
static void open_tool(const char *path) {
  static void *opened[TOOL_LIMIT];
  static int count;
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (!library) {
    say("cannot load the tool %s", dlerror());
    return;
  }
  for (int i = 0; i < count; i++) {
    if (opened[i] == library) return;
  }
  if (count < TOOL_LIMIT) opened[count++] = library;
  struct tool tool = tool_in(library);
  if (memcmp(&tool, &(struct tool){0}, sizeof tool) == 0) {
    say("%s is no Kokkos tool: it exports no kokkosp_* function", path);
  } else {
    fanout_add(&tool, path);
  }
}

static void load(const char *list, const char *except) {
  char entries[LIST_BYTES], *rest = entries;
  format_into(entries, sizeof entries, "%s", list ? list : "");
  for (char *path; (path = strsep(&rest, ";"));) {
    if (!*path || is_kymo(path) || list_has(except, path)) continue;
    open_tool(path);
    if (opens_next_tool(path) && list == listed) break;
    if (opens_next_tool(path)) say("%s passes nothing on unless it is in Kokkos's list", path);
  }
}

void chain_load(const char *list) {
  static char tried[LIST_BYTES];
  if (!list || !*list) return;
  if (!*tried) strcpy(tried, listed);
  load(list, tried);
  format_into(tried + strlen(tried), sizeof tried - strlen(tried), ";%s", list);
}

/* Keeps what follows Kymo, if the list names it. */
static bool keep_rest(const char *list) {
  char entries[LIST_BYTES], *rest = entries;
  format_into(entries, sizeof entries, "%s", list ? list : "");
  for (char *path; (path = strsep(&rest, ";"));) {
    if (!is_kymo(path)) continue;
    strcpy(listed, rest ? rest : "");
    return true;
  }
  return false;
}

/* Kokkos does not tell a tool its list, which may be that of --kokkos-tools-libs or -library. */
static bool keep_rest_of_flag(void) {
  static const char flag[] = "--kokkos-tools-lib";
  static char words[1 << 16];
  size_t length = read_file("/proc/self/cmdline", words, sizeof words);
  for (char *word = words; word < words + length; word += strlen(word) + 1) {
    const char *value = strchr(word, '=');
    if (value && strncmp(word, flag, sizeof flag - 1) == 0 && keep_rest(value + 1)) return true;
  }
  return false;
}

void chain_load_listed(void) {
  if (keep_rest_of_flag() || keep_rest(getenv("KOKKOS_TOOLS_LIBS")) ||
      keep_rest(getenv("KOKKOS_PROFILE_LIBRARY"))) {
    load(listed, "");
  }
}
