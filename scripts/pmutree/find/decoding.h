/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_FIND_DECODING_H
#define PMUTREE_FIND_DECODING_H

#include "find/spelling.h"

struct decodings {
	struct decoding *v;
	size_t n, cap;
};

/* For the operands of "decode": a PMU and its config words, or an event as people spell it. */
int decodings_find(struct ctx *ctx, struct lookup *lookup, struct strings operands,
		   struct decodings *found);

#endif
