#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Unpacks Debian packages of any suite and architecture, without installing them:
#
#	foreign.sh DIR SUITE ARCH PACKAGE...
#	foreign.sh DIR SUITE ARCH --kernel SERIES FLAVOUR
#	foreign.sh DIR SUITE ARCH --source
#	foreign.sh DIR SUITE ARCH --sources PACKAGE...
#	foreign.sh DIR SUITE ARCH --root PACKAGE...
#	foreign.sh DIR SUITE ARCH --kernel-root FLAVOUR
#
# --kernel gives DIR/vmlinuz, and DIR/headers to build against. --source gives the suite's current
# Linux as DIR/linux-source.tar.xz. --root adds all that the packages depend on, so that their
# programs run in a chroot. --kernel-root is --kernel with the suite's own compiler, in such a root.
# --sources gives each source package as DIR/PACKAGE, with Debian's patches.
set -euo pipefail

# shellcheck source=scripts/private-apt.sh
. "$(dirname "$0")/private-apt.sh"

mkdir -p "$1"
dir=$(realpath "$1") suite=$2 arch=$3
shift 3

apt_for() {
	private_apt "${dir%/*}" "$suite" "$@"
}

unpack() {
	local deb

	(cd "$dir" && apt_for "$1" apt-get -qq download "${@:2}")
	for deb in "$dir"/*.deb; do
		dpkg-deb -x "$deb" "$dir"
		rm "$deb"
	done
}

depends() {
	apt_for "$arch" apt-cache depends "$1" | sed -n "s/^ *|\?Depends: \($2.*\)/\1/p" | head -n1
}

unpack_root() {
	local deb packages

	mkdir -p "$dir"/{dev,mnt,proc,sys,tmp,usr/{bin,lib,lib64,sbin}}
	ln -s usr/{bin,lib,lib64,sbin} "$dir"
	mapfile -t packages < <(apt_for "$arch" apt-get -s --no-install-recommends install "$@" |
		sed -n 's/^Inst \([^ ]*\) (\([^ ]*\) .*/\1=\2/p')
	(cd "$dir" && apt_for "$arch" apt-get -qq download "${packages[@]}")
	for deb in "$dir"/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar -x -C "$dir" --keep-directory-symlink --no-same-owner \
			--exclude=./usr/share/doc --exclude=./usr/share/locale
		rm "$deb"
	done
}

# Sets headers to the package that the metapackage leads to, and fetches that kernel's image.
unpack_image() {
	local image

	headers=$(depends "$1" linux-headers-)
	# Newer kernels have the image in a package apart from the modules.
	for image in "${headers/headers/binary}" "${headers/headers/image}-unsigned" "${headers/headers/image}"; do
		! apt_for "$arch" apt-cache show "$image" 2>/dev/null | grep '^Package' >/dev/null || break
	done
	unpack "$arch" "$image"
	find "$dir" -type f -name 'vmlinu[xz]*' -exec mv {} "$dir/vmlinuz" \; -quit
	rm -rf "${dir:?}/lib" "${dir:?}/usr/lib/modules"
	ln -sfn "usr/src/$headers" "$dir/headers"
}

case $1 in
--source)
	unpack "$arch" "$(depends linux-source linux-source-)"
	touch "$dir"/usr/src/linux-source-*.tar.xz
	mv "$dir"/usr/src/linux-source-*.tar.xz "$dir/linux-source.tar.xz"
	rm -rf "${dir:?}/usr"
	;;
--sources)
	cd "$dir"
	with_sources=yes apt_for "$arch" apt-get -qq source --download-only "${@:2}" >/dev/null
	for package in "${@:2}"; do
		dpkg-source -q --no-check -x "$package"_*.dsc "$package"
	done
	rm -- *_*
	;;
--root)
	unpack_root "${@:2}"
	;;
--kernel-root)
	unpack_image "linux-headers-$2"
	unpack_root "$headers" bash binutils coreutils dash diffutils findutils grep make mawk sed
	ln -s mawk "$dir/usr/bin/awk"
	;;
--kernel)
	unpack_image "linux-headers-${2:+$2-}$3"
	unpack "$arch" "$headers" "$(depends "$headers" 'linux-headers-.*-common')"
	# Kbuild's own programs run here, not in the guest.
	unpack "$(dpkg --print-architecture)" "$(depends "$headers" linux-kbuild-)"
	sed -i "s| /usr/src/| $dir/usr/src/|; s|=/usr/src/|=$dir/usr/src/|" "$dir/usr/src/$headers/Makefile"
	;;
*)
	unpack "$arch" "$@"
	;;
esac
