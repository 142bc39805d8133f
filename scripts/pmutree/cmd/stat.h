/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_CMD_STAT_H
#define PMUTREE_CMD_STAT_H

#include "stat/results.h"
#include "util/json-writer.h"

/* Where stat's results go, and in which form. */
struct stat_output {
	FILE *out;
	bool json, started;
	struct json_writer writer;
};

#endif
