// SPDX-License-Identifier: LGPL-2.1-only
#include "source/registry.h"

#include "index/packed.h"
#include "read/reader.h"
#include "source/store.h"
#include "util/text.h"

/*
 * Each source overrides the earlier ones, and is used only if the path @needs exists. The names
 * that Linux has dropped are of use only beneath Linux's lists, and an older Linux generates no
 * metrics.
 */
static const struct {
	const char *path, *origin, *needs;
} installed_lists[] = { { "events/retired", "bundled", "linux" },
			{ "events", "bundled" },
			{ "fdt", "bundled" },
			{ "linux-generated", "linux", "linux-generated/x86" },
			{ "linux", "linux" } };

static int open_source(struct ctx *ctx, void *data)
{
	struct source *source = data;

	return source_open(ctx, source->path, source);
}

static int open_rules(struct ctx *ctx, void *data)
{
	struct registry *registry = data;

	return read_rules(ctx, path_join(ctx->arena, registry->data, RULES_FILE), &registry->rules);
}

/* A folder of share/pmutree, the architecture to read from it or NULL, and its source. */
struct installed_folder {
	const char *path, *arch;
	struct source *source;
};

static int open_folder(struct ctx *ctx, void *data)
{
	const struct installed_folder *folder = data;

	return source_open_installed(ctx, folder->path, folder->arch, folder->source);
}

static int get_installed(struct ctx *ctx, const struct registry *registry, const char *path,
			 const char *arch, struct source *source)
{
	struct installed_folder folder = { path, arch, source };

	*source = (struct source){ .path = path };
	if (index_get(ctx, &registry->indexes,
		      &(struct cached){ path_join(ctx->arena, path, arch ? arch : ""), open_folder,
					&folder, code_source, source }))
		return -1;
	source_finish(ctx->arena, source);
	return 0;
}

/* Only updates are in an index. The user's own sources are in none. */
static int add_source(struct ctx *ctx, const struct registry *registry, const char *path,
		      const char *origin, struct sources *sources)
{
	const bool is_update = text_same(origin, "update");
	struct source source = { .path = path };
	int err = index_get(ctx, is_update ? &registry->indexes : &(struct indexes){},
			    &(struct cached){ path, open_source, &source, code_source, &source });

	source.origin = origin;
	/* A repository with one CPU in it is still not for the others. */
	source.lone &= !is_update;
	if (!err)
		err = source_find_model_folders(ctx, registry, &source);
	source.collection = !source.lone;
	/* A mapfile of the user's may be of any size. */
	source.has_tables = !origin;
	source_finish(ctx->arena, &source);
	if (!err || source.rows.n)
		vec_push(ctx->arena, sources, source);
	return err;
}

const char *scope_dir(struct arena *arena, const char *data, enum scope scope)
{
	if (scope == SCOPE_INSTALLED)
		return data;
	return scope == SCOPE_SYSTEM ? SYSTEM_STORE : user_store(arena);
}

static void open_indexes(struct arena *arena, const struct places *places, struct indexes *indexes)
{
	*indexes = (struct indexes){ .data = places->data,
				     .writer = places->writer,
				     .misses = places->misses };
	for (enum scope scope = places->writer ? places->scope : NR_SCOPES; scope--;) {
		const char *dir = scope_dir(arena, places->data, scope);

		if (dir)
			indexes_add(arena, indexes, path_join(arena, dir, INDEX_FILE));
	}
}

static int open_installed(struct ctx *ctx, const char *arch, struct registry *registry)
{
	struct arena *arena = ctx->arena;

	if (get_installed(ctx, registry, path_join(arena, registry->data, "events/pmus"), arch,
			  &registry->descriptions))
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(installed_lists); i++) {
		const struct strings parts = text_split(arena, installed_lists[i].path, "/");
		const char *needs = installed_lists[i].needs, *path = registry->data;
		struct source source;

		for (size_t part = 0; path && part < parts.n; part++)
			path = path_real_in(arena, path, parts.v[part]);
		if (!path || (needs && !path_exists(path_join(arena, registry->data, needs))))
			continue;
		if (get_installed(ctx, registry, path, arch, &source))
			return -1;
		source.origin = installed_lists[i].origin;
		source.collection = true;
		vec_push(arena, &registry->installed, source);
	}
	return 0;
}

/* Gives the writer the rows of each architecture by itself. */
static int index_architectures(struct ctx *ctx, const struct registry *registry)
{
	struct map seen = {};

	vec_each(row, &registry->descriptions.rows) {
		struct registry narrow = { registry->data, .indexes = registry->indexes };

		if (row->arch && map_add(ctx->arena, &seen, row->arch) &&
		    open_installed(ctx, row->arch, &narrow))
			return -1;
	}
	return 0;
}

/* An update whose record cannot be read counts as outdated. */
static bool is_outdated(struct ctx *ctx, const struct registry *registry, const char *path)
{
	struct record version;

	return record_read(MUTED(ctx->arena), path, UPDATE_FILE, &version) ||
	       version_is_outdated(ctx->arena, registry->data, &version);
}

/* A link is followed once, so that an update meanwhile cannot give half of each version. */
static int add_store(struct ctx *ctx, const char *store, const struct registry *registry,
		     struct sources *outdated, struct sources *current)
{
	struct upstreams upstreams;

	store = store && path_exists(store) ? path_real(ctx->arena, store) : NULL;
	if (!store)
		return 0;
	if (upstreams_read(ctx, registry->data, &upstreams))
		return -1;
	vec_each(upstream, &upstreams) {
		const char *path = path_real_in(ctx->arena, store, upstream->name);

		if (path && add_source(ctx, registry, path, "update",
				       is_outdated(ctx, registry, path) ? outdated : current))
			return -1;
	}
	return 0;
}

static int add_over(struct ctx *ctx, struct registry *registry, const char *path,
		    const char *origin)
{
	if (add_source(ctx, registry, path, origin, &registry->sources))
		return -1;
	registry->sources.v[registry->sources.n - 1].added = true;
	return 0;
}

static int add_config(struct ctx *ctx, struct registry *registry, const char *dir)
{
	const char *path = dir ? path_join(ctx->arena, dir, "events.d") : NULL;

	return path && path_exists(path) ? add_over(ctx, registry, path, "events.d") : 0;
}

/* An update that is older than Linux's installed lists goes beneath them, and so only adds. */
static int add_lists(struct ctx *ctx, struct registry *registry, enum scope widest)
{
	struct sources *sources = &registry->sources, current = {};

	registry->defaults = true;
	vec_each(source, &registry->installed)
		if (!text_same(source->origin, "linux"))
			vec_push(ctx->arena, sources, *source);
	for (enum scope scope = SCOPE_SYSTEM; scope <= widest; scope++)
		if (add_store(ctx, scope_dir(ctx->arena, registry->data, scope), registry, sources,
			      &current))
			return -1;
	vec_each(source, &registry->installed)
		if (text_same(source->origin, "linux"))
			vec_push(ctx->arena, sources, *source);
	vec_each(source, &current)
		vec_push(ctx->arena, sources, *source);
	return 0;
}

static int add_defaults(struct ctx *ctx, struct registry *registry)
{
	if (add_lists(ctx, registry, SCOPE_USER) || add_config(ctx, registry, "/etc/pmutree"))
		return -1;
	return add_config(ctx, registry, user_config(ctx->arena));
}

int registry_open(struct ctx *ctx, const struct places *places, struct registry *registry)
{
	char *rest = arena_strdup(ctx->arena,
				  places->sources.n ? NULL : secure_getenv("PMUTREE_EVENTS"));
	/* A source that the user names may be for any CPU, and borrows from the installed lists. */
	const char *arch = places->sources.n || places->added.n || rest ? NULL : places->arch;

	*registry = (struct registry){ .data = places->data, .device_trees = places->device_trees };
	open_indexes(ctx->arena, places, &registry->indexes);
	if (index_get(ctx, &registry->indexes,
		      &(struct cached){ path_join(ctx->arena, registry->data, RULES_FILE),
					open_rules, registry, code_rules, &registry->rules }) ||
	    open_installed(ctx, arch, registry))
		return -1;
	if (places->writer && index_architectures(ctx, registry))
		return -1;
	if (places->writer)
		return add_lists(ctx, registry, places->scope);
	vec_each(path, &places->sources)
		if (add_source(ctx, registry, *path, NULL, &registry->sources))
			return -1;
	for (const char *path; (path = strsep(&rest, ":"));)
		if (*path && add_source(ctx, registry, path, NULL, &registry->sources))
			return -1;
	if (!registry->sources.n && add_defaults(ctx, registry))
		return -1;
	vec_each(path, &places->added)
		if (add_over(ctx, registry, *path, NULL))
			return -1;
	return 0;
}
