# SPDX-License-Identifier: GPL-2.0-only
"""Runs the scripts of a kernel's pmu-events folder as perf's Build file does, and reports on them.

    kernel-build.py GENERATE-METRICS TREE BASELINE SCOPES JOBS SANDBOX...

review/kernel-build.c embeds this file and starts it. TREE and BASELINE are pmu-events folders, and
BASELINE is empty if the baseline has no scripts. SCOPES has a line for each "arch" or "arch/model"
under review. JOBS is how many scripts may run at once, or 0 for one on each CPU. SANDBOX is the
command that goes before every script's.

The generators run first. Their lists go into a copy of the tree, and jevents.py runs on the copy.
The baseline's scripts then show which failures are old, and which metrics the tree has lost.

Each line of output has four fields between tabs: a check's name, a file below TREE, a line and a
message. If nothing fails, a line with "pmu" for a name gives each PMU in the tables of jevents.py.

This program runs outside the sandbox, so it imports nothing from a tree and writes through no link.
"""

from __future__ import annotations

import hashlib
import os
import re
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Iterable, NamedTuple

JEVENTS, METRIC_TEST, LEGACY_CACHE = "jevents.py", "metric_test.py", "make_legacy_cache.py"
# The scripts that Linux 7.3's Build file names. Each is run here, or imported by one that is.
KNOWN_SCRIPTS = {JEVENTS, METRIC_TEST, LEGACY_CACHE, "amd_metrics.py", "arm64_metrics.py",
                 "intel_metrics.py", "metric.py", "common_metrics.py"}
EMPTY_TABLES = "empty-pmu-events.c"
# Every run of jevents.py reads these two folders of arch/, and neither is an architecture.
SHARED_FOLDERS = ("common", "test")
OUT_OF_TIME = 124
MOST_JOBS = 16
NAMES_SHOWN = 5


class Command(NamedTuple):
    script: str
    arguments: tuple[str, ...] = ()
    # The list that a generator's output becomes, as a path below the tree.
    target: Path | None = None

    def __str__(self) -> str:
        return " ".join((self.script, *self.arguments))


WRITE_EMPTY_TABLES = Command(JEVENTS, ("none", "none", "arch"))


class Outcome(NamedTuple):
    status: int
    output: bytes
    errors: str


class Failure(NamedTuple):
    file: str
    line: int
    cause: str


class NotRun(Exception):
    """A script could not be started, or did not finish."""


def say(kind: str, file: str, line: int, message: str) -> None:
    print(*(re.sub(r"[\t\n\0]", " ", str(field)) for field in (kind, file, line, message)), sep="\t")


def some_of(names: list[str]) -> str:
    more = f" and {len(names) - NAMES_SHOWN} more" if len(names) > NAMES_SHOWN else ""
    return ", ".join(names[:NAMES_SHOWN]) + more


def content_of(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""


def names_in(text: bytes, keys: str) -> set[str]:
    """The JSON may be malformed, which is for jevents.py to report."""
    return set(re.findall(rf'"(?:{keys})"\s*:\s*"([^"]+)"', text.decode(errors="replace")))


def last_line(outcome: Outcome) -> str:
    return outcome.errors.strip().rpartition("\n")[2] or f"it failed with status {outcome.status}"


class Sandbox:
    def __init__(self, words: list[str], jobs: int) -> None:
        self.words = words
        self.jobs = min(jobs or len(os.sched_getaffinity(0)), MOST_JOBS)
        # After one script has hit a limit, no other is started.
        self.stopped: NotRun | None = None

    def python(self, folder: Path, *arguments: str) -> Outcome:
        if self.stopped:
            raise self.stopped
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            status = subprocess.run([*self.words, "python3", "-B", "-E", "-s", *arguments], cwd=folder,
                                    input=b"", stdout=output, stderr=errors).returncode
            size = max(os.fstat(stream.fileno()).st_size for stream in (output, errors))
            if status == OUT_OF_TIME:
                self.stopped = NotRun(f"'{' '.join(arguments)}' ran out of time")
            elif size == resource.getrlimit(resource.RLIMIT_FSIZE)[0]:
                self.stopped = NotRun(f"'{' '.join(arguments)}' reached the limit of {size} bytes of output")
            if self.stopped:
                raise self.stopped
            output.seek(0)
            errors.seek(0)
            return Outcome(status, output.read(), errors.read().decode(errors="replace"))


class Tree:
    """A pmu-events folder. Each command is run once, in a copy that gets the generated lists."""

    def __init__(self, path: Path, copy: Path, sandbox: Sandbox, generate_metrics: str) -> None:
        self.path, self.copy, self.sandbox = path, copy, sandbox
        self.generate_metrics = generate_metrics
        self.outcomes: dict[Command, Outcome] = {}
        if not (path / "arch").is_dir():
            raise NotRun(f"{path} has no folder named arch")
        shutil.copytree(path, copy, symlinks=True)

    def has(self, script: str) -> bool:
        return (self.path / script).exists()

    def generators(self, scopes: list[str]) -> list[Command]:
        fields = subprocess.run(["sh", self.generate_metrics, "--list", self.path.resolve()], check=True,
                                stdout=subprocess.PIPE).stdout.split(b"\0")
        commands = []
        for folder, words in zip(map(os.fsdecode, fields[0::2]), map(os.fsdecode, fields[1::2])):
            if not any(f"{folder}/".startswith(f"arch/{scope}/") for scope in scopes):
                continue
            script, *arguments = words.split()
            commands += [Command(script, tuple(arguments), Path(folder, "extra-metrics.json")),
                         Command(script, ("-metricgroups", *arguments),
                                 Path(folder, "extra-metricgroups.json"))]
        return commands

    def run(self, commands: list[Command]) -> None:
        waiting = [command for command in commands if command not in self.outcomes]
        with ThreadPoolExecutor(self.sandbox.jobs) as pool:
            self.outcomes.update(zip(waiting, pool.map(
                lambda command: self.sandbox.python(self.copy, command.script, *command.arguments), waiting)))

    def add_list(self, target: Path, content: bytes) -> None:
        path = self.copy / target
        if path.parent.resolve() != path.parent or not path.parent.is_dir():
            return
        path.parent.chmod(0o700)
        path.unlink(missing_ok=True)
        path.write_bytes(content)

    def build(self, scopes: list[str], with_empty_tables: bool) -> None:
        first = [*self.generators(scopes), Command(METRIC_TEST),
                 Command(LEGACY_CACHE, (), Path("arch/common/common/legacy-cache.json"))]
        self.run([command for command in first if self.has(command.script)])
        for command, outcome in self.outcomes.items():
            if command.target and not outcome.status:
                self.add_list(command.target, outcome.output)
        last = [WRITE_EMPTY_TABLES] if with_empty_tables else []
        for scope in scopes:
            arch, _, model = scope.partition("/")
            last.append(Command(JEVENTS, (arch, model or "all", "arch")))
        if self.has(JEVENTS):
            self.run(last)

    def output(self, command: Command) -> bytes | None:
        """Returns None unless the command has run and succeeded."""
        outcome = self.outcomes.get(command)
        return outcome.output if outcome and not outcome.status else None

    def failures(self) -> dict[Command, Failure]:
        return {command: read_failure(self.path, command.script, outcome)
                for command, outcome in self.outcomes.items() if outcome.status}

    def has_stale_tables(self) -> bool:
        return self.output(WRITE_EMPTY_TABLES) not in (None, content_of(self.path / EMPTY_TABLES))

    def metrics(self, generator: Command) -> set[str]:
        return names_in(self.outcomes[generator].output, "MetricName")

    def events(self, folder: Path) -> set[str]:
        return names_in(b"".join(map(content_of, (self.path / folder).glob("*.json"))),
                        "EventName|ArchStdEvent")


def read_failure(tree: Path, script: str, outcome: Outcome) -> Failure:
    """Places a traceback in the list that it names, or else at the script's own line."""
    # An exception that the script has caught is not the cause.
    lines = outcome.errors.rpartition("During handling of the above exception")[2].split("\n")
    raised: dict[str, None] = {}
    script_line, in_traceback = 0, False
    for text in lines:
        if frame := re.match(r'  File "(.*)", line (\d+)', text):
            in_traceback = True
            if not raised and Path(frame[1]).name == script:
                script_line = int(frame[2])
        elif in_traceback and not text.startswith(" "):
            in_traceback = False
            raised[text] = None
    cause = "; ".join(raised) or last_line(outcome)
    if absent := re.search(r"No such file or directory: 'arch/.*/([^/]+)/+([^/]+)'$", cause):
        return Failure(script, script_line, f"it opens {absent[2]}, which {absent[1]} lacks")
    # jevents.py names the list on its standard output.
    for name in re.findall(r"\barch/[^\s'\"]+", f"{cause} {outcome.output.decode(errors='replace')}"):
        if os.path.isfile(tree / name):
            place = re.search(r"line (\d+) column", cause)
            return Failure(str(Path(name)), int(place[1]) if place else 1, cause)
    return Failure(script, script_line, cause)


def digests(tree: Path) -> dict[Path, object]:
    """A link may lead to a file that has changed, so its value is equal to no other."""
    found: dict[Path, object] = {}
    for path in tree.rglob("*"):
        found[path.relative_to(tree)] = (object() if path.is_symlink() else
                                         hashlib.sha256(content_of(path)).digest())
    return found


def changed_paths(new: Tree, old: Tree) -> set[Path]:
    after, before = digests(new.path), digests(old.path)
    return {path for path in after.keys() | before.keys() if after.get(path) != before.get(path)}


def affects(path: Path, scope: str) -> bool:
    """A file of one architecture makes no difference to the build of another."""
    if len(path.parts) < 2 or path.parts[0] != "arch":
        return True
    return path.parts[1] in (scope.partition("/")[0], *SHARED_FOLDERS)


def report_build_file(tree: Tree) -> None:
    """A new step in perf's build must not go unchecked in silence."""
    lines: dict[str, int] = {}
    for number, text in enumerate(content_of(tree.path / "Build").decode(errors="replace").split("\n"), 1):
        for script in re.findall(r"pmu-events/([\w/-]+\.py)\b", text.partition("#")[0]):
            lines.setdefault(script, number)
    for script, number in lines.items():
        if not tree.has(script):
            say("perf-build", "Build", number, f"perf's build stops: it needs {script}, which is missing")
        elif script not in KNOWN_SCRIPTS:
            say("scripts-not-run", "Build", number,
                f"{script} was not run: pmutree does not know how perf's build uses it")


def lost_events(new: Tree, old: Tree | None, commands: list[Command]) -> list[str]:
    """Returns the events that only the baseline has, in the models that the generators were run for."""
    if not old:
        return []
    folders = {command.target.parent for command in commands if command.target}
    return sorted({name for folder in folders for name in old.events(folder) - new.events(folder)})


def report_failures(new: Tree, old: Tree | None) -> None:
    old_failures = old.failures() if old else {}
    groups: dict[tuple[Failure, bool], list[Command]] = {}
    for command, failure in new.failures().items():
        is_old = command in old_failures and old_failures[command].cause == failure.cause
        groups.setdefault((failure, is_old), []).append(command)
    for (failure, is_old), (command, *others) in groups.items():
        what = f"'{command}'" + (f" and {len(others)} more like it" if others else "")
        if is_old:
            say("scripts-not-run", failure.file, failure.line,
                f"the change is not checked by {what}, which the baseline stops too: {failure.cause}")
            continue
        # A generator may catch the exception that names an absent event, and fail later.
        events = lost_events(new, old, [command, *others])
        say("perf-build", failure.file, failure.line,
            f"perf's build stops at {what}: {failure.cause}" +
            (f"; the patch removes {some_of(events)}" if events else ""))


def report_stale_tables(new: Tree, old: Tree | None) -> None:
    written, kept = new.outcomes[WRITE_EMPTY_TABLES].output, content_of(new.path / EMPTY_TABLES)
    # If the baseline's file is stale too, the patch is at fault only for changing the lists alone.
    if old and old.has_stale_tables() and (written == old.output(WRITE_EMPTY_TABLES) or
                                           kept != content_of(old.path / EMPTY_TABLES)):
        return
    line = os.path.commonprefix([written, kept]).count(b"\n") + 1
    say("perf-build", EMPTY_TABLES, 1,
        f"perf's build stops: from line {line} on, this file is not what '{WRITE_EMPTY_TABLES}' writes; "
        f"replace it with the test-{EMPTY_TABLES} of a build")


def report_lost_metrics(new: Tree, old: Tree, scopes: list[str], scripts_changed: bool) -> None:
    """A generator catches the exception for some absent events, and leaves out their metrics."""
    generators = [command for command in old.generators(scopes)
                  if "-metricgroups" not in command.arguments and new.output(command)]
    old.run(generators)
    for command in generators:
        if not command.target or not old.output(command):
            continue
        metrics = sorted(old.metrics(command) - new.metrics(command))
        if not metrics:
            continue
        events = lost_events(new, old, [command])
        # A patch to the scripts may mean to remove a metric.
        if scripts_changed and not events:
            continue
        say("jevents", command.script, 0,
            f"this generator no longer writes {some_of(metrics)} for {command.target.parent.name}" +
            (f", which has lost {some_of(events)}" if events else ""))


def report_pmus(outputs: Iterable[bytes]) -> None:
    for pmu in sorted({name for output in outputs
                       for name in re.findall(rb"\.pmu_name = { \d+ /\* (.*)\\000 \*/", output)}):
        say("pmu", "", 0, pmu.decode(errors="replace"))


def review(new: Tree, old: Tree | None, scopes: list[str]) -> None:
    changed = changed_paths(new, old) if old else {Path()}
    scopes = [scope for scope in scopes
              if scope not in SHARED_FOLDERS and any(affects(path, scope) for path in changed)]
    # Older kernels keep the empty tables by hand, and their build does not compare them.
    with_empty_tables = any(b"AUTOGENERATED" in content_of(tree.path / EMPTY_TABLES)
                            for tree in (new, old) if tree)
    report_build_file(new)
    new.build(scopes, with_empty_tables)
    failures = new.failures()
    if old:
        report_lost_metrics(new, old, scopes, any(path.suffix == ".py" for path in changed))
        if failures or new.has_stale_tables():
            old.build(scopes if failures else [], with_empty_tables)
    report_failures(new, old)
    if new.has_stale_tables():
        report_stale_tables(new, old)
    if not failures:
        report_pmus(outcome.output for command, outcome in new.outcomes.items() if command.script == JEVENTS)


def abort(scratch: tempfile.TemporaryDirectory[str]) -> None:
    """Ends this process and its group, since a thread may have just started another script."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    try:
        scratch.cleanup()
    finally:
        os.killpg(0, signal.SIGKILL)


def main() -> None:
    generate_metrics, tree, baseline, scopes, jobs, *words = sys.argv[1:]
    sandbox = Sandbox(words, int(jobs))
    directory = tempfile.TemporaryDirectory(prefix="pmutree-review-")
    signal.signal(signal.SIGTERM, lambda *_: abort(directory))
    with directory as name:
        scratch = Path(name).resolve()
        try:
            trial = sandbox.python(scratch, "-c", "")
            if trial.status:
                raise NotRun(f"they need python3 and a bubblewrap that works here: {last_line(trial)}")
            new = Tree(Path(tree), scratch / "new", sandbox, generate_metrics)
            old = Tree(Path(baseline), scratch / "old", sandbox, generate_metrics) if baseline else None
            review(new, old, scopes.split("\n"))
        except (NotRun, OSError) as cause:
            say("scripts-not-run", "", 0, f"the tree's scripts have not checked the change: {cause}")


if __name__ == "__main__":
    main()
