/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_QUERY_DECODING_H
#define PMUTREE_QUERY_DECODING_H

#include "alias/tree.h"

/* What a raw config is on one PMU. */
struct decoding {
	const struct pmu *pmu;
	struct encodings candidates;
	uint64_t config[NR_CONFIG_WORDS], stray[NR_CONFIG_WORDS];
	struct terms terms;
	struct encodings found;
	bool exact;
};

/* Fills in the rest, from decoding->config. */
int decoding_find(struct ctx *ctx, const struct tree *tree, const char *pmu,
		  struct decoding *decoding);

#endif
