#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""stat and the command that it runs: their output, signals, repeats and set-id programs."""

import fcntl
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

from live import PAGES, TOUCH, started, stat, wait_for
from testlib import PMUTREE, each, has, main, pmutree, run, same, test, write


@each({" ".join(words) or "by default": (words, on_stdout) for words, on_stdout in (
    ([], False), (["-I", "500"], False), (["--format", "text"], True), (["--json"], True),
    (["-o", "-"], True))})
def the_table_is_kept_from_the_commands_output(words, on_stdout):
    done = pmutree("stat", "-e", "faults", *words, "--", "echo", "data")
    same((done.stdout == "data\n", "faults" in done.stdout, "faults" in done.stderr),
         (not on_stdout, on_stdout, not on_stdout))


@test
def the_counts_can_be_saved_to_standard_output_beside_the_table():
    done = pmutree("stat", "-e", "faults", "--save", "-", "--", "true")
    same(pmutree("stat", "--input", "-", input=done.stdout).stdout, done.stderr)


def full_pipe():
    reader, writer = os.pipe()
    os.write(writer, bytes(fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ)))
    return open(reader, "rb"), writer


@test
def a_full_pipe_that_does_not_block_loses_nothing():
    reader, writer = full_pipe()
    os.set_blocking(writer, False)
    with reader, started(PMUTREE, "stat", "-e", "faults", "--format", "text", "--", "touch", "ran",
                         stdout=writer) as process:
        os.close(writer)
        wait_for(Path("ran").exists)
        time.sleep(.3)
        assert re.search(rb"faults +[1-9]", reader.read())
        same(process.wait(), 0)


# It notes each SIGTERM as it comes, and ends at the end of its input.
NOTER = """import os, signal, sys
signal.set_wakeup_fd(os.open("got", os.O_WRONLY | os.O_CREAT | os.O_NONBLOCK))
signal.signal(signal.SIGTERM, lambda *_: None)
if sys.argv[1:]: os.setpgid(0, 0)
open("ready", "w"); sys.stdin.read()"""


def to_the_group(process):
    """It is held meanwhile, so that two signals cannot merge into one."""
    process.send_signal(signal.SIGSTOP)
    os.killpg(process.pid, signal.SIGTERM)
    time.sleep(.2)
    process.send_signal(signal.SIGCONT)


def by_name(process):
    run("pkill", "-s", process.pid, "-f", "^[^ ]*pmutree ")


def by_executable(process):
    for pid in run("pgrep", "-s", process.pid).stdout.split():
        if os.path.exists(f"/proc/{pid}/exe") and os.path.samefile(f"/proc/{pid}/exe", PMUTREE):
            os.kill(int(pid), signal.SIGTERM)


def one_by_one(process):
    """As a service manager stops a cgroup."""
    others = {int(pid) for pid in run("pgrep", "-s", process.pid).stdout.split()} - {process.pid}
    process.send_signal(signal.SIGSTOP)
    for pid in (process.pid, *others):
        os.kill(pid, signal.SIGTERM)
    time.sleep(.2)
    process.send_signal(signal.SIGCONT)


STAT = ["stat", "-e", "faults", "-o", "/dev/null", "--", sys.executable, "-c", NOTER]


@each({"to stat": (subprocess.Popen.terminate, STAT), "to the group": (to_the_group, STAT),
       "to a group that the command has left": (to_the_group, [*STAT, "leave"]),
       "by name": (by_name, STAT), "by executable": (by_executable, STAT), "one by one": (one_by_one, STAT),
       "to the group of run": (to_the_group, ["run", "-q", "--model", "skylake", "--", "./perf", "stat"])})
def a_signal_arrives_once(send, words):
    write("perf", f"#!{sys.executable}\nimport sys; del sys.argv[1:]\n{NOTER}").chmod(0o755)
    with started(PMUTREE, *words, stdin=subprocess.PIPE, start_new_session=True) as process:
        wait_for(Path("ready").exists)
        send(process)
        wait_for(Path("got").read_bytes)
        time.sleep(.3)
        process.communicate("")
    same((len(Path("got").read_bytes()), process.returncode), (1, 0))
    run("pgrep", "-s", process.pid, status=1)


@test
def signals_in_quick_succession_each_arrive():
    script = NOTER.replace("SIGTERM, lambda *_: None)", "SIGUSR1, lambda *_: None); "
                           "signal.signal(signal.SIGUSR2, lambda *_: None)")
    with started(PMUTREE, *STAT[:-1], script, stdin=subprocess.PIPE) as process:
        wait_for(Path("ready").exists)
        for sent in range(2, 12, 2):
            process.send_signal(signal.SIGUSR1)
            process.send_signal(signal.SIGUSR2)
            wait_for(lambda: len(Path("got").read_bytes()) == sent)
        process.communicate("")


@test
def a_closed_standard_error_leaves_the_commands_status():
    run("sh", "-c", '"$0" stat -e faults -- sh -c "exit 3" 2>&-', PMUTREE, status=3)


@test
def a_stalled_reader_holds_up_no_signal():
    reader, writer = full_pipe()
    with reader, started(PMUTREE, "stat", "-e", "faults", "-I", "1", "--json", "--",
                         sys.executable, "-c", NOTER, stdin=subprocess.PIPE, stdout=writer) as process:
        wait_for(Path("ready").exists)
        process.terminate()
        wait_for(Path("got").read_bytes)
        # With the command gone, stat does not wait for the reader for ever.
        process.communicate("", timeout=60)
    os.close(writer)
    same(process.returncode, -signal.SIGTERM)


@test
def a_signal_that_ends_the_command_ends_stat():
    has(pmutree("stat", "-e", "faults", "--", "sh", "-c", "kill -USR1 $$", status=-10).stderr, "faults")


@each({name: getattr(signal, f"SIG{name}") for name in ("INT", "TERM", "HUP")})
def a_signal_is_passed_on_and_the_counts_are_kept(number):
    with started(PMUTREE, "stat", "-e", "faults", "--", "sh", "-c",
                 'trap "exit 9" INT TERM HUP; touch ready; while :; do sleep .01; done',
                 stderr=subprocess.PIPE, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as process:
        wait_for(Path("ready").exists)
        process.send_signal(number)
        assert re.search(r"faults +[1-9]", process.communicate()[1])
    same(process.returncode, 9)


@test
def the_command_outlives_a_reader_that_has_gone():
    run("sh", "-c", '"$0" stat -e faults -I 10 -- sh -c "sleep .3; touch ended" 2>&1 | head -n 1', PMUTREE)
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


# The second run takes the `...`, and each earlier one touches its pages.
SECOND = f"import os\nif os.path.exists('ran'): ...\nopen('ran', 'w'); {TOUCH}"


@each({"fails": ("exit(3)", 3, "run 2 ended with status 3, and the first with status 0"),
       "crashes": ("os.abort()", -signal.SIGABRT, "run 2 ended by signal 6"),
       "is cut short": ("import signal, time; signal.signal(15, lambda *_: os._exit(0)); "
                        "os.kill(os.getppid(), 15); time.sleep(60)", 0, "run 2 was cut short by a signal")})
def a_run_is_left_out_that(action, status, message):
    done = pmutree("stat", "-e", "faults", "-r", "4", "--json", "--save", "saved", "--", sys.executable, "-c",
                   SECOND.replace("...", action), status=status)
    has(done.stderr, message)
    row, = json.loads(done.stdout)
    assert row["value"] > PAGES and "runs" not in row, row
    same(stat("--input", "saved"), [row])


@test
def a_signal_that_the_command_takes_in_its_stride_costs_no_run():
    row, = stat("-e", "faults", "-r", "2", "--", "sh", "-c", 'trap "" USR1; kill -USR1 $PPID; sleep .2')
    same(row["runs"], 2)


@test
def it_is_a_failure_if_no_run_is_whole():
    done = pmutree("stat", "-e", "faults", "-r", "2", "--", "sh", "-c", 'trap "" TERM; kill $PPID; sleep .2',
                   status=125)
    has(done.stderr, "run 1 was cut short", "no result")


@test
def runs_that_all_fail_alike_are_kept():
    same(stat("-e", "faults", "-r", "3", "--", "false", status=1)[0]["runs"], 3)


@test
def a_run_is_left_out_in_which_the_counted_process_ends():
    with started("sleep", "60") as process:
        done = pmutree("stat", "-e", "faults", "-p", process.pid, "-r", "3", "--json", "--", "sh", "-c",
                       f"[ -e ran ] && kill {process.pid} && sleep .5; touch ran")
    has(done.stderr, "run 2 was cut short")
    assert "runs" not in json.loads(done.stdout)[0]


DRILLED = [{"MetricName": name, "MetricExpr": "faults / faults", "ScaleUnit": "100%", "MetricGroup": group}
           for name, group in (("top", "TopdownL1"), ("part", "top_group"))]
TWICE = {"-r": (["-e", "faults", "-r", "2"],), "--drill": (["-s", "m.json", "--drill"],)}


@each(TWICE)
def each_run_reads_a_file_from_the_same_place(words):
    write("m.json", DRILLED)
    with write("input", "heading\nrest\n").open("rb", buffering=0) as file:
        file.readline()
        same(pmutree("stat", *words, "--", "cat", stdin=file).stdout, "rest\n" * 2)


@each(TWICE)
def no_run_follows_one_that_has_read_from_a_pipe(words):
    write("m.json", DRILLED)
    done = pmutree("stat", *words, "--", "wc", "-l", input="line\n")
    same(done.stdout, "1\n")
    has(done.stderr, "give the input as a file")
    # This pipe is as full after the run as before it.
    done = run("sh", "-c", 'yes | "$0" stat "$@" -- sh -c "head -n 1; sleep .2"', PMUTREE, *words)
    same(done.stdout, "y\n")


@test
def other_descriptors_are_inputs_too():
    write("input", "line\n")
    done = run("bash", "-c", '"$0" stat -e faults -r 2 -- sh -c "cat <&3" 3<input', PMUTREE)
    same(done.stdout, "line\n" * 2)
    done = run("bash", "-c", '"$0" stat -e faults -r 2 -- grep -c line <(cat input)', PMUTREE)
    same(done.stdout, "1\n")
    has(done.stderr, "give the input as a file")


@test
def a_pipe_that_the_command_leaves_alone_stays_as_it_is():
    same(run("sh", "-c", '"$0" stat -e faults -r 3 -- echo ran; cat', PMUTREE, input="kept\n").stdout,
         "ran\n" * 3 + "kept\n")


def loses_its_counters(program):
    """A copy that is set-id or, for an ordinary user, unreadable."""
    copy = Path(shutil.copy(shutil.which(program), "."))
    if not os.getuid():
        os.chown(copy, -1, 65534)
    copy.chmod(0o111 if os.getuid() else 0o2755)
    return copy.resolve()


@each({"by itself": ([], [], 1), "that ends at once": ([], [], 0), "behind env": ([], ["env"], 1),
       "as a child": ([], ["sh", "-c", '"$@"; :', "sh"], 1), "in intervals": (["-I", "100"], ["env"], 1),
       "as a child, in intervals": (["-I", "100"], ["sh", "-c", '"$@"; :', "sh"], 1)})
def a_set_id_program_has_no_counts(options, wrapper, works):
    rows = stat("-e", "faults,duration_time", *options, "--", *wrapper, loses_its_counters("dd"),
                "if=/dev/zero", "of=/dev/null", "bs=1", f"count={3000000 * works}")
    faults, duration = rows[2:4] if options else rows
    has(faults["cause"], "set-id")
    assert faults["value"] is None and duration["value"] > 0


@test
def no_interval_of_a_set_id_program_that_waits_is_a_zero():
    rows = stat("-e", "faults", "-I", "100", "--", loses_its_counters("sleep"), ".35")
    same({row["value"] for row in rows}, {None})


@each({"frees much memory": "import mmap; mmap.mmap(-1, 1 << 28, mmap.MAP_PRIVATE | mmap.MAP_POPULATE)",
       "often sleeps": "import time\nfor _ in range(2000): time.sleep(1e-4)",
       "often forks": "import os; a = b'a' * (1 << 27)\n"
                      "for _ in range(30): os.wait() if os.fork() else os._exit(0)"})
def the_counts_are_kept_of_a_program_that(script):
    assert stat("-e", "faults", "--", sys.executable, "-c", script)[0]["value"] > 0


main()
