// SPDX-License-Identifier: GPL-2.0-only
/*
 * The work that no converter can avoid, for "make bench" to compare with.
 *
 *	floor LISTS		parses every JSON file below LISTS
 *	floor LISTS DIR COUNT	then also creates COUNT small files in DIR
 */
#include <cjson/cJSON.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LINE "event=0x14,umask=0x1\n"

static int parse(const char *path, const struct stat *st, int kind, struct FTW *position)
{
	const char *dot = strrchr(path + position->base, '.');
	cJSON *root = NULL;
	char *text;
	int fd;

	if (kind != FTW_F || !dot || strcmp(dot, ".json") != 0)
		return 0;
	text = malloc((size_t)st->st_size);
	fd = open(path, O_RDONLY);
	if (text && read(fd, text, (size_t)st->st_size) == st->st_size)
		root = cJSON_ParseWithLength(text, (size_t)st->st_size);
	close(fd);
	free(text);
	cJSON_Delete(root);
	return !root;
}

static int create_files(const char *dir, uint64_t count)
{
	if (mkdir(dir, 0777) || chdir(dir))
		return 1;
	for (uint64_t i = 0; i < count; i++) {
		char name[32];
		int fd;

		snprintf(name, sizeof(name), "event.%ju", (uintmax_t)i);
		fd = open(name, O_WRONLY | O_CREAT | O_EXCL, 0666);
		if (fd < 0 || write(fd, LINE, strlen(LINE)) < 0 || close(fd))
			return 1;
	}
	return 0;
}

int main(int argc, char **argv)
{
	if (argc < 2 || nftw(argv[1], parse, 16, 0) ||
	    (argc == 4 && create_files(argv[2], strtoull(argv[3], NULL, 10)))) {
		perror("floor");
		return 1;
	}
	return 0;
}
