/* Runs a command so that it cannot tell that a wrapper is there. */
#pragma once

/* Replaces this process with the command, or exits as a shell would. */
_Noreturn void become(char **command);

/* Runs the command as a child, and relays signals to it until it ends. From then on, a signal to
 * end gives the caller a few seconds more for the report. `on_hurry` is called for each such
 * signal, perhaps from a handler. */
void supervise(char **command, void (*on_hurry)(void));

/* Exits with the status of the command that was supervised. */
_Noreturn void exit_as_command(void);
