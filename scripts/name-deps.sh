#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# "make deps" on a distribution other than Debian: name-deps.sh ID..., with the ids of os-release.
# It installs nothing, as the project's own tests do not run there.

for id; do
	case $id in
	alpine)
		line='apk add build-base linux-headers bash coreutils findutils cjson-dev dtc dtc-dev xz-dev'
		;;
	arch)
		line='pacman -S --needed gcc make cjson dtc xz'
		;;
	fedora)
		line='dnf install gcc make cjson-devel libfdt-devel xz-devel dtc'
		;;
	rhel | centos)
		line='dnf install gcc make cjson-devel libfdt-devel xz-devel dtc    # with EPEL and CRB'
		;;
	gentoo)
		line='emerge --noreplace dev-libs/cJSON sys-apps/dtc app-arch/xz-utils'
		;;
	suse | opensuse* | sles)
		line='zypper install gcc make cJSON-devel libfdt-devel xz-devel dtc'
		;;
	ubuntu)
		line='apt-get install gcc make libc6-dev libcjson-dev libfdt-dev liblzma-dev device-tree-compiler'
		;;
	*)
		continue
		;;
	esac
	break
done

cat <<END
"make deps" installs packages only on Debian. The build needs these:

	${line:-a C compiler, GNU make, bash, dtc, and the headers of cJSON, libfdt and liblzma}

A release's tarball has Linux's event lists. For a clone, give LINUX=DIR, which needs python3, or run
"pmutree update linux" afterwards.
END
