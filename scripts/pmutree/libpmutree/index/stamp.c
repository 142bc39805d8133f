// SPDX-License-Identifier: LGPL-2.1-only
#include "index/stamp.h"

#include <endian.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/map.h"

#define LANES 4
#define BUFFER_WORDS 2048

/* Returns 0 for an absent path. No edit can keep the ctime, which only the kernel sets. */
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

/*
 * The file passes through one small buffer, since fresh memory for all of it would cost more than
 * the hash. Its words go to LANES hashes in turn, which the CPU computes side by side.
 */
static uint64_t file_hash(struct arena *arena, const char *path)
{
	const int fd = file_open(arena, path);
	uint64_t words[BUFFER_WORDS], lanes[LANES] = {}, size = 0;
	ssize_t got;

	do {
		got = read(fd, words, sizeof(words));
		if (got < 0 || size > LIMIT_FILE_BYTES)
			return 0;
		size += (size_t)got;
		memset((char *)words + got, 0, -(size_t)got % sizeof(lanes));
		for (size_t i = 0; i * sizeof(*words) < (size_t)got; i += LANES) {
			lanes[0] = hash_mix(lanes[0], le64toh(words[i]));
			lanes[1] = hash_mix(lanes[1], le64toh(words[i + 1]));
			lanes[2] = hash_mix(lanes[2], le64toh(words[i + 2]));
			lanes[3] = hash_mix(lanes[3], le64toh(words[i + 3]));
		}
	} while (got);
	for (size_t lane = 0; lane < LANES; lane++)
		size = hash_mix(size + 1, lanes[lane]);
	return size;
}

static uint64_t names_hash(struct arena *arena, const char *path)
{
	struct dir_entries entries;
	uint64_t hash = 1;

	if (dir_list(MUTED(arena), path, &entries))
		return 0;
	vec_each(entry, &entries)
		hash = hash_mix(hash_mix(hash, hash_text(entry->name)), entry->is_dir);
	return hash;
}

/* Returns 0 for a path that cannot be read. */
static uint64_t content_of(const char *path, enum file_use use)
{
	struct arena scratch = {};
	uint64_t hash = 0;

	if (use == FILE_READ)
		hash = file_hash(&scratch, path);
	else if (use == FILE_LISTED)
		hash = names_hash(&scratch, path);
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

	/* 0 would mean a missing file. 1 is no real status, so only the content can match. */
	if (stamp->content)
		shipped.status = 1;
	return shipped;
}

bool stamp_holds(const struct stamp *stamp)
{
	return status_of(stamp->path, stamp->use) == stamp->status ||
	       (stamp->content && content_of(stamp->path, stamp->use) == stamp->content);
}
