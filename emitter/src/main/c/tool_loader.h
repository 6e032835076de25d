/* Loads a Kokkos tool as Kokkos does, for programs that stand in for it: the demo and the tests. */
#pragma once

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kokkos_tools.h"

static inline void ignore_callback(void) {}

/* Opens the first library in KOKKOS_TOOLS_LIBS, or exits. A callback that it lacks does nothing. */
static inline struct tool load_tool(void) {
  const char *list = getenv("KOKKOS_TOOLS_LIBS");
  char *path = list ? strndup(list, strcspn(list, ";")) : NULL;
  void *library = path ? dlopen(path, RTLD_NOW | RTLD_GLOBAL) : NULL;
  if (!library) {
    fprintf(stderr, "cannot load KOKKOS_TOOLS_LIBS: %s\n", path ? dlerror() : "it is not set");
    exit(1);
  }
  free(path);
  struct tool tool = tool_in(library);
#define OR_IGNORE(name, parameters, arguments)                                                     \
  if (!tool.name) tool.name = (void(*) parameters)ignore_callback;
  KOKKOS_CALLBACKS(OR_IGNORE)
  return tool;
}

/* Makes Kokkos's start-up calls, and returns whether the tool wants global fences. */
static inline bool start_tool(const struct tool *tool, void (*fence)(uint32_t device)) {
  struct kokkos_settings settings = {.requires_global_fencing = true};
  tool->init_library(0, 20240906, 0, NULL);
  tool->request_tool_settings(1, &settings);
  tool->provide_tool_programming_interface(1, (struct kokkos_actions){.fence = fence});
  char *words = getenv("KOKKOS_TOOLS_ARGS");
  tool->parse_args(words != NULL, &words);
  return settings.requires_global_fencing;
}
