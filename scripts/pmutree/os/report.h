/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_OS_REPORT_H
#define PMUTREE_OS_REPORT_H

#include "libpmutree/internal.h"

/* The library prints nothing and never exits. The program does both for it. */

void diag_print(const struct diag *diag, const struct message *message);
void exit_out_of_memory(void);

#endif
