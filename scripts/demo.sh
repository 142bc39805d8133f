#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Shows perf, fdtoverlay and a correction, with an install that is staged in the given directory.
set -euo pipefail

cd "$1"
trees=usr/share/pmutree/sysfs

# perf prints the attribute before it opens the event, so this needs no such CPU.
resolve() {
	local title=$1 tree=$2 pmu=$3 name=$4 attribute

	printf '\n%s\n  $ cat %s\n' "$title" "$tree/devices/$pmu/events/$name"
	sed 's/^/  /' "$tree/devices/$pmu/events/$name"
	echo "  \$ SYSFS_PATH=$tree PERF_CPUID=none-0-0-0 perf stat -vv -e $pmu/$name/ true"
	attribute=$(SYSFS_PATH=$PWD/$tree PERF_CPUID=none-0-0-0 perf stat -vv -e "$pmu/$name/" true 2>&1) ||
		true
	grep -m1 '^  config ' <<<"$attribute" || {
		echo "$attribute" >&2
		exit 1
	}
}

printf '\nIn %s:\n' "$PWD"
resolve "A legacy event, on Sandy Bridge" sys cpu br_inst_exec.cond
resolve "A JSON event, on Ivy Bridge" $trees/x86/ivybridge uncore_arb unc_arb_coh_trk_occupancy.all
resolve "An IMC event, on POWER9" $trees/powerpc/power9 nest_mcs01_imc PM_MCS01_128B_RD_DISP_PORT01

echo '/dts-v1/; / { interrupt-controller { phandle = <1>; }; };' | dtc -q -o base.dtb
printf '\nThe POWER9 overlay, applied to a base that uses phandle 1\n'
echo "  \$ fdtoverlay -i base.dtb -o merged.dtb usr/share/pmutree/fdt/power9-dd2.dtbo"
fdtoverlay -i base.dtb -o merged.dtb usr/share/pmutree/fdt/power9-dd2.dtbo
events=$(fdtget merged.dtb /imc-counters/core@18 events)
phandle=$(fdtget merged.dtb /imc-counters/core-events phandle)
echo "  /imc-counters/core@18 has events = <$events>, and core-events has phandle = <$phandle>"
[ "$events" = "$phandle" ]

say_and_run() {
	echo "  \$ $*"
	"$@" 2>&1 | sed 's/^./  &/'
}

PATH=$PWD/usr/bin:$PATH
printf '\nA correction: Linux lists this event on a PMU whose driver refuses it\n'
say_and_run pmutree show --model ivybridge unc_clock.socket

printf '\nPage faults, counted on this machine through an alias of our own\n'
mkdir -p mine/software
echo config=2 >mine/software/my_faults
echo '  $ echo config=2 >mine/software/my_faults'
count=(pmutree run -q -s mine -- perf stat -e my_faults ls /dev/null)
if perf stat -e faults true 2>/dev/null; then
	say_and_run "${count[@]}"
elif [ "$(id -u)" != 0 ]; then
	# Debian lets only root count.
	say_and_run sudo "$PWD/usr/bin/pmutree" "${count[@]:1}"
else
	echo '  Nothing was counted, since perf may not open any event here:'
	say_and_run pmutree status
fi
