# SPDX-License-Identifier: GPL-2.0-only
"""What the Python tests share. Each case runs in an empty directory of its own."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(os.environ.get("KSELFTEST", HERE.parent)) / "kselftest"))
import ksft  # noqa: E402

# "make kselftest" sets these. The defaults are those of an installed collection.
PMUTREE = os.environ.get("PMUTREE") or shutil.which("pmutree")
HELPERS = Path(os.environ.get("OUTPUT", HERE))
BUILD = Path(os.environ.get("PMUTREE_BUILD", HERE.parent / "oracles"))
LINUX = Path(os.environ.get("PMUTREE_LINUX", BUILD / "linux"))
LISTS = LINUX / "tools/perf/pmu-events/arch"
# The source of the default lists. Its version moves, so tests fix none of its counts.
NEWEST = Path(os.environ.get("PMUTREE_NEWEST", BUILD / "newest"))
NEWEST_LISTS = NEWEST / "tools/perf/pmu-events/arch"
SHARE = Path(PMUTREE).resolve().parent.parent / "share/pmutree"
FULL = os.environ.get("PMUTREE_TIER") != "quick"
SANITIZED = b"__asan_init" in Path(PMUTREE).read_bytes()

for name in ("PMUTREE_EVENTS", "LD_PRELOAD", "MAKEFLAGS", "MAKELEVEL", "NO_COLOR"):
    os.environ.pop(name, None)

# Whoever runs the tests may have updates and events of their own.
os.environ.update(XDG_DATA_HOME="/nonexistent", XDG_CONFIG_HOME="/nonexistent")
# Some tests watch /dev/shm, where "run" would otherwise work.
os.environ["TMPDIR"] = tempfile.gettempdir()

CASES = []


class Skip(Exception):
    pass


def test(function):
    CASES.append((function.__name__, function, ()))
    return function


def full_test(function):
    """A case of the full tier: it is slow, or needs outside data, privileges or a built oracle."""
    return test(function) if FULL else function


def each(rows, full=()):
    """One case for each item of a dict, or each name of a list.

    `full` names those that belong to the full tier, or is True for all of them.
    """
    def register(function):
        for key in rows:
            if not FULL and (full is True or key in full):
                continue
            row = rows[key] if isinstance(rows, dict) else key
            CASES.append((f"{function.__name__}: {key}", function,
                          row if isinstance(row, tuple) else (row,)))
        return function
    return register


def main():
    cases = [case for case in CASES if all(word in case[0] for word in sys.argv[1:])]
    ksft.print_header()
    ksft.set_plan(len(cases))
    for name, function, arguments in cases:
        with tempfile.TemporaryDirectory(prefix="pmutree-test-") as scratch:
            os.chdir(scratch)
            try:
                function(*arguments)
                ksft.test_result_pass(name)
            except Skip as reason:
                ksft.test_result_skip(f"{name} ({reason})")
            except Exception:
                for line in traceback.format_exc().splitlines()[-40:]:
                    ksft.print_msg(line[:400])
                ksft.test_result_fail(name)
            os.chdir("/")
        sys.stdout.flush()
    ksft.finished()


def data(path):
    """A path in the vendors' data, which is not part of the project."""
    root = os.environ.get("PMUTREE_DATA")
    if not root or not (Path(root) / path).exists():
        raise Skip(f"PMUTREE_DATA has no {path}")
    return Path(root) / path


def version_of(linux):
    return tuple(map(int,
                     re.findall(r"^(?:VERSION|PATCHLEVEL) = (\d+)", (linux / "Makefile").read_text(), re.M)))


def needs_6_12():
    """For a case that fixes a fact of Linux 6.12, which LINUX= may have replaced."""
    if version_of(LINUX) != (6, 12):
        raise Skip("the tests were built with another Linux than 6.12")


def needs_recent_linux():
    """For a case about what only recent lists, drivers or perfs have."""
    if version_of(NEWEST) < (7, 3):
        raise Skip("the tests were built with a Linux before 7.3")


def source_tree():
    if "PMUTREE_SRC" not in os.environ:
        raise Skip("PMUTREE_SRC does not name pmutree's source")
    return Path(os.environ["PMUTREE_SRC"])


def run(*command, status=0, env=None, **options):
    options.setdefault("timeout", 300)
    options.setdefault("stdin", None if "input" in options else subprocess.DEVNULL)
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True,
                          errors="surrogateescape", env={**os.environ, **(env or {})}, **options)
    assert status is None or done.returncode == status, \
        f"{' '.join(map(str, command))[:300]} gave {done.returncode}:\n{done.stderr[-3000:]}"
    return done


def pmutree(*arguments, **options):
    return run(PMUTREE, *arguments, **options)


def pmutree_json(*arguments, **options):
    return json.loads(pmutree(*arguments, "--json", **options).stdout)


def unshared(script, *arguments, **options):
    """Runs a shell script that may mount, in a mount namespace of its own."""
    if run("unshare", "-Urm", "true", status=None).returncode:
        raise Skip("user namespaces are not allowed")
    return run("unshare", "-Urm", "sh", "-ec", script, "sh", *arguments, **options)


def as_another_user():
    """The words that start pmutree as an ordinary user, from a copy that such a user can reach."""
    if os.getuid():
        raise Skip("not root")
    os.chmod(".", 0o755)
    shutil.copytree(SHARE / "events", "share/pmutree/events")
    os.mkdir("bin")
    return ["setpriv", "--reuid=1234", "--regid=1234", "--clear-groups", shutil.copy(PMUTREE, "bin")]


def write(path, content):
    """Text and bytes as they are, anything else as JSON with one key on a line."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, (str, bytes)):
        content = json.dumps(content, indent=1)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def snapshot(root):
    """Every file, link and directory below the root, with its content."""
    found = {}
    for parent, dirs, files in os.walk(root):
        for name in dirs + files:
            path = Path(parent, name)
            found[str(path.relative_to(root))] = (
                os.readlink(path) if path.is_symlink() else
                None if path.is_dir() else path.read_bytes())
    return found


def files_of(tree, kind="events"):
    """{pmu: {file: line}} for the events/ or format/ directories of a tree."""
    found, shared = {}, {}
    for pmu in sorted(Path(tree, "bus/event_source/devices").iterdir()):
        folder = (pmu / kind).resolve()
        if folder.is_dir() and folder not in shared:
            shared[folder] = {f.name: f.read_text().removesuffix("\n") for f in folder.iterdir()}
        if folder in shared:
            found[pmu.name] = shared[folder]
    return found


def aliases(files):
    """An events/ directory without the files that describe aliases."""
    return {name: text for name, text in files.items()
            if not name.endswith((".scale", ".unit", ".per-pkg", ".snapshot"))}


def generate(*arguments, **options):
    """The events/ directories of a new tree, and what pmutree said."""
    done = pmutree("generate", *arguments, "-o", "tree", **options)
    return files_of("tree"), done.stderr


def fake_pmu(root, name, fields, events=None, number=None, **attributes):
    """Adds a PMU to a sysfs that pmutree had no part in."""
    pmu, bus = Path(root, "devices", name), Path(root, "bus/event_source/devices")
    bus.mkdir(parents=True, exist_ok=True)
    write(pmu / "type", f"{number or 5000 + len(list(bus.iterdir()))}\n")
    write(Path(root, "devices/system/cpu/online"), "0\n")
    for folder, files in (("format", fields), ("events", events or {}), (".", attributes)):
        for file, text in files.items():
            write(pmu / folder / file, text + "\n")
    (bus / name).symlink_to(f"../../../devices/{name}")


def same(actual, expected):
    if isinstance(actual, dict) and isinstance(expected, dict):
        wrong = [f"{key}: {actual.get(key)!r}, expected {expected.get(key)!r}"[:300]
                 for key in sorted(set(actual) | set(expected), key=str)
                 if key not in actual or key not in expected or actual[key] != expected[key]]
        assert not wrong, f"{len(wrong)} differ:\n" + "\n".join(wrong[:15])
    assert actual == expected, f"{actual!r}\nexpected {expected!r}"


def has(text, *parts):
    for part in parts:
        assert part in text, f"no {part!r} in:\n{text[-2000:]}"
