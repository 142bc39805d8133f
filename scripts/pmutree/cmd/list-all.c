// SPDX-License-Identifier: GPL-2.0-only
/*
 * "list --all": which CPUs have an event or a metric, with those that encode it alike on one row.
 */
#include "cmd/list.h"
#include "os/jobs.h"
#include "ui/print.h"
#include "util/text.h"

#define WIDEST_FORMULA 72
#define WIDEST_SPELLING 48

/* An encoding or a formula, and the models that have it under one name. */
struct hit {
	bool is_metric;
	const char *name, *pmu, *text;
	struct strings models;
};

struct hits {
	struct hit *v;
	size_t n, cap;
};

/* Operands are words unless each is a name on some model, so each model is searched both ways. */
enum way {
	BY_NAME,
	BY_WORDS,
	NR_WAYS
};

struct haul {
	/* The model's own arena goes when it has been searched. */
	struct arena arena;
	struct hits hits[NR_WAYS];
};

struct search {
	struct request request;
	struct db db;
	struct models models;
	struct search_terms terms[NR_WAYS];
	size_t ways;
	bool events;
	struct haul *hauls;
};

static void add_hit(struct haul *haul, enum way way, struct hit hit)
{
	hit.name = arena_strdup(&haul->arena, hit.name);
	hit.pmu = arena_strdup(&haul->arena, hit.pmu);
	hit.text = arena_strdup(&haul->arena, hit.text);
	vec_push(&haul->arena, &haul->hits[way], hit);
}

static int search_model(struct ctx *ctx, size_t index, void *data)
{
	const struct search *search = data;
	struct haul *haul = &search->hauls[index];
	struct metric_table table = {};
	struct selection selection;

	if (selection_of_model(ctx, &search->db, &search->models.v[index], &search->request.options,
			       &selection) ||
	    (search->request.with_metrics && selection_metrics(ctx, &selection, false, &table)))
		return -1;
	for (enum way way = 0; way < search->ways; way++) {
		const struct encodings events =
			events_found(ctx->arena, &selection.tree, &search->terms[way]);
		const struct formulas metrics = metrics_found(&table, &search->terms[way]);

		vec_each(alias, &events)
			if (search->events && encoding_is_usable(*alias))
				add_hit(haul, way,
					(struct hit){ false, (*alias)->name, (*alias)->group->name,
						      (*alias)->text });
		vec_each(formula, &metrics)
			add_hit(haul, way,
				(struct hit){ true, (*formula)->name, (*formula)->metric->pmu,
					      (*formula)->value.key ? (*formula)->value.key->text :
								      "" });
	}
	return 0;
}

static const char *model_name(size_t index, void *data)
{
	return ((const struct search *)data)->models.v[index].name;
}

static int by_name(const void *left, const void *right)
{
	const struct hit *a = left, *b = right;
	int order = a->is_metric - b->is_metric;

	if (!order)
		order = strcmp(a->name, b->name);
	if (!order)
		order = strcmp(a->pmu, b->pmu);
	return order ? order : strcmp(a->text, b->text);
}

static struct hits merged(struct arena *arena, const struct search *search, enum way way)
{
	VEC(struct hit *) found = {};
	struct hits rows = {};
	struct map places = {};

	for (size_t i = 0; i < search->models.n; i++) {
		const char *model = search->models.v[i].name;

		vec_each(hit, &search->hauls[i].hits[way]) {
			void **slot = map_slot(arena, &places,
					       arena_printf(arena, "%d %s/%s/%s", hit->is_metric,
							    hit->name, hit->pmu, hit->text));
			struct hit *row = *slot;

			if (!row) {
				*slot = row = arena_copy(arena, hit, sizeof(*hit));
				vec_push(arena, &found, row);
			}
			if (!text_among(&row->models, model))
				vec_push(arena, &row->models, model);
		}
	}
	vec_each(row, &found)
		vec_push(arena, &rows, **row);
	vec_sort(&rows, by_name);
	return rows;
}

static bool names_each(const struct hits *rows, const struct strings *operands)
{
	size_t named = 0;

	vec_each(operand, operands) {
		bool found = false;

		vec_each(row, rows)
			found |= !strcasecmp(row->name, *operand);
		named += found;
	}
	/* One operand may also have named a group of metrics. */
	return named == operands->n || (operands->n == 1 && rows->n);
}

static const char *spelling_of(struct arena *arena, const struct hit *hit)
{
	const size_t shown = text_utf8_length(hit->text, strnlen(hit->text, WIDEST_FORMULA));

	if (!hit->is_metric)
		return arena_printf(arena, "%s/%s/", hit->pmu, hit->text);
	return arena_printf(arena, "%.*s%s", (int)shown, hit->text, hit->text[shown] ? "..." : "");
}

static void print_rows(struct arena *arena, const struct hits *rows)
{
	vec_each(row, rows) {
		const char *spelling = text_visible(arena, spelling_of(arena, row));

		if (row == rows->v || row->is_metric != row[-1].is_metric ||
		    strcmp(row->name, row[-1].name) != 0)
			printf("%s%s\n", styled(arena, STYLE_BOLD, row->name),
			       row->is_metric ? "  [metric]" : "");
		if (strlen(spelling) > WIDEST_SPELLING)
			printf("  %s\n" ROW_INDENT, spelling);
		else
			printf("  %s  ", spelling);
		print_filled(arena, text_join(arena, &row->models, ", "),
			     strlen(spelling) > WIDEST_SPELLING ? strlen(ROW_INDENT) :
								  strlen(spelling) + 4);
	}
}

static void print_json(const struct hits *rows)
{
	struct json_writer out = json_results();

	json_open_array(&out, NULL, JSON_INLINE);
	vec_each(row, rows) {
		json_open_object(&out, NULL, JSON_LINES);
		json_put_text(&out, "pmu", row->pmu);
		json_put_text(&out, "name", row->name);
		json_put_text(&out, row->is_metric ? "formula" : "terms", row->text);
		json_put_texts(&out, "models", &row->models);
		json_close(&out);
	}
	json_close(&out);
}

enum status list_all(struct ctx *ctx, const struct args *args)
{
	struct search search = { .request = select_request(args),
				 .events = !arg(args, OPT_METRICS) };
	struct arena *arena = ctx->arena;
	struct hits rows = {};
	int err;

	search.request.with_metrics = arg(args, OPT_METRICS) || !arg(args, OPT_JSON);
	search.terms[BY_NAME] = list_terms(arena, args);
	search.terms[BY_WORDS] = search_by_words(arena, &search.terms[BY_NAME]);
	search.ways = args->operands.n && search_may_be_words(&args->operands) ? NR_WAYS : 1;
	if (request_models(ctx, &search.request, &search.db, &search.models))
		return STATUS_TROUBLE;
	search.hauls = arena_zeroed(arena, search.models.n * sizeof(*search.hauls));
	err = jobs_run(ctx,
		       &(struct jobs){ search.models.n, 0, search_model, model_name, &search });
	rows = merged(arena, &search, BY_NAME);
	if (search.ways > BY_WORDS && !names_each(&rows, &args->operands))
		rows = merged(arena, &search, BY_WORDS);
	rows.n = err ? 0 : rows.n;
	if (!err && arg(args, OPT_JSON))
		print_json(&rows);
	else
		print_rows(arena, &rows);
	for (size_t i = 0; i < search.models.n; i++)
		arena_free(&search.hauls[i].arena);
	if (err)
		return STATUS_TROUBLE;
	if (!rows.n)
		diag_note(ctx, NOWHERE, "nothing matches on any model");
	return !rows.n || select_has_findings(ctx, args, &(struct tally){ .selected = rows.n }) ?
		       STATUS_FINDINGS :
		       STATUS_OK;
}
