/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_UTIL_PATTERN_H
#define PMUTREE_UTIL_PATTERN_H

#include "util/arena.h"

/* POSIX extended regular expressions that match a whole text, in any letter case. */

/* The other calls take only patterns that have no fault. */
const char *pattern_fault(struct arena *arena, const char *pattern);
bool pattern_matches(const char *pattern, const char *text);
/* A text that matches, made of the pattern's first choices or its @last. NULL if none is found. */
const char *pattern_sample(struct arena *arena, const char *pattern, bool last);
/* How much of the pattern is plain text that every match starts with. */
size_t pattern_plain_length(const char *pattern);
/* The pattern with each choice in place of a "(3C|45)" that follows that text, or else itself. */
struct strings pattern_variants(struct arena *arena, const char *pattern);

#endif
