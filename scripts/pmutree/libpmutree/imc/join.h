/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_IMC_JOIN_H
#define PMUTREE_IMC_JOIN_H

#include "imc/catalog.h"
#include "pmu/machine.h"

/*
 * Joins the sources' catalogs, and the events that other lists have for IMC PMUs, into
 * list->catalog. The list then has the events that the kernel would publish for it. @kinds has a
 * PMU named for each type of unit, with its format.
 */
int imc_join(struct ctx *ctx, const struct pmus *kinds, struct list *list);

#endif
