#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Unpacks Debian packages of any architecture for the tests' guests, without installing them:
#
#	foreign.sh DIR ARCH PACKAGE...			into DIR
#	foreign.sh DIR ARCH --kernel SERIES FLAVOUR	DIR/vmlinuz, and DIR/headers to build against
set -euo pipefail

mkdir -p "$1"
dir=$(realpath "$1") arch=$2
shift 2

# apt, with its lists and cache beside DIR and no knowledge of what this machine has installed.
apt_for() {
	local state=${dir%/*}/apt-$1
	local options=(-o "APT::Architecture=$1" -o "APT::Architectures=$1" -o "Dir::State=$state"
		-o "Dir::State::status=$state/status" -o "Dir::Cache=$state"
		-o "APT::Sandbox::User=$(id -un)" -o APT::Update::Error-Mode=any)

	mkdir -p "$state/lists/partial" "$state/archives/partial"
	touch "$state/status"
	(
		flock 9
		[ -e "$state/updated" ] || { apt-get -qq "${options[@]}" update && touch "$state/updated"; }
	) 9>"$state/pmutree.lock" >&2
	"$2" "${options[@]}" "${@:3}"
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

if [ "$1" != --kernel ]; then
	unpack "$arch" "$@"
	exit
fi

headers=$(depends "linux-headers-${2:+$2-}$3" linux-headers-)
release=${headers#linux-headers-}
image=linux-image-$release
if apt_for "$arch" apt-cache show "$image-unsigned" 2>/dev/null | grep '^Package' >/dev/null; then
	image=$image-unsigned
fi
unpack "$arch" "$image" "$headers" "$(depends "$headers" 'linux-headers-.*-common')"
# Kbuild's own programs run here, not in the guest.
unpack "$(dpkg --print-architecture)" "$(depends "$headers" linux-kbuild-)"

sed -i "s| /usr/src/| $dir/usr/src/|; s|=/usr/src/|=$dir/usr/src/|" "$dir/usr/src/$headers/Makefile"
ln -sfn "usr/src/$headers" "$dir/headers"
mv "$dir"/boot/vmlinu?-* "$dir/vmlinuz"
rm -rf "${dir:?}/lib/modules" "$dir/usr/lib/modules"
