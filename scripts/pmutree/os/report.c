// SPDX-License-Identifier: GPL-2.0-only
#include "os/report.h"

#include <unistd.h>

void diag_print(const struct diag *diag, const struct message *message)
{
	struct arena scratch = {};

	if (!diag->quiet || message->severity == SEVERITY_ERROR)
		fprintf(stderr, "%s\n", message_line(&scratch, diag, message));
	arena_free(&scratch);
}

void exit_out_of_memory(void)
{
	fputs("pmutree: error: out of memory\n", stderr);
	_exit(2);
}
