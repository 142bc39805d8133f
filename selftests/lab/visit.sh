#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What lab_test.py does on each machine, x86 or Arm: visit.sh REGISTERS METRIC. It installs every
# alias, opens each with ./probe, and runs each command that reads /sys. For a step NAME it leaves
# NAME.out, NAME.err and NAME.status.
registers=$1 metric=$2

step() {
	name=$1
	shift
	"$@" >"$name.out" 2>"$name.err"
	echo $? >"$name.status"
}

aliases() {
	(cd /sys/bus/event_source/devices && printf '%s\n' */events/*) |
		grep -Ev '\.(scale|unit|per-pkg|snapshot)$' | sed 's,/events,,'
}

# It would hold a counter.
[ ! -e /proc/sys/kernel/nmi_watchdog ] || echo 0 >/proc/sys/kernel/nmi_watchdog
step kernel aliases
step status pmutree status --json
step list pmutree list --json --sysfs /sys
step show pmutree show --json "$metric"
step generate pmutree generate --sysfs /sys --only "$metric" -o /tmp/tree
step convert pmutree convert -s /sys --to json -o /tmp/own.json
# The driver of Ice Lake-SP has an alias "read", which perf takes for the raw event 0xead.
step check pmutree check -W no-perf-name /sys
step diff pmutree diff /sys /sys
step stat pmutree stat --json -a -M "$metric" -- sleep 0.2
step run pmutree run -- sh -c 'ls /sys/bus/event_source/devices/*/events'
step install pmutree install --with '*'
step installed aliases
step probe ./probe "$registers" <installed.out
step uninstall pmutree uninstall
step left aliases
step dmesg dmesg
