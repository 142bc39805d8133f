// SPDX-License-Identifier: LGPL-2.1-only
#include "db/stamp.h"

#include <endian.h>
#include <sys/stat.h>

#include "util/map.h"

/* 0 for a path that is absent. Only the kernel can set the time of a change of status. */
static uint64_t status_of(const char *path, enum file_use use)
{
	uint64_t facts[6];
	struct stat st;

	if (stat(path, &st))
		return 0;
	if (use == FILE_PROBED)
		return st.st_mode & S_IFMT;
	facts[0] = st.st_ino;
	facts[1] = (uint64_t)st.st_size;
	facts[2] = (uint64_t)st.st_mtim.tv_sec;
	facts[3] = (uint64_t)st.st_mtim.tv_nsec;
	facts[4] = (uint64_t)st.st_ctim.tv_sec;
	facts[5] = (uint64_t)st.st_ctim.tv_nsec;
	return hash_bytes(facts, sizeof(facts));
}

/* 0 for what cannot be read. */
static uint64_t content_of(const char *path, enum file_use use)
{
	struct arena scratch = {};
	struct dir_entries entries = {};
	struct bytes content;
	uint64_t hash = 0;

	if (use == FILE_READ && !file_read(MUTED(&scratch), path, LIMIT_FILE_BYTES, &content))
		hash = hash_bytes(content.data, content.size);
	if (use == FILE_LISTED && !dir_list(MUTED(&scratch), path, &entries))
		hash = 1;
	vec_each(entry, &entries) {
		const uint64_t words[] = { htole64(hash), htole64(hash_text(entry->name)),
					   htole64(entry->is_dir) };

		hash = hash_bytes(words, sizeof(words));
	}
	arena_free(&scratch);
	return hash;
}

struct stamp stamp_of(const char *path, enum file_use use)
{
	struct stamp stamp = { path, use, status_of(path, use) };

	stamp.content = content_of(path, use);
	return stamp;
}

struct stamp stamp_shipped(const struct stamp *stamp)
{
	struct stamp shipped = *stamp;

	/* It exists, with a status that no copy of it will have. */
	if (stamp->content)
		shipped.status = 1;
	return shipped;
}

bool stamp_holds(const struct stamp *stamp)
{
	return status_of(stamp->path, stamp->use) == stamp->status ||
	       (stamp->content && content_of(stamp->path, stamp->use) == stamp->content);
}
