#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""stat and the command that it runs: their output, signals and repeats."""

import re
import signal
import subprocess
import sys
from pathlib import Path

from live import PAGES, TOUCH, started, stat, wait_for
from testlib import PMUTREE, each, has, main, pmutree, run, same, test


@test
def a_signal_that_ends_the_command_ends_stat():
    has(pmutree("stat", "-e", "faults", "--", "sh", "-c", "kill -USR1 $$", status=-10).stdout, "faults")


@each({name: getattr(signal, f"SIG{name}") for name in ("INT", "TERM", "HUP")})
def a_signal_is_passed_on_and_the_counts_are_kept(number):
    with started(PMUTREE, "stat", "-e", "faults", "--", "sh", "-c",
                 'trap "exit 9" INT TERM HUP; touch ready; while :; do sleep .01; done',
                 stdout=subprocess.PIPE, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as process:
        wait_for(Path("ready").exists)
        process.send_signal(number)
        assert re.search(r"faults +[1-9]", process.communicate()[0])
    same(process.returncode, 9)


@test
def the_command_outlives_a_reader_that_has_gone():
    run("sh", "-c", '"$0" stat -e faults -I 10 -- sh -c "sleep .3; touch ended" | head -n 1', PMUTREE)
    assert Path("ended").exists()


@test
def the_command_has_the_callers_signals_limits_and_files():
    shown = ["grep", "-E", "^Sig(Blk|Ign)|open files", "/proc/self/status", "/proc/self/limits"]
    for command in (shown, ["ls", "/proc/self/fd"]):
        same(run("prlimit", "--nofile=200:", PMUTREE, "stat", "-e", "faults", "-o", "out", "--",
                 *command).stdout,
             run("prlimit", "--nofile=200:", *command).stdout)


@test
def repeats_give_the_mean_and_the_deviation():
    script = f"import os; n = len(os.listdir()); open(str(n), 'w'); [exec({TOUCH!r}) for _ in range(n)]"
    row, = stat("-e", "faults", "-r", "3", "--", sys.executable, "-c", script)
    # The runs touch 0, 1 and 2 times the pages.
    assert row["runs"] == 3 and abs(row["spread"] / PAGES - 1) < .02 and 0 < row["value"] - PAGES < 5000, row


main()
