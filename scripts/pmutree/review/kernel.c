// SPDX-License-Identifier: GPL-2.0-only
/*
 * A review first lists a kernel's files. While the models are checked, each file is inspected as a
 * reader opens it. At the end, the review reads the remaining files and runs the checks that span
 * several files.
 */
#include "review/kernel.h"

#include "fdt/formats.h"

/* jevents.py reads no folder that is nested deeper than this. */
#define MOST_LEVELS 4

static void add_file(struct ctx *ctx, const struct kernel_arch *arch, struct kernel_folder *folder,
		     const char *path)
{
	struct kernel_file *file = arena_new(ctx->arena, struct kernel_file);

	*file = (struct kernel_file){ path, arch, .said = diag_holder(ctx->diag) };
	vec_push(ctx->arena, &folder->files, file);
}

static void add_folder(struct ctx *ctx, struct kernel_arch *arch, struct kernel_folder folder,
		       uint32_t levels)
{
	struct dir_entries entries;

	/* The model's reader reports a folder that cannot be read. */
	dir_list(MUTED(ctx->arena), folder.path, &entries);
	vec_each(entry, &entries) {
		if (!entry->is_dir)
			add_file(ctx, arch, &folder, entry->path);
		else if (!strcmp(entry->name, "sys"))
			folder.has_sys = true;
		else
			folder.has_others = true;
	}
	vec_push(ctx->arena, &arch->folders, folder);
	vec_each(entry, &entries)
		if (entry->is_dir && levels)
			add_folder(ctx, arch,
				   (struct kernel_folder){
					   entry->path,
					   path_join(ctx->arena, folder.name, entry->name) },
				   levels - 1);
}

static struct kernel_arch *new_arch(struct ctx *ctx, const struct db *db, const char *path)
{
	struct arena *arena = ctx->arena;
	struct kernel_arch *arch = arena_new(arena, struct kernel_arch);
	const char *real = path_real(arena, path);

	if (!real)
		return NULL;
	*arch = (struct kernel_arch){ path, path_base(real), &db->registry.rules,
				      path_dir(arena, path_dir(arena, path)) };
	/* Keep the user's spelling of the path, unless a link makes it lead elsewhere. */
	if (!path_same(arch->scripts, path_dir(arena, path_dir(arena, real))))
		arch->scripts = path_dir(arena, path_dir(arena, real));
	arch->has_jevents = path_exists(path_join(arena, arch->scripts, "jevents.py"));
	return arch;
}

/*
 * Lists with no jevents.py beside them are a kernel's if each row names a folder, and some folder
 * has a JSON file.
 */
static bool is_kernels(struct arena *arena, const struct kernel_arch *arch,
		       const struct source *source)
{
	if (arch->has_jevents)
		return true;
	if (!arch_known(arch->name) || source->lone)
		return false;
	vec_each(row, &source->rows)
		if (text_same(row->root, arch->path) && row->kind != ROW_SYS &&
		    (row->kind != ROW_CORE ||
		     strcmp(row->path, path_join(arena, row->root, row->model)) != 0))
			return false;
	for (size_t i = 1; i < arch->folders.n; i++)
		vec_each(file, &arch->folders.v[i].files)
			if (text_ends((*file)->path, ".json"))
				return true;
	return false;
}

static void add_arch(struct ctx *ctx, struct kernel_review *review, struct kernel_arch *arch,
		     const struct row *only)
{
	arch->is_whole = !only;
	arch->built_pmus = &review->built_pmus;
	add_folder(ctx, arch, (struct kernel_folder){ arch->path, "" }, only ? 0 : MOST_LEVELS + 1);
	if (only && path_is_dir(only->path)) {
		add_folder(ctx, arch, (struct kernel_folder){ only->path, only->model }, 1);
	} else if (only) {
		vec_push(ctx->arena, &arch->folders,
			 (struct kernel_folder){ only->path, only->model });
		add_file(ctx, arch, &arch->folders.v[1], only->path);
	}
	if (!is_kernels(ctx->arena, arch, review->source))
		return;
	vec_push(ctx->arena, &review->arches, arch);
	vec_each(folder, &arch->folders)
		vec_each(file, &folder->files)
			if (text_ends((*file)->path, ".json"))
				*map_slot(ctx->arena, &review->files, (*file)->path) = *file;
}

/* Adds the folders of arch/ that no row leads to, such as common/ and test/. */
static void add_others(struct ctx *ctx, const struct db *db, struct kernel_review *review,
		       const struct map *known)
{
	const struct kernel_arch *first = review->arches.n ? review->arches.v[0] : NULL;
	struct dir_entries entries;

	if (!first || !first->is_whole || !first->has_jevents ||
	    strlen(first->path) <= strlen(review->source->path) ||
	    dir_list(ctx, path_dir(ctx->arena, first->path), &entries))
		return;
	vec_each(entry, &entries) {
		struct kernel_arch *arch = entry->is_dir && !map_get(known, entry->path) ?
						   new_arch(ctx, db, entry->path) :
						   NULL;

		if (arch)
			add_arch(ctx, review, arch, NULL);
	}
}

static void inspect(void *data, const struct input *input)
{
	const struct kernel_review *review = data;
	struct kernel_file *file = map_get(&review->files, input->path);

	if (file && !__atomic_exchange_n(&file->is_taken, true, __ATOMIC_RELAXED) && input->format)
		kernel_check_file(file, input);
}

struct kernel_review *kernel_review_begin(struct ctx *ctx, const struct db *db, const char *only)
{
	struct kernel_review *review = arena_new(ctx->arena, struct kernel_review);
	struct map known = {};

	*review =
		(struct kernel_review){ db->registry.sources.v, .inspector = { inspect, review } };
	vec_each(row, &review->source->rows) {
		struct kernel_arch *arch;

		if (!row->root || (only && strcmp(only, row->model) != 0) ||
		    !map_add(ctx->arena, &known, row->root))
			continue;
		arch = new_arch(ctx, db, row->root);
		if (arch)
			add_arch(ctx, review, arch, only ? row : NULL);
	}
	add_others(ctx, db, review, &known);
	return review;
}

/* A list goes through its reader, which finds the faults that any list can have. */
static void read_file(struct ctx *outer, struct kernel_review *review, struct kernel_file *file,
		      struct standards *standards)
{
	struct ctx ctx = { outer->arena, &file->said };
	struct input input;

	if (!kernel_has_groups(file->path)) {
		read_path(
			&(struct reader){ .ctx = &ctx,
					  .rules = file->arch->rules,
					  .list = &(struct list){ .inspector = &review->inspector },
					  .descriptions = &(struct pmus){},
					  .pmu = CORE_PMU,
					  .std_events = standards,
					  .one_kind_of_core = true,
					  .in_collection = true,
					  .device_trees = &device_tree_readers },
			file->path);
		return;
	}
	if (input_open(&ctx, file->path, &input))
		kernel_check_file(file, &input);
	input_close(&input);
}

static void end_arch(struct ctx *ctx, struct kernel_review *review, const struct kernel_arch *arch)
{
	struct standards standards = { .own_dir = arch->path };

	vec_each(folder, &arch->folders) {
		vec_each(item, &folder->files) {
			struct kernel_file *file = *item;

			if (!file->is_taken && text_ends(file->path, ".json"))
				read_file(ctx, review, file, &standards);
			for (size_t i = 0;
			     (arch->is_whole || *folder->name) && i < file->said.held.n; i++)
				diag_emit(ctx->diag, &file->said.held.v[i]);
		}
	}
	kernel_check_layout(ctx, arch, review->source);
	kernel_check_names(ctx, arch);
}

void kernel_review_end(struct ctx *ctx, struct kernel_review *review)
{
	vec_each(arch, &review->arches) {
		end_arch(ctx, review, *arch);
		vec_each(folder, &(*arch)->folders)
			vec_each(file, &folder->files)
				arena_free(&(*file)->said.arena);
	}
}
