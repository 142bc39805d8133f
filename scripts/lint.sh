#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# "make lint": lint.sh SOURCE-TREE KSELFTEST-DIR COMPILER-FLAGS...
set -euo pipefail

cd "$1"
harness=$2
shift 2

say() {
	printf '  LINT    %s\n' "$1"
}

files() {
	find "$@" -type f | LC_ALL=C sort
}

mapfile -t source < <(files scripts -name '*.c')
mapfile -t tests < <(files selftests -name '*.c')
mapfile -t headers < <(files scripts selftests -name '*.h')
mapfile -t shell < <(files .ci scripts selftests \( -name '*.sh' -o -name '*.bash' -o -name run \))

say clang-format
clang-format --dry-run -Werror "${source[@]}" "${tests[@]}" "${headers[@]}"
say shellcheck
shellcheck "${shell[@]}"
say flake8
flake8 --max-line-length 100 selftests
say "cc -Werror"
printf '%s\n' "${source[@]}" | xargs -P "$(nproc)" -I{} cc "$@" -O2 -Werror -S -o /dev/null {}
say sparse
printf '%s\n' "${source[@]}" | xargs -P "$(nproc)" -I{} \
	sparse -Wsparse-error -D__STDC_NO_VLA__ -I"/usr/include/$(cc -print-multiarch)" "$@" {}
say clang-tidy
printf '%s\n' "${source[@]}" "${tests[@]}" | xargs -P "$(nproc)" -I{} \
	clang-tidy --quiet {} -- "$@" -isystem "$harness" 2>&1 | sed '/^[0-9]* warnings\? generated/d'
