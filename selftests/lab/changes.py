# SPDX-License-Identifier: GPL-2.0-only
"""changes.py SEED WORKER

Runs in a machine of four CPUs. It starts the worker in a cgroup, and a pmutree stat for each entry of
the file "watchers". Then it makes seeded changes to the machine, and writes what happened to "log".
"""

import contextlib
import json
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

CGROUP = Path("/sys/fs/cgroup/service")
STEPS, TURNS = 12, 3000000
dice = random.Random(sys.argv[1])
worker = subprocess.Popen([sys.argv[2], str(TURNS)])
# As clock_getcpuclockid() gives it.
WORKERS_CLOCK = ~worker.pid << 3 | 2
there = {}
log = {"changes": [("process", True, 0, 0), (0, True, 0, 0)], "work": [], "ends": {}}


def rest(seconds):
    """Notes meanwhile how much CPU time the worker has had."""
    end = time.monotonic() + seconds
    while True:
        log["work"].append((time.monotonic(), time.clock_gettime(WORKERS_CLOCK)))
        if time.monotonic() >= end:
            return
        time.sleep(.02)


def move_worker(cpu):
    for thread in 2 * os.listdir(f"/proc/{worker.pid}/task"):
        with contextlib.suppress(ProcessLookupError):
            os.sched_setaffinity(int(thread), {cpu})


def change(thing, comes):
    began = time.monotonic()
    if thing == "cgroup":
        if comes:
            CGROUP.mkdir()
        ((CGROUP if comes else CGROUP.parent) / "cgroup.procs").write_text(str(worker.pid))
        # A thread that was just ending stays behind for a moment.
        while not comes and CGROUP.exists():
            with contextlib.suppress(OSError):
                CGROUP.rmdir()
    else:
        Path(f"/sys/devices/system/cpu/cpu{thing}/online").write_text(str(int(comes)))
        if comes:
            move_worker(thing)
    there[thing] = comes
    log["changes"].append((thing, comes, began, time.monotonic()))


def start_watchers():
    watchers = {name: subprocess.Popen(
        ["pmutree", "stat", "--format", "jsonl", "-o", f"/dev/shm/{name}", "-e", "duration_time",
         *words.replace("PID", str(worker.pid)).split()])
        for name, words in json.loads(Path("watchers").read_text()).items()}
    while not all(any("perf_event" in os.path.realpath(fd) for fd in Path(f"/proc/{stat.pid}/fd").iterdir())
                  for stat in watchers.values()):
        assert all(stat.poll() is None for stat in watchers.values())
        rest(.1)
    return watchers


rest(0)
for thing, comes in (("cgroup", True), (1, True), (2, True), (3, False)):
    change(thing, comes)
watchers = start_watchers()
rest(1.5)
things = ["cgroup", 1, 2, 3] * (STEPS // 4)
dice.shuffle(things)
for thing in things:
    change(thing, not there[thing])
    # Some are back before stat can have looked.
    if not there[thing] and dice.random() < .5:
        change(thing, True)
    rest(dice.uniform(.1, 1.5))
for thing in [thing for thing in there if not there[thing]]:
    change(thing, True)
rest(2.5)
for name, stat in watchers.items():
    signalled = time.monotonic()
    stat.send_signal(signal.SIGTERM)
    assert not stat.wait(), name
    log["ends"][name] = signalled, time.monotonic()
    Path(name).write_text(Path("/dev/shm", name).read_text())
    rest(0)
worker.kill()
Path("log").write_text(json.dumps(log))
