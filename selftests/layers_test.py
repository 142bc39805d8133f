#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The check of the layers in "make lint" finds what it is for."""

from testlib import each, has, main, run, source_tree, write

SOUND = {"main.c": "cmd/a.h", "cmd/a.h": "libpmutree/internal.h", "libpmutree/internal.h": "db/a.h",
         "libpmutree/db/a.h": "util/a.h"}


@each({
    "a later layer": ("libpmutree/util/b.c", "db/a.h", "util/b.c:1: error: util comes before db"),
    "the program from the library": ("libpmutree/db/b.c", "cmd/a.h", "db comes before cmd"),
    "past the internal header": ("cmd/b.c", "util/a.h", "only through libpmutree/internal.h"),
    "an unknown folder": ("other/b.c", "cmd/a.h", "other/b.c is in no layer"),
    "a circle": ("libpmutree/util/b.h", "util/a.h", "loop"),
})
def is_refused(path, header, cause):
    write("Kbuild", "library-layers := util db\nprogram-layers := cmd\n")
    for file, included in {**SOUND, "libpmutree/util/a.h": "util/b.h"}.items():
        write(f"scripts/pmutree/{file}", f'#include "{included}"\n')
    check = source_tree() / "scripts/check-layers.sh"
    run(check, ".")
    write(f"scripts/pmutree/{path}", f'#include "{header}"\n')
    has(run(check, ".", status=1, env={"LC_ALL": "C"}).stderr, cause)


main()
