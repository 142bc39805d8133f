/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_ENCODE_SCAN_H
#define PMUTREE_ENCODE_SCAN_H

#include "util/arena.h"

/*
 * Cuts a value of perf's -e into groups, events and the parts of events. It does not judge the
 * parts, since "run" must also find the names among things that only perf understands.
 */

#define EVENT_MODIFIERS "ukhGHIDepPSWbX"
#define BREAKPOINT_HEAD "mem"

/* HEAD, HEAD:TAIL or HEAD/ITEM,.../TAIL. */
struct scanned_event {
	/* The whole event, followed by the modifiers of its group. */
	const char *text;
	/* @tail is NULL after a head alone, and where the closing slash is missing. */
	const char *head, *tail;
	bool has_slashes;
	struct strings items;
	/* Events in the same braces have the same number, from 1. Other events have 0. */
	size_t group;
};

struct scanned_list {
	VEC(struct scanned_event) events;
	/* The copy of the list that each head and item points into, which gives their offsets. */
	const char *copy;
	/* Some braces are not {EVENT,...} or {EVENT,...}:MODIFIERS. */
	bool has_bad_group;
};

struct scanned_list scan_events(struct arena *arena, const char *text);

#endif
