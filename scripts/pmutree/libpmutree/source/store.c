// SPDX-License-Identifier: LGPL-2.1-only
#include "source/store.h"

#include "util/file.h"
#include "util/json-fields.h"
#include "util/text.h"

static int read_text(const struct json *json, const cJSON *object, const char *key,
		     const char **text)
{
	const cJSON *item = cJSON_GetObjectItem(object, key);

	if (json_require(json, object, item, key))
		return -1;
	return json_text(json, item, text);
}

static int read_upstream(const struct json *json, const cJSON *object, struct upstreams *upstreams)
{
	struct upstream upstream = {};

	if (read_text(json, object, "name", &upstream.name) ||
	    read_text(json, object, "url", &upstream.url) ||
	    read_text(json, object, "has", &upstream.has) ||
	    json_text(json, cJSON_GetObjectItem(object, "generators"), &upstream.generators))
		return -1;
	json_each(item, cJSON_GetObjectItem(object, "paths")) {
		const char *path = NULL;

		if (json_text(json, item, &path))
			return -1;
		vec_push(json->ctx->arena, &upstream.paths, path);
	}
	vec_push(json->ctx->arena, upstreams, upstream);
	return 0;
}

int upstreams_read(struct ctx *ctx, const char *data, struct upstreams *upstreams)
{
	struct json json;
	bool failed = json_load(&json, ctx, path_join(ctx->arena, data, "events/upstreams.json")) ||
		      json_version(&json, cJSON_GetObjectItem(json.root, "pmutree-upstreams"), 1);

	*upstreams = (struct upstreams){};
	json_each(object, cJSON_GetObjectItem(json.root, "upstreams"))
		failed = failed || read_upstream(&json, object, upstreams);
	json_free(&json);
	return failed ? -1 : 0;
}

/* As the XDG specification says, a relative path counts as none. */
static const char *user_dir(struct arena *arena, const char *variable, const char *below_home)
{
	const char *base = secure_getenv(variable), *home = secure_getenv("HOME");

	if (base && *base == '/')
		return path_join(arena, base, "pmutree");
	return home && *home == '/' ? arena_printf(arena, "%s/%s/pmutree", home, below_home) : NULL;
}

const char *user_store(struct arena *arena)
{
	return user_dir(arena, "XDG_DATA_HOME", ".local/share");
}

const char *user_config(struct arena *arena)
{
	return user_dir(arena, "XDG_CONFIG_HOME", ".config");
}

bool version_is_outdated(struct arena *arena, const char *data, const struct record *version)
{
	const char *installed;

	/* Both dates are written as 2026-01-31. */
	return !file_read_value(MUTED(arena), data, "linux-date", &installed) && installed &&
	       strcmp(version->date, installed) < 0;
}
