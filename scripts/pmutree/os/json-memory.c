// SPDX-License-Identifier: GPL-2.0-only
#include "os/json-memory.h"

#include <cjson/cJSON.h>

#include "libpmutree/internal.h"

static _Thread_local struct arena arena;
static _Thread_local size_t in_use;

static void *allocate(size_t size)
{
	in_use++;
	return arena_raw(&arena, size);
}

static void release(void *object)
{
	if (object && !--in_use)
		arena_empty(&arena);
}

void json_free_arena(void)
{
	arena_free(&arena);
}

void json_use_arenas(void)
{
	cJSON_InitHooks(&(cJSON_Hooks){ allocate, release });
}
