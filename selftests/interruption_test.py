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

from testlib import (PMUTREE, SANITIZED, SHARE, each, fake_pmu, has, main, pmutree, run, same, snapshot, test,
                     write)

WRITING = "write,openat,mkdir,mkdirat,symlinkat,linkat,unlinkat,rmdir,rename,renameat,renameat2," \
          "fsync,close,fchmod,fchmodat,chmod,unlink,flock"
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


def writing_calls(line, fault):
    """(system call, its count so far) from the first one that touches the output."""
    run("strace", "-y", "-o", "trace", "-e", f"trace={WRITING}", *line, env=TRACED)
    counts, calls, idle = collections.Counter(), [], set()
    for row in Path("trace").read_text().splitlines()[:-1]:
        name = row.split("(")[0]
        counts[name] += 1
        if calls or ".pmutree-" in row:
            calls.append((name, counts[name]))
            if name == "close" or (name == "openat" and "O_RDONLY" in row and "O_CREAT" not in row):
                idle.add(calls[-1])
    assert len(calls) > 8
    if "signal" in fault:
        # A kill at a call that changes nothing leaves the same files as a kill at the next call.
        calls = [call for call in calls[:-1] if call not in idle] + calls[-1:]
    # A sanitized program is slow to start, and neighbouring calls mostly fail in the same code.
    return calls[::-5] if SANITIZED else calls


def with_fault(line, name, count, fault):
    # The filter saves a stop at every other call, but strace cannot inject a signal through it.
    quickly = [] if "signal" in fault else ["-f", "--seccomp-bpf"]
    return run("strace", *quickly, "-o", "/dev/null", "-e", f"trace={name}", "-e",
               f"inject={name}:{fault}:when={count}", *line, status=None, env=TRACED)


def reset():
    shutil.rmtree("place")
    shutil.copytree("saved", "place", symlinks=True)


def interrupt(command, versions, fault):
    lines, (old, new) = prepare(command, versions)
    outcomes = collections.Counter()
    for name, count in writing_calls(lines[1], fault):
        reset()
        done = with_fault(lines[1], name, count, fault)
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


@each({f"{name}, {fault}": (*COMMANDS[name], fault) for name in ("generate", "install with no machine")
       for fault in ("error=EIO", "signal=KILL")})
def in_place_the_next_run_repairs(command, versions, fault):
    """No rename can replace the current directory. No alias is ever wrong there, though."""
    lines, (old, new) = prepare(command, versions)
    line = ["sh", "-c", 'cd place/out && exec "$@"', "sh", PMUTREE, *command[:-1], ".", "-q",
            "-s", Path("new").resolve(), "-s", Path("pmus.json").resolve()]
    incomplete = 0
    for name, count in writing_calls(line, fault):
        reset()
        with_fault(line, name, count, fault)
        found = {path: text for path, text in visible().items() if "/.pmutree" not in path}
        assert found.items() <= old.items() or found.items() <= new.items(), (name, count)
        incomplete += visible() not in (old, new)
        run(*line)
        same(snapshot("place"), new)
    assert incomplete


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
