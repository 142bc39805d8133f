/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_SOURCE_CPUID_H
#define PMUTREE_SOURCE_CPUID_H

#include "util/arena.h"

/* CPU ids as perf spells them, and the patterns that mapfiles match them with. */

bool arch_known(const char *name);
/* The architecture that spells its ids this way, or NULL. */
const char *cpuid_arch(const char *id);
/* A MIDR or PVR with its usual number of digits; any other id as it is. */
const char *cpuid_normal(struct arena *arena, const char *id);

/* What is wrong with a POSIX extended regular expression, or NULL. */
const char *pattern_fault(struct arena *arena, const char *pattern);
/* The whole text, in any letter case. The pattern has passed pattern_fault(). */
bool pattern_matches(const char *pattern, const char *text);

/* As perf matches on @arch: an x86 stepping is optional, an Arm revision is a minimum. */
bool cpuid_matches(const char *arch, const char *pattern, const char *id);
/* An id that the pattern matches, made of its first choices or its @last. NULL if none is found. */
const char *cpuid_sample(struct arena *arena, const char *pattern, bool last);

#endif
