# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
#
# What an install and the archives have in common. The caller sets $src and $obj to the two trees.

# stage_linux DIR: Linux's lists and their generated metrics, if the build has them.
stage_linux() {
	local linux=$obj/scripts/share/pmutree/linux mapfile

	[ -e "$linux" ] || return 0
	install -d "$1/linux"
	for mapfile in "$linux"/*/mapfile.csv; do
		cp -RL "${mapfile%/*}" "$1/linux"
	done
	[ ! -d "$linux/common" ] || cp -RL "$linux/common" "$1/linux"
	cp -R "$linux"-* "$1"
}

# stage_data DIR: share/pmutree, less its index and ready trees.
stage_data() {
	install -d "$1/fdt"
	cp -RL "$src/events" "$src"/scripts/{generate-metrics,run-path} "$1"
	install -m 644 "$src"/fdt/*.{json,csv,md} "$obj"/fdt/*.dtbo "$1/fdt"
	stage_linux "$1"
}

# The manual and the licences, one on a line. They keep their paths, so that their links work.
doc_files() {
	(cd "$src" && printf '%s\n' README.md CHANGELOG.md COPYING* docs/*.{md,png} docs/examples/*.c fdt/*.md)
}
