// SPDX-License-Identifier: LGPL-2.1-only
#include "util/memfile.h"

static void release(void *held)
{
	struct memfile *file = *(struct memfile **)held;

	if (file->out)
		fclose(file->out);
	free(file->bytes.data);
}

FILE *memfile_open(struct memfile *file)
{
	struct memfile **held;

	*file = (struct memfile){};
	held = arena_holder(&file->scratch, sizeof(*held), release);
	*held = file;
	file->out = open_memstream(&file->bytes.data, &file->bytes.size);
	if (!file->out)
		out_of_memory();
	return file->out;
}

struct bytes memfile_close(struct arena *arena, struct memfile *file)
{
	struct bytes copy;

	if (ferror(file->out) || fflush(file->out))
		out_of_memory();
	copy = (struct bytes){ arena_copy(arena, file->bytes.data, file->bytes.size),
			       file->bytes.size };
	arena_free(&file->scratch);
	return copy;
}
