/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUTREE_OS_EMBED_H
#define PMUTREE_OS_EMBED_H

/* Defines @name as the text of a file, which the assembler finds on the include path. */
#define EMBED(name, path)                                                                      \
	__asm__(".pushsection .rodata\n.globl " #name "\n.hidden " #name "\n.balign 8\n" #name \
		":\n.incbin \"" path "\"\n.byte 0\n.popsection");                              \
	extern const char name[]

#endif
