#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""pmutree update from local repositories, and the other default sources."""

import contextlib
import os
import random
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

from testlib import (NEWEST_LISTS, PMUTREE, SHARE, data, each, full_test, has, main, needs_recent_linux,
                     pmutree, pmutree_json, run, same, snapshot, test, unshared, write)

CPU = "GenuineIntel-19-77-0"
ARCH = "upstream/tools/perf/pmu-events/arch/x86"
GENERATOR = "upstream/tools/perf/pmu-events/intel_metrics.py"
STORE = Path("data/pmutree")


def git(*arguments):
    return run("git", "-C", "upstream", "-c", "user.name=Test", "-c", "user.email=test@example.invalid",
               *arguments).stdout.strip()


def commit():
    """Commits upstream/, and gives the user a home of their own."""
    os.environ.update(XDG_DATA_HOME=os.path.abspath("data"), XDG_CONFIG_HOME=os.path.abspath("config"))
    git("init", "-q")
    git("add", "-A")
    git("commit", "-qm", "lists")
    return git("rev-parse", "HEAD")


def publish(code, files=1):
    """A commit of Linux with a CPU that no list has, whose events all have that code."""
    write("upstream/kernel/fork.c", "not a list")
    write(f"{ARCH}/mapfile.csv",
          "Family-model,Version,Filename,EventType\nGenuineIntel-19-77,v1,future,core\n")
    for number in range(files):
        write(f"{ARCH}/future/{number}.json", [{"EventName": f"NEW.E{number}", "EventCode": hex(code)}])
    return commit()


def terms():
    return [event["terms"] for event in pmutree_json("list", "-q", "--cpuid", CPU)]


def update(*arguments, **options):
    return pmutree("update", "--from", "upstream", "--cpuid", CPU, *arguments, **options)


@test
def gives_an_unknown_cpu_its_aliases():
    first = publish(1)
    has(pmutree("list", "--cpuid", CPU, status=2).stderr, "no list for CPU", "'pmutree update'")
    has(update("linux").stdout, f"linux: now at {first[:12]}", "1 added: new.e0")
    pmutree("generate", "--cpuid", CPU, "-o", "tree")
    same(Path("tree/devices/cpu/events/new.e0").read_text(), "event=0x1\n")
    same(sorted(os.listdir(STORE / "linux")), [".pmutree-update", "tools"])
    has(pmutree("status").stdout, first[:12])
    run("strace", "-o", "calls", "-e", "trace=/open", PMUTREE, "list", "--cpuid", CPU,
        env={"ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0"})
    assert "future" not in Path("calls").read_text(), "the update is not in the index"
    has(update().stdout, "linux: already at", "no change")
    publish(2)
    has(update().stdout, "1 changed: new.e0")
    same(terms(), ["event=0x2"])


@full_test
def linuxs_scripts_add_metrics_and_can_reach_nothing():
    secret = write("secret", "mine").resolve()
    write(GENERATOR, f"""
import json, os, sys
for path in ({str(secret)!r}, "arch/mine", "/mine"):
    try:
        open(path, "a").write("theirs")
    except OSError:
        continue
    sys.exit(1)
assert "XDG_DATA_HOME" not in os.environ
print(json.dumps([{{"MetricName": "lpm_" + sys.argv[1], "MetricExpr": "2 * NEW.E0"}}]))
""")
    publish(1)
    same(update("linux").stderr, "")
    same([metric["formula"] for metric in pmutree_json("list", "--metrics", "--cpuid", CPU, "lpm_future")],
         ["2 * NEW.E0"])
    same(secret.read_text(), "mine")


@each({
    "fails": ("print('[{'); exit('no such event')", "no such event"),
    "hangs": ("import signal; signal.signal(signal.SIGTERM, signal.SIG_IGN); signal.pause()", "out of time"),
    "floods its output": ("while True: print('x' * 99999)", "File too large"),
    "floods its errors": ("import sys\nwhile True: print('x' * 99999, file=sys.stderr)", "xxx"),
    "takes all memory": ("bytearray(8 << 30)", "MemoryError"),
}, full=["hangs", "floods its output", "floods its errors", "takes all memory"])
def a_script_costs_only_its_metrics_if_it(script, cause):
    write(GENERATOR, script)
    publish(1)
    said = update("linux", env={"PMUTREE_SCRIPT_SECONDS": "2" if "pause" in script else ""}).stderr
    has(said, "warning: the lpm_* metrics are not updated", cause)
    assert len(said) < 4000
    same(terms(), ["event=0x1"])
    same(os.listdir(STORE / "linux/tools/perf/pmu-events/arch/x86/future"), ["0.json"])


def without_bubblewrap():
    """An environment in which every program is found but bwrap."""
    run("cp", "-Rs", "/usr/bin", "bin")
    os.unlink("bin/bwrap")
    return {"PATH": os.path.abspath("bin")}


@each({"following": False, "pinned": True}, full=True)
def a_later_update_generates_the_metrics_that_are_missing(pinned):
    write(GENERATOR, """print('[{"MetricName": "lpm_mine", "MetricExpr": "2 * NEW.E0"}]')""")
    first, lacking = publish(1), without_bubblewrap()
    again = ["update", "linux"] + ["--from", "upstream"] * (not pinned)
    has(update(*["--rev", first] * pinned, env=lacking).stderr, "bwrap", "are not updated")
    before = snapshot(STORE / "linux")
    done = pmutree(*again, env=lacking)
    has(done.stdout + done.stderr, "already at", "are not updated")
    same(snapshot(STORE / "linux"), before)
    has(pmutree(*again).stdout, "stored afresh")
    same([metric["formula"] for metric in pmutree_json("list", "--metrics", "--cpuid", CPU, "lpm_mine")],
         ["2 * NEW.E0"])
    done = pmutree(*again, env=lacking)
    same((done.stderr, "afresh" in done.stdout), ("", False))


@test
def a_pin_with_no_checksum_holds_without_its_repository():
    first = publish(1)
    update("--rev", first)
    write(STORE / "linux/.pmutree-update",
          {"pmutree-update": 1, "from": "/nonexistent", "commit": first, "date": "2099-01-01",
           "pinned": True})
    has(pmutree("update", "linux").stdout, f"pinned at {first[:12]}")
    same(terms(), ["event=0x1"])


def descendants(pid):
    """{pid: command line} for every process below one."""
    found = {}
    with contextlib.suppress(OSError):
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            found |= {child: Path(f"/proc/{child}/cmdline").read_text(), **descendants(child)}
    return found


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    with contextlib.suppress(OSError):
        return bool(Path(f"/proc/{pid}/cmdline").read_text())
    return False


@each({number.name: number for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGKILL)},
      full=True)
def a_signal_stops_the_update_and_its_scripts(number):
    publish(1)
    update()
    write(GENERATOR, "import time; time.sleep(100)")
    publish(2)
    with subprocess.Popen([PMUTREE, "update", "-q", "--from", "upstream"],
                          preexec_fn=lambda: number == signal.SIGKILL or signal.signal(number, signal.SIG_DFL)
                          ) as command:
        wait_until(lambda: any(line.startswith("python3") for line in descendants(command.pid).values()))
        started = descendants(command.pid)
        command.send_signal(number)
        same(command.wait(30), -number)
    wait_until(lambda: not any(map(is_running, started)))
    same(terms(), ["event=0x1"])


@full_test
def a_signal_after_the_scripts_stops_the_update():
    write(GENERATOR, "print([])")
    publish(1)
    run("strace", "-o", "calls", "-e", "inject=syncfs:signal=TERM", PMUTREE, "update", "--from", "upstream",
        env={"ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0"}, status=-signal.SIGTERM)
    assert not (STORE / "linux").exists()


@test
def a_revision_goes_back_and_stays():
    first = publish(1)
    publish(2)
    update()
    has(update("--rev", first).stdout, "(pinned)")
    has(pmutree("update", "linux").stdout, f"pinned at {first[:12]}")
    same(terms(), ["event=0x1"])
    for named in ([], ["linux"]):
        has(update(*named).stdout, f"pinned at {first[:12]}")
        same(terms(), ["event=0x1"])
    update("--rev", "HEAD")
    same(terms(), ["event=0x2"])


@each({f"{title}, {'pinned' if pinned else 'following'}": (damage, pinned) for pinned in (False, True)
       for title, damage in {"cut short": lambda path: write(path, "[{"), "gone": Path.unlink,
                             "another number": lambda path: write(path, path.read_text().replace("x1", "x9"))
                             }.items()})
def a_damaged_version_is_repaired(damage, pinned):
    first = publish(1, files=2)
    update(*["--rev", first] * pinned)
    damage(next(STORE.glob("linux/**/1.json")))
    has((pmutree("update", "linux") if pinned else update()).stdout, "stored afresh")
    same(terms(), ["event=0x1"] * 2)


@test
def a_version_is_on_the_disk_before_it_is_in_use():
    publish(1)
    run("strace", "-o", "calls", "-e", "trace=syncfs,/rename", PMUTREE, "update", "--from", "upstream",
        env={"ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0"})
    calls = [line for line in Path("calls").read_text().splitlines()
             if line.startswith(("sync", "rename")) and not re.search(r"\.pmutree-(index|update)\"", line)]
    same(["sync" if call.startswith("sync") else "link" if '/link"' in call else "move" for call in calls],
         ["move", "sync", "link", "sync"])


@each({
    "a malformed list": (lambda: write(f"{ARCH}/future/0.json", "[{"), [], "0.json:1: error: malformed JSON"),
    "a folder that is gone": (lambda: write(f"{ARCH}/mapfile.csv", "#\nGenuineIntel-19-77,v1,gone,core\n"),
                              [], "not updated"),
    "a link out of it": (lambda: os.symlink("/etc/passwd", f"{ARCH}/future/1.json"), [], "malformed JSON"),
    "another repository": (lambda: shutil.rmtree("upstream/tools"), [], "none of the repositories"),
    "the wrong name": (lambda: write("upstream/x", ""), ["intel"], "cannot fetch the files|not updated"),
    "an unknown revision": (lambda: write("upstream/x", ""), ["--rev", "v9"], "cannot fetch v9"),
    "a revision like an option": (lambda: write("upstream/x", ""), ["--rev=--upload-pack=touch ran"],
                                  "cannot fetch"),
    "an unknown name": (lambda: write("upstream/x", ""), ["amd"], "there are: linux, intel"),
    "two names": (lambda: write("upstream/x", ""), ["linux", "arm"], "for one upstream"),
})
def a_failure_leaves_the_last_in_use(change, arguments, cause):
    publish(1)
    update()
    before = snapshot("data")
    change()
    commit()
    said = update(*arguments, status=2).stderr
    assert any(part in said for part in cause.split("|")), said
    same(snapshot("data"), before)
    assert not os.path.exists("ran")


@test
def nothing_that_was_fetched_is_run():
    write("upstream/.gitattributes", "* filter=theirs\n")
    publish(1)
    write("gitconfig",
          f'[filter "theirs"]\nsmudge = touch {os.getcwd()}/ran\n[core]\nhooksPath = {os.getcwd()}\n')
    write("post-checkout", f"#!/bin/sh\ntouch {os.getcwd()}/ran\n").chmod(0o755)
    update(env={"GIT_CONFIG_GLOBAL": os.path.abspath("gitconfig")})
    same((terms(), os.path.exists("ran")), (["event=0x1"], False))


@test
def old_versions_go_unless_the_user_has_added_to_them():
    publish(1)
    update()
    mine = write((STORE / "linux").resolve() / "notes", "mine")
    for code in (2, 3, 4, 5):
        publish(code)
        said = update().stderr
    has(said, "this old version stays")
    same((mine.read_text(), len(list(STORE.glob(".linux@*")))), ("mine", 3))


@test
def a_folder_of_the_users_is_not_replaced():
    publish(1)
    write(STORE / "linux/mine", "event=1")
    has(update(status=2).stderr, "not replacing")
    same(os.listdir(STORE / "linux"), ["mine"])


@test
def killed_at_random_moments():
    chance, commits = random.Random(12), [publish(code, files=40) for code in (1, 2)]
    update("--rev", commits[0])
    longest, finished = 0.05, 0
    for turn in range(40):
        with subprocess.Popen([PMUTREE, "update", "-q", "--from", "upstream", "--rev", commits[turn % 2 - 1]],
                              start_new_session=True, stderr=subprocess.DEVNULL) as command:
            try:
                command.wait(chance.uniform(longest / 4, longest))
                finished += 1
                longest *= 0.7
            except subprocess.TimeoutExpired:
                os.killpg(command.pid, signal.SIGKILL)
                longest *= 1.3
        assert terms() in (["event=0x1"] * 40, ["event=0x2"] * 40)
    assert 0 < finished < 40
    update("--rev", "HEAD")
    same((terms(), list(STORE.glob(".update*"))), (["event=0x2"] * 40, []))


@each({row[0]: row for row in (("intel", "perfmon", "ptl"), ("arm", "arm", "cortex-a7"),
                               ("arm-telemetry", "arm-telemetry", "c1-ultra"),
                               ("ima-catalog", "ima-catalog", "power9"), ("linux", None, "zen6"))},
      full=True)
def each_upstream(name, folder, model):
    needs_recent_linux()
    shutil.copytree(data(folder) if folder else NEWEST_LISTS,
                    "upstream" if folder else Path(ARCH).parent, copy_function=shutil.copyfile)
    run("chmod", "-R", "u+w", "upstream")
    commit()
    has(update().stdout, f"{name}: now at")
    assert any(f"/.{name}@" in event["file"] for event in pmutree_json("list", "-q", "--model", model))
    assert pmutree_json("list", "--models")


@test
def a_users_events_add_to_the_defaults():
    publish(1)
    before = {event["name"]: event["terms"] for event in pmutree_json("list", "--model", "sandybridge")}
    write("config/pmutree/events.d/mine.json", [{"EventName": "MINE", "EventCode": "0x1"}])
    write("config/pmutree/events.d/ARITH.FPU_DIV", "event=2")
    write("more/mine", "event=3")
    same({event["name"]: event["terms"]
          for event in pmutree_json("list", "--model", "sandybridge", "--add", "more")},
         {**before, "mine": "event=0x3", "arith.fpu_div": "event=0x2"})
    has(pmutree("list", "--models").stdout, "sandybridge")
    said = pmutree("list", "--cpuid", CPU)
    has(said.stdout + said.stderr, "mine", "only the added events")
    pmutree("list", "-s", SHARE / "events", "--model", "sandybridge", "mine", status=1)


@full_test
def the_system_lies_beneath_the_user():
    publish(1)
    write("site/pmutree/events.d/site", "event=7")
    write("site/pmutree/events.d/both", "event=7")
    write("config/pmutree/events.d/both", "event=8")
    done = unshared(f"""mount -t tmpfs none /var/lib; umask 077; "$1" update -q --system --from upstream
        find /var/lib/pmutree ! -perm -004; mount --bind site /etc; "$1" list -q --cpuid {CPU}""", PMUTREE)
    same(done.stdout.split(), "cpu: both event=0x8 new.e0 event=0x1 site event=0x7".split())


main()
