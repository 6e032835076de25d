/* System calls, wrapped so that they cannot harm the process that makes them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* Writes "kymo: <message>\n" to stderr in one call. */
__attribute__((format(printf, 1, 2))) void say(const char *format, ...);

/* Writes to stderr, past the application's stdio, and raises no SIGPIPE or SIGXFSZ. */
void write_stderr(const char *bytes, size_t length);

/* Copies a file, if there is one, to stderr from an offset on. Returns the offset reached. */
off_t print_file(const char *path, off_t offset);

/* Reads at most size - 1 bytes and ends them with NUL. Returns their count, 0 on failure. */
size_t read_file(const char *path, char *buffer, size_t size);

/* snprintf that says whether everything fitted. */
__attribute__((format(printf, 3, 4))) bool format_into(char *buffer, size_t size,
                                                       const char *format, ...);

/* Locks one byte for as long as the open file, or a mapping of it, lives. Never waits. */
bool lock_byte(int fd, int byte);

bool byte_is_locked(const char *path, int byte);

/* Whether a list with ';' between its entries has this one. */
bool list_has(const char *list, const char *entry);

/* kokkos-tools' kernel filter and sampler open the next entry of Kokkos's list themselves. */
bool opens_next_tool(const char *path);

uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t length);
