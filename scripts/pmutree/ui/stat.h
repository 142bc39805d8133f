/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_UI_STAT_H
#define PMUTREE_UI_STAT_H

#include "libpmutree/internal.h"

/* Where stat's results go, and in which form. */
struct stat_output {
	FILE *out;
	bool json, started;
	struct json_writer writer;
};

void stat_print(struct arena *arena, struct stat_output *output, const struct plan *plan,
		const struct sample *sample);
void stat_print_end(struct stat_output *output);

#endif
