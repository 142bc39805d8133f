// SPDX-License-Identifier: GPL-2.0-only
/*
 * Answers a script again and again, and each time another allocation fails, cJSON's and libc's
 * included. The call must give -ENOMEM or the right answer, give the right one when it is repeated,
 * and leak nothing. Prints the answers, and then how many allocations there were.
 */
#include <dlfcn.h>
#include <errno.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "script.h"

#define ANSWER_BYTES (1 << 20)
#define MOST_LINES 32

/* glibc's own, under the names that it exports for this. */
void *real_malloc(size_t size) __asm__("__libc_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *real_realloc(void *old, size_t size) __asm__("__libc_realloc");
void real_free(void *old) __asm__("__libc_free");

static long made, failing = -1, live;
static char answer[ANSWER_BYTES], *expected[MOST_LINES];
static FILE *out;

static bool fails(void)
{
	if (made++ != failing)
		return false;
	errno = ENOMEM;
	return true;
}

void *malloc(size_t size)
{
	return fails() ? NULL : (live++, real_malloc(size));
}

void *calloc(size_t nmemb, size_t size)
{
	return fails() ? NULL : (live++, real_calloc(nmemb, size));
}

void *realloc(void *ptr, size_t size)
{
	return fails() ? NULL : (live += !ptr, real_realloc(ptr, size));
}

void free(void *ptr)
{
	live -= !!ptr;
	real_free(ptr);
}

/* glibc's own leaks a little when it runs out of memory, and no caller can help that. */
int regcomp(regex_t *preg, const char *pattern, int cflags)
{
	static int (*real)(regex_t *, const char *, int);
	long before;
	int code;

	if (!real)
		*(void **)&real = dlsym(RTLD_NEXT, "regcomp");
	before = live;
	code = real(preg, pattern, cflags);
	if (code)
		live = before;
	return code;
}

static void require(bool condition, const char *what)
{
	if (condition)
		return;
	fprintf(stderr, "allocation %ld: %s\n%.300s\n%s\n", failing, what, answer, pmutree_error());
	exit(1);
}

static int ask(struct pmutree *db, const char *line)
{
	int result;

	rewind(out);
	result = script_line(db, line, out);
	fputc('\0', out);
	return result;
}

/* A descriptor that was left open would make this higher. */
static int next_descriptor(void)
{
	const int fd = dup(0);

	close(fd);
	return fd;
}

static void run(const struct pmutree_options *options, const char *script)
{
	struct pmutree *db;
	int err = pmutree_open(&db, options);

	if (err == -ENOMEM && !db)
		err = pmutree_open(&db, options);
	require(!err, "it does not open");
	for (size_t i = 0; *script && i < MOST_LINES; i++, script = strchr(script, '\n') + 1) {
		if (ask(db, script) == -ENOMEM)
			ask(db, script);
		if (!expected[i])
			expected[i] = strdup(answer);
		require(!strcmp(answer, expected[i]), "another answer");
	}
	pmutree_close(db);
}

int main(int argc, char **argv)
{
	const struct pmutree_options options = script_options(argv + !!argc);
	char *script = script_read();
	const int descriptor = next_descriptor();
	long kept;

	out = fmemopen(answer, sizeof(answer), "w");
	setbuf(out, NULL);
	run(&options, script);
	kept = live;
	do {
		made = 0;
		failing++;
		run(&options, script);
		require(live == kept && next_descriptor() == descriptor, "a leak");
	} while (made > failing);
	made = failing + 1;
	for (size_t i = 0; expected[i]; i++)
		fputs(expected[i], stdout);
	printf("%ld\n", failing);
	free(script);
	return 0;
}
