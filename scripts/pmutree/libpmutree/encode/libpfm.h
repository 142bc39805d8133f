/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_ENCODE_LIBPFM_H
#define PMUTREE_ENCODE_LIBPFM_H

#include "encode/lookup.h"
#include "encode/syntax.h"

/*
 * Where libpfm4's EVENT[:UMASK][:MODIFIER[=VALUE]]... or Intel's EVENT[:SUFFIX]... names an event
 * of the lists, turns it into that name with terms and perf's modifiers. Anything else stays as it
 * is.
 */
int libpfm_respell(struct ctx *ctx, struct lookup *lookup, struct syntax *syntax);

#endif
