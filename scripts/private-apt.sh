# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# private_apt DIR SUITE ARCH PROGRAM ARGUMENT...
#
# Runs apt-get or apt-cache on any suite and architecture of the Debian mirror that this machine
# uses. Its lists and cache are below DIR, so nothing of the system's changes and root is not needed.
# With $with_sources set, they are the lists of the source packages.

# The address of the mirror with this label. Debian's own serves until apt has been updated.
mirror() {
	# shellcheck disable=SC2016
	apt-get indextargets --format '$(REPO_URI)' "Label: $1" | grep -m1 . ||
		echo "http://deb.debian.org/${1,,}"
}

private_apt() {
	local state=$1/apt-$2-$3${with_sources:+-source} type=deb${with_sources:+-src} suite=$2 arch=$3
	local options=(-o "APT::Architecture=$arch" -o "APT::Architectures=$arch"
		-o "Dir::Etc::sourcelist=$state/sources.list" -o Dir::Etc::sourceparts=-
		-o "Dir::State=$state" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state"
		-o "APT::Sandbox::User=$(id -un)" -o APT::Update::Error-Mode=any
		-o Acquire::Languages=none -o Acquire::Retries=3)

	# Backports build on their release, and apt would prefer that.
	[[ $suite != *-backports ]] || options+=(-t "$suite")

	mkdir -p "$state/lists/partial" "$state/archives/partial"
	touch "$state/status"
	(
		flock 9
		# Packages leave the mirror, so an index is good for a day.
		[ -z "$(find "$state" -maxdepth 1 -name updated -mtime -1)" ] || exit 0
		{
			echo "$type $(mirror Debian | head -n1) $suite main"
			if [[ $suite = *-backports ]]; then
				echo "$type $(mirror Debian | head -n1) ${suite%-backports} main"
			# The mirrors no longer have bullseye's security updates.
			elif [ "$suite" != bullseye ]; then
				echo "$type $(mirror Debian-Security | head -n1) $suite-security main"
			fi
		} >"$state/sources.list"
		apt-get -qq "${options[@]}" update && touch "$state/updated"
	) 9>"$state/pmutree.lock" >&2
	"$4" "${options[@]}" "${@:5}"
}
