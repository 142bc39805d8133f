// SPDX-License-Identifier: GPL-2.0-only
/* Answers a script in the user's locale. With THREADS=N, so many threads do, and must agree. */
#include <locale.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "script.h"

#define MOST_THREADS 8

static struct pmutree_options options;
static char *script;

static void *answer(void *text)
{
	size_t size;
	FILE *out = open_memstream(text, &size);

	script_run(&options, script, out);
	fclose(out);
	return NULL;
}

int main(int argc, char **argv)
{
	const char *wanted = getenv("THREADS");
	const size_t count = wanted ? strtoul(wanted, NULL, 10) : 1;
	pthread_t threads[MOST_THREADS];
	char *answers[MOST_THREADS];
	int status = 0;

	if (argc < 1 || !count || count > MOST_THREADS ||
	    !setlocale(LC_ALL, getenv("CLIENT_LOCALE")))
		return 2;
	options = script_options(argv + 1);
	script = script_read();
	for (size_t i = 0; i < count; i++)
		if (pthread_create(&threads[i], NULL, answer, &answers[i]))
			exit(2);
	for (size_t i = 0; i < count; i++) {
		pthread_join(threads[i], NULL);
		status |= strcmp(answers[i], answers[0]) != 0;
	}
	fputs(answers[0], stdout);
	for (size_t i = 0; i < count; i++)
		free(answers[i]);
	return status;
}
