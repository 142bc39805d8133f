# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Keeps share/pmutree in step with a staged copy of it, for install.sh. $record lists what an
# install put there, as "CHECKSUM  PATH" after a line with its version, so that only those files,
# and only while they are unchanged, are ever replaced or removed.

record=.installed
record_version='pmutree-installed 1'

# checksums NAME DIR: fills the array NAME, from a path below DIR to its checksum.
checksums() {
	local -n sums=$1
	local sum path

	[ -d "$2" ] || return 0
	while read -r sum path; do
		# shellcheck disable=SC2034
		sums[${path#./}]=$sum
	done < <(cd "$2" && find . -type f ! -path "./$record" -exec sha256sum {} + &&
		find . -type l | sed 's/^/link /')
}

check_record() {
	if [ -e "$1/$record" ]; then
		[ "$(head -n1 "$1/$record")" = "$record_version" ] || fail "$1/$record is of a later version"
	elif [ -d "$1/sysfs/x86/sandybridge/bus" ]; then
		fail "$1 has no record of its files, as release 0.1.0 kept none; take out what is yours and remove it, once"
	fi
}

read_record() {
	local sum path

	[ -e "$1/$record" ] || return 0
	while read -r sum path; do
		recorded[$path]=$sum
	done < <(tail -n +2 "$1/$record")
}

set_aside() {
	local number=1

	while [ -e "$1.~$number~" ]; do
		number=$((number + 1))
	done
	mv "$1" "$1.~$number~"
	echo "$1: warning: not from the last install, so it is kept as ${1##*/}.~$number~" >&2
}

remove_files() {
	[ $# -gt 0 ] || return 0
	printf '%s\0' "$@" | xargs -0 rm -f
	# Those that hold other files stay.
	printf '%s\n' "${@%/*}" | sort -ru | tr '\n' '\0' | xargs -0 rmdir -p 2>/dev/null || true
}

# sync_data STAGED SHARE KEEP: the folder KEEP and the files KEEP-* stay, as the install does not bring them.
sync_data() {
	local staged=$1 share=$2 keep=$3 path stale=()
	local -A recorded=() present=() wanted=()

	read_record "$share"
	checksums present "$share"
	checksums wanted "$staged"
	for path in "${!present[@]}"; do
		if [ "${present[$path]}" = "${recorded[$path]-}" ]; then
			if [ "${path%%[-/]*}" = "$keep" ]; then
				wanted[$path]=${present[$path]}
			else
				stale+=("./$path")
			fi
		elif [ "${wanted[$path]-new}" = "${recorded[$path]-old}" ]; then
			# The user has changed it, and we have nothing newer.
			rm "$staged/$path"
		elif [ "${wanted[$path]-${present[$path]}}" != "${present[$path]}" ]; then
			set_aside "$share/$path"
		elif [ -n "${wanted[$path]-}" ]; then
			stale+=("./$path")
		fi
	done
	install -d "$share"
	(cd "$share" && remove_files "${stale[@]}" && rm -f "$record")
	[ ${#wanted[@]} -gt 0 ] || return 0
	{
		echo "$record_version"
		for path in "${!wanted[@]}"; do
			echo "${wanted[$path]}  $path"
		done | LC_ALL=C sort -k2
	} >"$share/$record"
	cp -RP "$staged"/* "$share"
}
