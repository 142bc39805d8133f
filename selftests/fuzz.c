// SPDX-License-Identifier: GPL-2.0-only
/* libFuzzer targets, one for each parser. $FUZZ_TARGET names the one to run; see fuzz_test.py. */
#include <sys/mman.h>
#include <unistd.h>

#include "fit/fit.h"
#include "formats/reader.h"
#include "imc/join.h"
#include "query/query.h"
#include "source/cpuid.h"
#include "source/load.h"
#include "util/text.h"
#include "write/manifest.h"
#include "write/write.h"

#define require(condition)        \
	do {                      \
		if (!(condition)) \
			abort();  \
	} while (0)

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct arena lasting;
static struct rules rules;
static struct machine machine = { .origin = MACHINE_DESCRIBED };
static struct pmus imc_kinds;

static struct reader new_reader(struct ctx *ctx)
{
	return (struct reader){ .ctx = ctx,
				.rules = &rules,
				.list = arena_new(ctx->arena, struct list),
				.descriptions = arena_new(ctx->arena, struct pmus),
				.std_events = arena_new(ctx->arena, struct map),
				.pmu = CORE_PMU };
}

static int read_as(struct reader *reader, struct bytes input, bool (*claims)(const cJSON *),
		   int (*read)(struct reader *, const struct json *))
{
	const char *text = file_decode(reader->ctx, "input", input);
	struct json json = {};
	const int err = !text || json_parse(&json, reader->ctx, "input", text) ||
			!claims(json.root) || read(reader, &json);

	json_free(&json);
	return err;
}

static struct bytes terminated(struct ctx *ctx, struct bytes bytes)
{
	return (struct bytes){ arena_copy(ctx->arena, bytes.data, bytes.size), bytes.size };
}

/* Whatever was read must fit, give safe files, and survive being written as JSON. */
static void use_events(struct reader *reader)
{
	struct ctx *ctx = reader->ctx;
	struct reader again = new_reader(ctx);
	struct aliases written = {};
	struct tally tally = {};
	struct entries entries;
	struct tree tree;

	fit(ctx->arena, &rules, reader->list, &machine, &(struct fit_options){ .period = true },
	    &tree);
	fit_report(ctx, &tree.aliases);
	check_tree(ctx, &tree);
	require(!tree_differences(ctx->arena, &tree, &tree).n);
	entries = tree_entries(ctx->arena, &tree, NULL, NULL);
	vec_each(entry, &entries)
		require(!strchr(entry->name, '/') && !text_has_control(entry->text) &&
			(entry == entries.v || *entry->name != '.'));
	vec_each(alias, &tree.aliases)
		if (!(*alias)->left_out)
			vec_push(ctx->arena, &written, *alias);
	require(!read_as(&again, terminated(ctx, write_linux_json(ctx, &rules, &written, &tally)),
			 is_linux_json, read_linux_json));
}

/* What the writers make of a catalog must be readable again. */
static void use_catalog(struct reader *reader)
{
	struct ctx *ctx = reader->ctx;
	struct reader from_blob = new_reader(ctx), from_json = new_reader(ctx);
	struct event extra = { .pmu = "core_imc", .name = "EXTRA", .loc = IN_FILE("extra") };
	struct bytes output;

	terms_set(ctx->arena, &extra.terms, "event", 8);
	reader->list->layer++;
	list_add(ctx, reader->list, &extra);
	if (imc_join(ctx, &imc_kinds, reader->list))
		return;
	require(!write_dts(ctx, reader->list->catalog, &output));
	require(!write_overlay(ctx, reader->list->catalog, &output));
	require(!write_dtb(ctx, reader->list->catalog, &output));
	read_dtb(&from_blob, "output", output, NULL, 0);
	if (!write_imc_json(ctx, reader->list->catalog, &output))
		read_as(&from_json, terminated(ctx, output), is_imc_json, read_imc_json);
}

static void fuzz_terms(struct reader *reader, struct bytes input)
{
	struct arena *arena = reader->ctx->arena;
	struct terms terms, again;

	if (!terms_parse(arena, input.data, &terms)) {
		require(!terms_parse(arena, terms_text(arena, &terms), &again));
		require(terms_same(&terms, &again));
	}
	if (!read_legacy(reader, "/absent/NAME", input.data))
		use_events(reader);
}

static void fuzz_fields(struct reader *reader, struct bytes input)
{
	struct field field;

	if (!field_parse("name", input.data, &field))
		require(field.mask &&
			field_spread(&field, field_gather(&field, UINT64_MAX)) == field.mask);
	read_as(reader, input, is_pmus_json, read_pmus_json);
}

static void fuzz_mapfile(struct reader *reader, struct bytes input)
{
	struct source source = {};

	mapfile_parse(reader->ctx, "/absent/mapfile.csv", input.data, &source.rows);
	vec_each(row, &source.rows) {
		require(!strstr(row->path, "/../") && !strstr(row->model, "/../") &&
			*row->model != '.');
		model_of_row(reader->ctx->arena, &source, row);
	}
}

static void fuzz_linux_json(struct reader *reader, struct bytes input)
{
	if (!read_as(reader, input, is_linux_json, read_linux_json))
		use_events(reader);
}

static void fuzz_vendor_json(struct reader *reader, struct bytes input)
{
	if (!read_as(reader, input, is_arm_json, read_arm_json) ||
	    !read_as(reader, input, is_intel_json, read_intel_json))
		use_events(reader);
}

static void fuzz_imc_json(struct reader *reader, struct bytes input)
{
	if (!read_as(reader, input, is_imc_json, read_imc_json))
		use_catalog(reader);
}

static void fuzz_dtb(struct reader *reader, struct bytes input)
{
	struct bytes merged;

	if (read_dtb(reader, "input", input, NULL, 0))
		return;
	write_merged(reader->ctx, reader->list->catalogs.v[0].root, input, &merged);
	use_catalog(reader);
}

static void fuzz_partition(struct reader *reader, struct bytes input)
{
	reader->pvr = 0x4e0200;
	if (is_partition(input) && !read_partition(reader, "input", input))
		use_catalog(reader);
}

static void fuzz_manifest(struct reader *reader, struct bytes input)
{
	const int fd = memfd_create("manifest", 0);
	struct manifest manifest;

	require(fd >= 0 && !write_all(fd, input.data, input.size));
	if (!read_manifest(reader->ctx, arena_printf(reader->ctx->arena, "/proc/self/fd/%d", fd),
			   &manifest))
		vec_each(entry, &manifest.entries)
			require(*entry->dir != '/' && strcmp(entry->name, "..") != 0 &&
				!strstr(entry->dir, "/../"));
	close(fd);
}

static const struct {
	const char *name;
	void (*run)(struct reader *reader, struct bytes input);
} targets[] = {
	{ "terms", fuzz_terms },
	{ "fields", fuzz_fields },
	{ "mapfile", fuzz_mapfile },
	{ "linux-json", fuzz_linux_json },
	{ "vendor-json", fuzz_vendor_json },
	{ "imc-json", fuzz_imc_json },
	{ "dtb", fuzz_dtb },
	{ "partition", fuzz_partition },
	{ "manifest", fuzz_manifest },
};

static size_t target;

static void describe(struct ctx *ctx, const char *path, struct pmus *pmus)
{
	struct reader reader = new_reader(ctx);

	reader.descriptions = pmus;
	require(!read_path(&reader, path_join(&lasting, getenv("FUZZ_PMUS"), path)));
}

int LLVMFuzzerInitialize(UNUSED int *argc, UNUSED char ***argv)
{
	struct diag diag;
	struct ctx ctx = { &lasting, &diag };

	while (!text_same(targets[target].name, getenv("FUZZ_TARGET")))
		require(++target < ARRAY_SIZE(targets));
	diag_init(&diag);
	json_init();
	require(!read_rules(&ctx, path_join(&lasting, getenv("FUZZ_PMUS"), "rules.json"), &rules));
	describe(&ctx, "x86/core-skl.json", &machine.pmus);
	describe(&ctx, "x86/uncore-snb.json", &machine.pmus);
	describe(&ctx, "powerpc/imc.json", &imc_kinds);
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena = {};
	struct diag diag;
	struct ctx ctx = { &arena, &diag };
	struct reader reader = new_reader(&ctx);

	diag_init(&diag);
	diag_begin_checking(&diag);
	diag.holding = true;
	targets[target].run(&reader, (struct bytes){ arena_copy(&arena, data, size), size });
	arena_free(&diag.arena);
	arena_free(&arena);
	return 0;
}
