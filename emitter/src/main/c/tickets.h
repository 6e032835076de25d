/* Kokkos keeps one id for a kernel, fence or section. A ticket stands for the ids of all tools. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Besides Kymo. */
#define TOOL_LIMIT 8

struct ids {
  uint64_t own;
  uint64_t of_tool[TOOL_LIMIT];
};

/* Never 0. Once about 65,536 are out, a new one makes an old one void. */
uint32_t tickets_issue(const struct ids *ids);

/* False if the ticket is made up or void. */
bool tickets_read(uint64_t ticket, struct ids *ids);

/* Like tickets_read, and makes it void. */
bool tickets_redeem(uint64_t ticket, struct ids *ids);
