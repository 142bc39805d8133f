/* SPDX-License-Identifier: LGPL-2.1-only */
#ifndef PMUTREE_DB_IMC_JOIN_H
#define PMUTREE_DB_IMC_JOIN_H

#include "model/imc.h"
#include "pmu/machine.h"

/*
 * Makes one IMC catalog, list->catalog, of those among the sources and of the events that other
 * lists have for IMC PMUs. The catalog's events then are what the kernel would publish for it.
 * @kinds has a PMU named for each type of unit, with its format.
 */
int imc_join(struct ctx *ctx, const struct pmus *kinds, struct list *list);

#endif
