/* SPDX-License-Identifier: GPL-2.0-only */
/* "pmutree show" explains an event, a metric or an IMC unit. */
#ifndef PMUTREE_CMD_SHOW_H
#define PMUTREE_CMD_SHOW_H

#include "cmd/cmd.h"
#include "find/spelling.h"

struct showing {
	struct ctx *ctx;
	struct selection selection;
	struct metric_table table;
	/* NULL without --json. */
	struct json_writer *json;
	size_t shown;
};

/* Call it before showing each thing: it counts them and prints a blank line between them. */
void show_next(struct showing *showing);

/* @pasted has the user's terms and modifiers, or is NULL. */
void show_event(struct showing *showing, const struct encoding *alias,
		const struct pasted_event *pasted);
void show_pasted(struct showing *showing, struct lookup *lookup,
		 const struct pasted_events *events);
/* Shows the IMC units that have this name, or whose PMU has it. */
void show_units(struct showing *showing, const char *name);
/* @request is the one that gave the selection. */
void show_metrics(struct showing *showing, const struct request *request,
		  const struct formulas *formulas);

#endif
