// SPDX-License-Identifier: GPL-2.0-only
#include "util/memfile.h"

FILE *memfile_open(struct memfile *file)
{
	file->out = open_memstream(&file->bytes.data, &file->bytes.size);
	if (!file->out)
		out_of_memory();
	return file->out;
}

struct bytes memfile_close(struct arena *arena, struct memfile *file)
{
	struct bytes copy;

	if (ferror(file->out) || fclose(file->out) || !file->bytes.data)
		out_of_memory();
	copy = (struct bytes){ arena_copy(arena, file->bytes.data, file->bytes.size),
			       file->bytes.size };
	free(file->bytes.data);
	return copy;
}
