#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Counts the cases in kselftest logs. kselftest's runner exits 0 whatever happens; this does not.
exec awk '
/^# ok .*# SKIP/ { skipped++; cases++; next }
/^# ok /         { passed++; cases++; next }
/^# not ok /     { failed++; cases++; explained = 1; names = names "\n" $0; next }
# A program that crashed, timed out or ran no case.
/^(not )?ok / {
	if ((/^not/ && !explained) || !cases) {
		failed++
		names = names "\n" $0
	}
	cases = explained = 0
}
END {
	if (failed)
		print "Failed:" names
	printf "%d passed, %d failed%s\n", passed, failed, skipped ? ", " skipped " skipped" : ""
	exit failed || !passed
}' "$@"
