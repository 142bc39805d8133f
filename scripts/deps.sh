#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Installs the Debian packages for the build, and for each goal in the arguments.
set -eu

packages=(gcc make libc6-dev libcjson-dev libfdt-dev liblzma-dev device-tree-compiler)
for goal; do
	case $goal in
	linux)
		packages+=(linux-source-6.12 xz-utils)
		;;
	demo)
		packages+=(linux-perf)
		;;
	kselftest | kselftest-install)
		packages+=(linux-perf python3 rsync util-linux mount time flex bison pkgconf
			xz-utils cpio qemu-system-{arm,ppc,x86} qemu-system-data
			gcc-{aarch64,powerpc64le}-linux-gnu libc6-dev-{arm64,ppc64el}-cross libelf1
			clang libclang-rt-dev strace mandoc qemu-user gcc-s390x-linux-gnu libc6-dev-s390x-cross
			build-essential debhelper dh-dkms lintian git)
		;;
	bench)
		packages+=(linux-perf python3 time)
		;;
	deb)
		packages+=(build-essential debhelper dh-dkms linux-source-6.12)
		;;
	lint)
		packages+=(clang-format clang-tidy sparse shellcheck flake8 libelf1)
		;;
	esac
done

missing=()
for package in "${packages[@]}"; do
	status=$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) || true
	[[ $status = installed* ]] || missing+=("$package")
done
[ ${#missing[@]} -gt 0 ] || exit 0

apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
[ "$(id -u)" = 0 ] || apt=(sudo "${apt[@]}")
echo "  APT     ${missing[*]}"
"${apt[@]}" update
"${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
