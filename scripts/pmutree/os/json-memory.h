/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_OS_JSON_MEMORY_H
#define PMUTREE_OS_JSON_MEMORY_H

/*
 * Makes cJSON allocate from an arena of each thread, which saves a third of its time and memory.
 * cJSON has one allocator for the whole process, so this is not the library's to do.
 */
void json_use_arenas(void);

/* For a thread that is about to end. */
void json_free_arena(void);

#endif
