// SPDX-License-Identifier: LGPL-2.1-only
/*
 * Recognises the forms of a device tree. Reading one takes libfdt, dtc or xz, which the library
 * does not link, so its caller brings the readers.
 */
#include "imc/catalog.h"
#include "read/formats.h"
#include "util/text.h"

#define BLOB_MAGIC "\xd0\x0d\xfe\xed"

bool is_dt_dir(const struct input *input)
{
	struct arena scratch = {};
	const bool is_dt = path_exists(path_join(&scratch, input->path, "#address-cells")) ||
			   path_exists(path_join(&scratch, input->path, IMC_NODE "/compatible"));

	arena_free(&scratch);
	return is_dt;
}

bool is_dtb(const struct input *input)
{
	return text_starts(input->content.data, BLOB_MAGIC) ||
	       text_ends_nocase(input->path, ".dtb") || text_ends_nocase(input->path, ".dtbo");
}

bool is_dtbo(const struct input *input)
{
	return is_dtb(input) && memmem(input->content.data, input->content.size, "__overlay__",
				       sizeof("__overlay__"));
}

bool is_dts(const struct input *input)
{
	return text_ends_nocase(input->path, ".dts") || text_ends_nocase(input->path, ".dtso") ||
	       strstr(input->text, "/dts-v1/");
}

bool is_dtso(const struct input *input)
{
	return is_dts(input) && strstr(input->text, "/plugin/");
}

int read_device_tree(struct reader *reader, const struct input *input)
{
	if (!reader->device_trees)
		return diag_error(
			reader->ctx, IN_FILE(input->path),
			"the library does not read device trees; 'pmutree convert --to imc-json' makes a catalog that it reads");
	return reader->device_trees->read[input->format->tree_form](reader, input);
}
