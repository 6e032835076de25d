/* Starts a program that has nothing to do with its starter. */
#pragma once

/* Runs argv in a new session, not as a child, on any CPU, with default signal handling. Its
 * descriptors are /dev/null, the log (twice) and `kept_fd`. The caller gets no SIGCHLD and is not
 * forked. If the program cannot start, the log says why. */
void start_detached(char *const argv[], const char *log_path, int kept_fd);
