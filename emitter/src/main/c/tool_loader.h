/* Loads a Kokkos tool as Kokkos does, for programs that stand in for it: the demo and the tests. */
#pragma once

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "kokkos_tools.h"

#define TOOL_FIELD(name, parameters) void(*name) parameters;
struct tool {
  KOKKOS_CALLBACKS(TOOL_FIELD)
};

/* Opens the library in KOKKOS_TOOLS_LIBS, or exits. */
static inline struct tool load_tool(void) {
  const char *path = getenv("KOKKOS_TOOLS_LIBS");
  void *library = path ? dlopen(path, RTLD_NOW | RTLD_GLOBAL) : NULL;
  if (!library) {
    fprintf(stderr, "cannot load KOKKOS_TOOLS_LIBS: %s\n", path ? dlerror() : "it is not set");
    exit(1);
  }
  struct tool tool;
#define TOOL_LOOK_UP(name, parameters) *(void **)&tool.name = dlsym(library, "kokkosp_" #name);
  KOKKOS_CALLBACKS(TOOL_LOOK_UP)
  return tool;
}

/* Makes Kokkos's start-up calls, and returns whether the tool wants global fences. */
static inline bool start_tool(const struct tool *tool, void (*fence)(uint32_t device)) {
  struct kokkos_settings settings = {.requires_global_fencing = true};
  tool->init_library(0, 20240906, 0, NULL);
  tool->request_tool_settings(1, &settings);
  tool->provide_tool_programming_interface(1, (struct kokkos_actions){.fence = fence});
  return settings.requires_global_fencing;
}
