#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""After a failed system call or a SIGKILL, the old output or the new one is there, whole."""

import collections
import os
import random
import re
import shutil
import signal
import subprocess
from pathlib import Path

from testlib import PMUTREE, SHARE, each, fake_pmu, has, main, pmutree, run, same, snapshot, test, write

WRITING = "write,openat,mkdir,mkdirat,symlinkat,linkat,unlinkat,rmdir,rename,renameat,renameat2," \
          "fsync,close,fchmod,flock"
# LeakSanitizer cannot work under ptrace.
TRACED = {"ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0"}

CATALOGS = [["-s", SHARE / "fdt/power9-dd1.json"], ["-s", SHARE / "fdt/power9-dd2.json"]]
LISTS = [["-s", "old", "-s", "pmus.json"], ["-s", "new", "-s", "pmus.json"]]
COMMANDS = {
    "generate": (["generate", "-o", "place/out"], LISTS),
    "install": (["install", "--sysfs", "place/sys"], LISTS),
    "install with no machine": (["install", "--sysfs", "place/out"], LISTS),
    "overlay": (["overlay", "-o", "place/out"], CATALOGS),
    "convert to legacy": (["convert", "--to", "legacy", "-o", "place/out"], LISTS),
    "convert to json": (["convert", "--to", "json", "-o", "place/out"], LISTS),
}


def prepare(command, versions):
    """Each version's command line and whole output. place/ is left with the old one."""
    for name, text in {"old/a": "event=1", "old/b": "event=2", "new/a": "event=3", "new/a.unit": "J",
                       "new/uncore_x/c": "event=4"}.items():
        write(name, text)
    fields = {"event": "config:0-7"}
    write("pmus.json", {"pmutree-pmus": 1, "pmus": [
        {"name": "cpu", "format": fields}, {"name": "uncore_x", "instances": 2, "format": fields}]})
    for pmu in ("cpu", "uncore_x_0", "uncore_x_1"):
        fake_pmu("place/sys", pmu, fields, {"own": "event=0x9"} if pmu == "cpu" else None)
    lines, outputs = [[PMUTREE, *command, "-q", *version] for version in versions], []
    for line in reversed(lines):
        run(*line)
        outputs.insert(0, snapshot("place"))
    shutil.copytree("place", "saved", symlinks=True)
    return lines, outputs


def visible():
    return {path: content for path, content in snapshot("place").items()
            if not re.search(r"(^|/)\.\w+\.pmutree-\w{6}", path)}


def writing_calls(line):
    """(system call, its count so far) from the first one that touches the output."""
    run("strace", "-y", "-o", "trace", "-e", f"trace={WRITING}", *line, env=TRACED)
    counts, calls = collections.Counter(), []
    for row in Path("trace").read_text().splitlines()[:-1]:
        name = row.split("(")[0]
        counts[name] += 1
        if calls or ".pmutree-" in row:
            calls.append((name, counts[name]))
    assert len(calls) > 8
    return calls


def reset():
    shutil.rmtree("place")
    shutil.copytree("saved", "place", symlinks=True)


def interrupt(command, versions, fault):
    lines, (old, new) = prepare(command, versions)
    outcomes = collections.Counter()
    for name, count in writing_calls(lines[1]):
        reset()
        done = run("strace", "-o", "/dev/null", "-e", f"trace={name}", "-e",
                   f"inject={name}:{fault}:when={count}", *lines[1], status=None, env=TRACED)
        if "error" in fault:
            assert done.returncode in (0, 2), (name, count, done.stderr)
            assert done.returncode == 0 or "error: " in done.stderr
            same(visible(), new if done.returncode == 0 else old)
        else:
            same(done.returncode, -signal.SIGKILL)
            assert visible() in (old, new), (name, count)
        outcomes[visible() == new] += 1
        run(*lines[1])
        same(snapshot("place"), new)
    assert outcomes[True] and outcomes[False]


@each(COMMANDS)
def a_failure_at_each_call(command, versions):
    interrupt(command, versions, "error=EIO")


@each(COMMANDS)
def sigkill_at_each_call(command, versions):
    interrupt(command, versions, "signal=KILL")


@test
def sigkill_at_random_moments():
    chance, lines, outputs = random.Random(9), [], []
    for model in ("haswell", "skylake"):
        lines.append([PMUTREE, "generate", "-q", "--model", model, "-o", "place/out"])
        run(*lines[-1])
        outputs.append(snapshot("place"))
    for turn in range(20):
        try:
            subprocess.run(lines[turn % 2], timeout=chance.uniform(0.002, 0.08), check=True)
        except subprocess.TimeoutExpired:
            pass
        assert visible() in outputs
    run(*lines[0])
    same(snapshot("place"), outputs[0])


@each(COMMANDS)
def two_runs_do_not_mix(command, versions):
    lines, outputs = prepare(command, versions)
    for _ in range(10):
        runs = [subprocess.Popen(list(map(str, line))) for line in lines * 2]
        same([process.wait() for process in runs], [0] * 4)
        assert snapshot("place") in outputs


@test
def a_limit_on_file_size_is_a_full_disk():
    pmutree("overlay", "--model", "power9-dd1", "-o", "out")
    before = snapshot(".")
    has(run("sh", "-c", 'ulimit -f 1; exec "$0" overlay --model power9 -o out', PMUTREE,
            status=2).stderr, "out: error: cannot write: File too large")
    same(snapshot("."), before)


@each({"a little": ["--version"], "a lot": ["list", "--model", "skylake"],
       "a conversion": ["convert", "--model", "power9", "--to", "dts", "-o", "-"]})
def lost_output_is_no_success(arguments):
    with open("/dev/full", "w") as full:
        done = subprocess.run([PMUTREE, *arguments], stdout=full, stderr=subprocess.PIPE, text=True)
    same(done.returncode, 2)
    has(done.stderr, "standard output: No space left")
    assert "wrote" not in done.stderr
    reader, writer = os.pipe()
    os.close(reader)
    for default_sigpipe, status in ((True, -signal.SIGPIPE), (False, 2)):
        same(subprocess.run([PMUTREE, *arguments], stdout=writer, stderr=subprocess.DEVNULL,
                            restore_signals=default_sigpipe).returncode, status)


main()
