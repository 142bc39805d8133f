/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_API_ATTR_H
#define PMUTREE_API_ATTR_H

#include "encode/resolve.h"
#include "pmutree.h"

/*
 * The fields that came after the first 128 bytes are reached by their places, as older headers lack
 * them.
 */

/* Fills the caller's struct within its size. Reports a failure, and gives a negative errno. */
int attr_fill(struct ctx *ctx, const struct syntax *syntax, const struct opening *opening,
	      struct perf_event_attr *attr);
/* A word that lies beyond the struct's size is 0. */
uint64_t attr_config(const struct perf_event_attr *attr, uint32_t word);

#endif
