/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_UTIL_PATTERN_H
#define PMUTREE_UTIL_PATTERN_H

#include "util/arena.h"

/* POSIX extended regular expressions that match a whole text, in any letter case. */

/* The other calls take only patterns that have no fault. */
const char *pattern_fault(struct arena *arena, const char *pattern);
bool pattern_matches(const char *pattern, const char *text);
/* A text that matches, made of the pattern's first choices or its @last. NULL if none is found. */
const char *pattern_sample(struct arena *arena, const char *pattern, bool last);
/*
 * Texts in lower case, one of which every match starts with. *@exact says that they are all its
 * matches. Compiling a pattern costs more than parsing many events, and these spare most of it.
 */
struct strings pattern_starts(struct arena *arena, const char *pattern, bool *exact);

#endif
