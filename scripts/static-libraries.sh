#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# static-libraries.sh SOURCES DIR
#
# Compiles cJSON, libfdt and liblzma from Debian's source packages into DIR/include and DIR/lib, with
# $CC, $CFLAGS and $AR, and puts their licences in DIR/licences.
set -euo pipefail

sources=$1 dir=$2
read -ra cc <<<"$CC"
read -ra flags <<<"$CFLAGS"
rm -rf "$dir"
mkdir -p "$dir"/{include/cjson,lib,licences,work}
cd "$dir/work"

# archive NAME SOURCE...
archive() {
	"${cc[@]}" "${flags[@]}" -w -I"${2%/*}" -c "${@:2}"
	"$AR" rcsD "../lib/$1" ./*.o
	rm ./*.o
}

archive libcjson.a "$sources"/cjson/cJSON.c
cp "$sources"/cjson/cJSON.h ../include/cjson

archive libfdt.a "$sources"/device-tree-compiler/libfdt/*.c
cp "$sources"/device-tree-compiler/libfdt/{fdt,libfdt,libfdt_env}.h ../include

# Debian's patches leave files newer than "configure", and make would want the autotools.
{
	"$sources"/xz-utils/configure --host="$("${cc[@]}" "${flags[@]}" -dumpmachine)" --disable-shared \
		--disable-nls --disable-threads --disable-dependency-tracking --enable-small &&
		MAKEFLAGS='' make -j"$(nproc)" -C src/liblzma ACLOCAL=: AUTOCONF=: AUTOMAKE=: AUTOHEADER=:
} >log 2>&1 || { tail log >&2; exit 1; }
cp src/liblzma/.libs/liblzma.a ../lib
cp -R "$sources"/xz-utils/src/liblzma/api/{lzma.h,lzma} ../include

for name in cjson device-tree-compiler xz-utils; do
	cp "$sources/$name/debian/copyright" "../licences/$name"
done
cd ..
rm -rf work
