#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Shows perf and fdtoverlay using an install that is staged in the given directory.
set -euo pipefail

cd "$1"
trees=usr/share/pmutree/sysfs

# perf prints the attribute before it opens the event, so this needs no such CPU.
resolve() {
	local title=$1 tree=$2 pmu=$3 name=$4 attribute

	printf '\n%s\n  $ cat %s\n' "$title" "$tree/devices/$pmu/events/$name"
	sed 's/^/  /' "$tree/devices/$pmu/events/$name"
	echo "  \$ SYSFS_PATH=$tree PERF_CPUID=none perf stat -vv -e $pmu/$name/ true"
	attribute=$(SYSFS_PATH=$PWD/$tree PERF_CPUID=none perf stat -vv -e "$pmu/$name/" true 2>&1) ||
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
