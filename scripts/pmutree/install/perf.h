/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_INSTALL_PERF_H
#define PMUTREE_INSTALL_PERF_H

#include "core/tree.h"

/* Switches perf's own lists off. On x86 it complains of an id with fewer parts. */
#define NO_PERF_CPUID "none-0-0-0"

#endif
