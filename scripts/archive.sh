#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Writes NAME.tar.xz, which unpacks as NAME/. The same files give the same bytes.
#
#	archive.sh source SOURCE-TREE OBJECT-TREE DIR/NAME
#	archive.sh portable SOURCE-TREE OBJECT-TREE DIR/NAME PROGRAM STATIC-PROGRAM [LICENCES]
#
# PROGRAM runs on this machine. LICENCES is a folder with those of the libraries that are linked in.
set -euo pipefail
umask 022

kind=$1 src=$2 obj=$3 archive=$4.tar.xz name=${4##*/}
# shellcheck source=scripts/stage.sh
. "$src/scripts/stage.sh"
staged=$(mktemp -d)
trap 'rm -rf "$staged"' EXIT
top=$staged/$name

# A clone has what git tracks. An unpacked release has no git, and may have been built in.
source_files() {
	local parts=(.ci .clang-format .clang-tidy .gitignore CHANGELOG.md COPYING COPYING.LIB Kbuild Makefile
		README.md debian docs events fdt module scripts selftests)
	local built=(-path scripts/share -o -path scripts/host -o -path scripts/pmutree/pmutree) pattern

	if [ -e .git ]; then
		git ls-files -z -- "${parts[@]}"
		return
	fi
	for pattern in '*.'{o,a,so,so.0,ko,mod,mod.c,dtbo,order,symvers} '.*.'{cmd,d} __pycache__; do
		built+=(-o -name "$pattern")
	done
	find "${parts[@]}" \( "${built[@]}" \) -prune -o ! -type d -print0
}

mkdir -p "$top" "${archive%/*}"
case $kind in
source)
	(cd "$src" && source_files | xargs -0 cp -P --parents -t "$top")
	stage_linux "$top/lists"
	;;
portable)
	install -D -m 755 "$6" "$top/bin/pmutree"
	stage_data "$top/share/pmutree"
	"$5" index --quiet "$top/share/pmutree"
	install -d "$top"/share/{doc/pmutree,man/man1}
	doc_files | (cd "$src" && xargs cp --parents -t "$top/share/doc/pmutree")
	sed "s|@datadir@|share|; s|@docdir@|share/doc/pmutree|; s|@version@|${archive_version?}|" \
		"$src/docs/pmutree.1" >"$top/share/man/man1/pmutree.1"
	[ $# -lt 7 ] || cp -R "$7" "$top/share/doc/pmutree/licences"
	;;
esac

released=$(sed -n '/^ -- /{s/.*>  //p;q}' "$src/debian/changelog")
LC_ALL=C TAR_OPTIONS='' tar -C "$staged" -c --format=gnu --sort=name --owner=0 --group=0 --numeric-owner \
	--mode=a=rX,u+w,a-s --mtime="@${SOURCE_DATE_EPOCH:-$(date -d "$released" +%s)}" "$name" |
	XZ_DEFAULTS='' XZ_OPT='' xz -T1 --check=crc32 >"$archive.tmp"
mv "$archive.tmp" "$archive"
