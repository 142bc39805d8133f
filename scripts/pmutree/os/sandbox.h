/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_OS_SANDBOX_H
#define PMUTREE_OS_SANDBOX_H

#include "libpmutree/internal.h"

/*
 * Runs @driver, a command of pmutree's own that starts scripts which we do not trust. The words of
 * the sandbox are added to its arguments, and the driver puts them before each script's command.
 *
 * A script then sees only /usr and the driver's current directory, can change neither, and has no
 * network. Its time, memory and output are limited, and status 124 means that its time ran out.
 *
 * Returns what the driver printed. If the driver fails, returns NULL, and reports the start of its
 * standard error as notes. A signal that ends pmutree also ends the driver and its scripts.
 */
char *sandbox_drive(struct ctx *ctx, const struct strings *driver);

#endif
