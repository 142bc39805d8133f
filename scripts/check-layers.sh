#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# check-layers.sh SOURCE-TREE: fails if a file includes a header of a later layer, if the program
# reaches the library other than through internal.h, or if headers include each other in a circle.
# Kbuild has the layers' order.
set -euo pipefail

library=$(sed -n 's/^library-layers := //p' "$1/Kbuild")
program=$(sed -n 's/^program-layers := //p' "$1/Kbuild")
cd "$1/scripts/pmutree"

# FILE:LINE:HEADER, with the library's files named as its own includes name them.
includes=$(grep -rn --include='*.[ch]' '^#include "' -- * |
	sed -E 's/#include "([^"]*)".*/\1/; s,^libpmutree/,,; s,:libpmutree/,:,')

awk -F: -v order="pmutree.h $library internal.h $program main.c" '
function layer(path) { sub("/.*", "", path); return path }
function fail(cause) { print $1 ":" $2 ": error: " cause; status = 1 }
BEGIN { for (i = split(order, names, " "); i; i--) rank[names[i]] = i }
{ from = rank[layer($1)]; to = rank[layer($3)]; door = rank["internal.h"] }
$3 ~ "^[./]*module/" { next }
!from || !to { fail((from ? $3 : $1) " is in no layer that Kbuild names"); next }
to > from { fail(layer($1) " comes before " layer($3) ", and may not include " $3) }
from > door && to > 1 && to < door { fail("the program has " $3 " only through libpmutree/internal.h") }
END { exit status }' <<<"$includes" >&2

cut -d: -f1,3 --output-delimiter=' ' <<<"$includes" | tsort >/dev/null
