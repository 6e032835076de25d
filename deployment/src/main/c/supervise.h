/* Runs a command so that it cannot tell that a wrapper is there. */
#pragma once

/* Replaces this process with the command, or exits as a shell would. */
_Noreturn void become(char **command);

/* Runs the command as a child, relays signals to it, and returns its exit status. From then on, a
 * signal to end gives the caller a few seconds more for the report, and exits with that status. */
int supervise(char **command);
