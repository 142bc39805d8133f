#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Runs in an x86 guest. Each step leaves its output and its status in files for module_test.py.

bus=/sys/bus/event_source/devices

step() {
	name=$1
	shift
	"$@" >"$name.out" 2>&1
	echo $? >"$name.status"
}

state() {
	for pmu in "$bus"/*; do
		find "$pmu/" -exec stat -c '%n %F %a' {} + | sort
		grep -rs '' "$pmu/events" | sort
	done
}

# One write(), however large.
send() {
	dd if="$1" of=/dev/pmutree bs=20M 2>&1 | head -n1
}

malformed() {
	for batch in /batches/*; do
		echo "${batch##*/} $(send "$batch")"
	done
}

as_nobody() {
	mkdir -p /etc
	echo nobody:x:65534:65534::/:/bin/sh >/etc/passwd
	su nobody -c "$*"
}

stress() {
	for reader in 1 2; do
		while [ ! -e /stop ]; do
			cat "$bus"/*/events/* /dev/pmutree >"/tmp/reader$reader" 2>&1
		done &
	done
	while [ ! -e /stop ]; do
		rmmod passing_pmu
		insmod /passing_pmu.ko
		send /good_batch >/dev/null
	done &
	set -- /batches/small-*
	round=0 rounds=$(cat /rounds)
	while [ $round -lt "$rounds" ]; do
		round=$((round + 1))
		# The PMUs that come and go may fail an install; it then changes nothing.
		pmutree install -q -s /first -s "/round$((round % 2))" --only '*' && echo installed
		send "$1" >/dev/null
		set -- "$@" "$1"
		shift
		pmutree uninstall -q && echo uninstalled
	done
	touch /stop
	wait
}

step without_module pmutree install -s /first
insmod /passing_pmu.ko
step before state
insmod /pmutree.ko

step install pmutree install -s /first
step installed state
step count /count msr/my_tsc msr/tsc software/my_clock software/0x1
step again pmutree install -s /first
step installed_again state
step malformed malformed
step after_malformed state
step nobody as_nobody /usr/bin/pmutree uninstall
chmod 666 /dev/pmutree
step nobody_with_access as_nobody /usr/bin/pmutree uninstall
step replace pmutree install -s /round0 --only '*'
step replaced state
step uninstall pmutree uninstall
step uninstalled state

rmmod pmutree
insmod /pmutree.ko
export install_prefix=/usr/local install_destdir='' install_model=sandybridge install_events=/first install_version=0
export install_bindir=/usr/local/bin install_includedir=/usr/local/include install_libdir=/usr/local/lib
export install_datadir=/usr/local/share install_mandir=/usr/local/man install_docdir=/usr/local/doc/pmutree
step make_install bash /src/scripts/install.sh install /src /src /src/scripts/pmutree/pmutree
step make_installed state
step make_uninstall bash /src/scripts/install.sh uninstall /src /src /src/scripts/pmutree/pmutree
step make_uninstalled state

pmutree install -s /first -s /round0 --only '*'
echo 1 >/sys/module/passing_pmu/parameters/fill
pmutree uninstall
step filled_by_driver grep -r '' "$bus/bare/events/"

pmutree install -s /first -s /round0 --only '*'
rmmod passing_pmu
step after_unplug cat /dev/pmutree
insmod /passing_pmu.ko
step cpus cat /sys/devices/system/cpu/online
step stress stress
step reinstall pmutree install -s /first -s /round1 --only '*'
exec 3<"$bus/msr/events/my_tsc"
step rmmod rmmod pmutree
step stale_reader cat <&3
step removed state
