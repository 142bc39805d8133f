/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SELFTESTS_SCRIPT_H
#define SELFTESTS_SCRIPT_H

#include <pmutree.h>
#include <stdio.h>

/* Takes NAME=VALUE for each field of the options. @argv ends with NULL. */
struct pmutree_options script_options(char **argv);
/*
 * All of standard input. Each line is "encode EVENT", "decode EVENT", "list GLOB", or
 * "shell COMMAND" to change files under the open handle.
 */
char *script_read(void);
/* Prints the answer to the line as JSON, and gives what the library's last call gave. */
int script_line(struct pmutree *db, const char *line, FILE *out);
/* Opens a handle and answers every line. A failure to open is the only answer. */
void script_run(const struct pmutree_options *options, const char *script, FILE *out);

#endif
