#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""What the reviewer of a patch and a firmware developer ask of check, diff, convert, decode and show."""

import json
import os
import shutil
import signal
import struct
import subprocess
import sys
import time
from pathlib import Path

from testlib import (NEWEST_LISTS, PMUTREE, each, fake_pmu, full_test, has, main, needs_recent_linux, pmutree,
                     pmutree_json, run, same, snapshot, test, write)

A = {"EventName": "A", "EventCode": "0x1"}
CHA = {"EventName": "U", "Unit": "CHA"}
MAPFILE = "Family-model,Version,Filename,EventType\n"


def metric(name, formula, **keys):
    return {"MetricName": name, "MetricExpr": formula, **keys}


def findings(*arguments):
    return [(row["check"], row["message"]) for row in pmutree_json("check", *arguments, status=None)]


@each({
    "cut short": ([metric("cut", "(A / ")], "metric-syntax", "cut"),
    "a threshold": ([metric("m", "A", MetricThreshold="m >")], "metric-syntax", "the threshold of m"),
    "a literal": ([metric("m", "#sockets")], "metric-syntax", "#sockets"),
    "a scale": ([metric("m", "A", ScaleUnit="%")], "metric-syntax", "ScaleUnit"),
    "a scale with a comma": ([metric("m", "A", ScaleUnit="1,5MB")], "metric-syntax", "ScaleUnit"),
    "a name with two formulas": ([metric("m", "A"), metric("M", "A * 7")], "name-conflict",
                                 "another formula"),
    "no event": ([metric("m", "A / NO_SUCH.EVENT"), metric("user", "m")], "metric-unknown", "NO_SUCH.EVENT"),
    "no term": ([metric("m", r"cpu@A\,ch_mask\=1@")], "metric-unknown", "ch_mask"),
    "itself": ([metric("m", "m + 1")], "metric-cycle", "itself"),
    "a cycle": ([metric("m", "n"), metric("n", "o"), metric("o", "m")], "metric-cycle", "through"),
    "no counter": ([{"EventName": "B", "EventCode": "2", "Counter": "0;1"}], "bad-counter", "0;1"),
    "a counter too many": ([{"EventName": "B", "EventCode": "2", "Counter": "3,4"},
                            {"Unit": "core", "CountersNumGeneric": "4"}], "bad-counter", "counter 4"),
    # skx_cha_hw_config() gives event 0x37 no filter, and 0x34 only that of states.
    "a filter of another event": ([{**CHA, "EventCode": "0x37", "Filter": "filter_state=1"}],
                                  "masked-filter", "0x20000"),
    "a part of a filter": ([{**CHA, "EventCode": "0x34", "UMask": "3",
                            "Filter": "filter_state=1,filter_tid=3"}],
                           "masked-filter", " 0x3 "),
    "a known fault": ([{**CHA, "EventCode": "0x35", "Filter": "config1=0x40433"}], "known-fault",
                      "filter-half"),
    "one in a formula": ([metric("m", r"cha@event\=0x35\,config1\=0x40433@")], "known-fault", " in m"),
})
def check_finds(entries, name, part):
    write("skylakex/list.json", [A, *entries])
    (check, message), = findings("skylakex")
    same(check, name)
    has(message, part)
    pmutree("check", "--strict", "skylakex", status=1)


@test
def sound_metrics_and_filters_pass():
    write("skylakex/list.json", [
        {**A, "Counter": "Fixed counter 1"}, {**CHA, "EventCode": "0x37", "Filter": "filter_tid=1,tid_en=1"},
        metric("m", "A / cycles / msr@tsc@ / duration_time", MetricThreshold="m > 1 & n > 2"),
        metric("n", "m + m")])
    same(findings("--strict", "skylakex"), [])


@test
def a_sysfs_is_checked_against_its_own_formats():
    fake_pmu("sys", "mine", {"event": "config:0-7"}, {"good": "event=1", "bad": "event=1,umask=2"})
    for path in ("sys", "sys/devices/mine", "sys/devices/mine/events"):
        same([check for check, _ in findings(path)], ["unknown-term"])
    fake_pmu("other", "cpu", {"event": "config:0-7"})
    same([check for check, _ in findings("--sysfs", "other", write("l.json", [{**A, "UMask": "1"}]))],
         ["unknown-term"])


@test
def a_baseline_hides_old_findings_wherever_they_have_moved():
    wide = {"EventName": "W", "EventCode": "2", "UMask": "0x100"}
    homeless = {**A, "EventName": "N", "Unit": "NONE"}
    typo = {"EventName": "T", "EventCode": "3", "BriefDescrption": "old"}
    write("old/skylake/one.json", [A, wide, homeless, typo, metric("m", "A")])
    write("new/skylake/two.json", [{**typo, "EventName": "T2", "BriefDescrption": "new"}, metric("m", "A"),
                                   typo, {**homeless, "EventName": "H"}, homeless, wide])
    found = pmutree_json("check", "--baseline", "old/skylake", "new/skylake")
    same(sorted((row["check"], row["message"].split()[0]) for row in found),
         [("metric-unknown", "m"), ("no-pmu", "H"), ("unknown-key", "unknown")])
    same([row["line"] for row in found if row["check"] == "unknown-key"], [5])
    pmutree("check", "--strict", "--baseline", "old/skylake", "new/skylake", status=1)
    same(pmutree("check", "--strict", "--baseline", "new/skylake", "new/skylake").stderr, "")
    has(pmutree("check", "--baseline", "absent", "new/skylake", status=2).stderr, "absent")


OLD, NEW = Path("old/pmu-events"), Path("new/pmu-events")
ZEN = NEW / "arch/x86/amdzen3"


def copy_kernel():
    """The newest Linux's pmu-events as OLD and NEW, with AMD's lists alone."""
    needs_recent_linux()

    def others(folder, names):
        kept = {"arch": ("common", "test", "x86"), "x86": "amdzen"}.get(Path(folder).name, "")
        return [name for name in names if not name.startswith(kept)]
    shutil.copytree(NEWEST_LISTS.parent, OLD, ignore=others)
    heading, *rows = (NEWEST_LISTS / "x86/mapfile.csv").read_text().splitlines(True)
    write(OLD / "arch/x86/mapfile.csv", heading + "".join(row for row in rows if "amdzen" in row))
    shutil.copytree(OLD, NEW)


def edit(path, old, new):
    assert old in path.read_text()
    write(path, path.read_text().replace(old, new))


def prepend(script, code):
    write(script, f"{code}\n{script.read_text()}")


def perf_builds():
    """Whether the tree's own Build file makes perf's tables."""
    shutil.copytree("new", "built")
    return not run("make", "-C", "built", "-f", "pmu-events/Build", "JEVENTS_ARCH=x86", "OUTPUT=",
                   f"PYTHON={sys.executable}", "pmu-events/pmu-events.c", status=None).returncode


def review(status, **options):
    return [(row["check"], f"{row['file']}:{row['line']}", row["message"])
            for row in pmutree_json("check", "--strict", "--baseline", OLD, NEW, status=status, **options)]


def line_of(path, text):
    return next(number for number, line in enumerate(path.read_text().split("\n"), 1) if text in line)


@each({
    "a name that a generator computes": (
        lambda: edit(NEW / "amd_metrics.py", "    all_metrics = ",
                     "    Event('no_' + 'such')\n    all_metrics = "),
        lambda: f"amd_metrics.py:{line_of(NEW / 'amd_metrics.py', 'such')}", "no_such"),
    "a word that jevents.py has lost": (
        lambda: edit(NEW / "jevents.py", "'NO_GROUP_EVENTS': '1',", ""),
        lambda: "arch/", "KeyError: 'NO_GROUP_EVENTS'"),
    "malformed groups": (lambda: prepend(NEW / "amd_metrics.py",
                                         "import sys\nif '-metricgroups' in sys.argv: print('{'); exit()"),
                         lambda: "jevents.py:", "extra-metricgroups.json"),
    "a test of metric.py": (lambda: edit(NEW / "metric_test.py", "'a + b'", "'a - b'"),
                            lambda: "metric_test.py:", "AssertionError"),
    "a script that is no Python": (lambda: prepend(NEW / "jevents.py", "\n\ndef"),
                                   lambda: "jevents.py:3", "SyntaxError"),
    "a missing script": (lambda: (NEW / "metric_test.py").unlink(),
                         lambda: f"Build:{line_of(NEW / 'Build', 'metric_test.py')}", "metric_test.py"),
    "stale empty tables": (lambda: edit(NEW / "make_legacy_cache.py", "Level 1 data", "First data"),
                           lambda: "empty-pmu-events.c:1", "jevents.py none none"),
    "wrong empty tables": (lambda: edit(NEW / "empty-pmu-events.c", "Level 1 data", "Level 2 data"),
                           lambda: "empty-pmu-events.c:1", "jevents.py none none"),
    "no empty tables": (lambda: (NEW / "empty-pmu-events.c").unlink(),
                        lambda: "empty-pmu-events.c:1", "jevents.py none none"),
}, full=True)
def the_trees_scripts_find(change, place, cause):
    copy_kernel()
    change()
    assert not perf_builds()
    found = review(1)
    assert any(check == "perf-build" and where.startswith(f"{NEW}/{place()}") and cause in message
               for check, where, message in found), found


@full_test
def a_patch_that_perf_builds_passes_and_no_file_is_touched():
    copy_kernel()
    edit(NEW / "jevents.py", "'CBO': 'uncore_cbox',", "'CBO': 'uncore_cbox', 'NEW-UNIT': 'amd_l3',")
    edit(NEW / "jevents.py", "'PerChip': '1',", "'PerChip': '1', 'PerDie': '1',")
    write(ZEN / "new.json", [{**A, "Unit": "NEW-UNIT", "AggregationMode": "PerDie"}])
    assert perf_builds()
    os.mkdir("tmp")
    before = snapshot(".")
    same([check for check, _, _ in review(None, env={"TMPDIR": os.path.abspath("tmp")})], ["no-pmu"])
    same(snapshot("."), before)


@full_test
def the_scripts_can_reach_nothing():
    copy_kernel()
    secret = write("secret", []).resolve()
    (NEW / "arch/common/common/legacy-cache.json").symlink_to(secret)
    prepend(NEW / "jevents.py", f"""import os, socket
assert not os.path.exists({str(secret)!r}) and "XDG_DATA_HOME" not in os.environ
assert [name for _, name in socket.if_nameindex()] == ["lo"]
assert not any(os.access(path, os.W_OK) for path in ("/", "/usr", ".", "arch"))
exit("all is out of reach")""")
    has(review(1)[0][2], "all is out of reach")
    same(secret.read_text(), "[]")


@each({
    "hangs": ("import signal; signal.signal(signal.SIGTERM, signal.SIG_IGN); signal.pause()", "out of time"),
    "floods its output": ("while True: print('x' * 99999)", "bytes of output"),
    "floods its errors": ("import sys\nwhile True: print('x' * 99999, file=sys.stderr)", "bytes of output"),
}, full=True)
def a_review_fails_if_a_script(code, cause):
    copy_kernel()
    prepend(NEW / "amd_metrics.py", code)
    (check, _, message), = review(1, env={"PMUTREE_SCRIPT_SECONDS": "3" if "pause" in code else ""})
    same(check, "scripts-not-run")
    has(message, "amd_metrics.py", cause)


@each(["bwrap", "python3"])
def a_review_fails_without(program):
    copy_kernel()
    run("cp", "-Rs", "/usr/bin", "bin")
    Path("bin", program).unlink()
    lacking = {"PATH": os.path.abspath("bin")}
    (check, _, message), = review(1, env=lacking)
    same(check, "scripts-not-run")
    has(message, program)
    has(pmutree("check", "--baseline", OLD, NEW, env=lacking).stderr, "[scripts-not-run]")


@full_test
def a_failure_that_the_baseline_shares_leaves_the_change_unchecked():
    copy_kernel()
    for tree in (OLD, NEW):
        prepend(tree / "jevents.py", "import no_such_module")
    write(ZEN / "new.json", [A])
    (check, where, message), = review(1)
    same((check, where), ("scripts-not-run", f"{NEW}/jevents.py:1"))
    has(message, "no_such_module")


@full_test
def a_script_that_is_new_to_pmutree_is_not_passed_over():
    copy_kernel()
    for tree in (OLD, NEW):
        write(tree / "riscv_metrics.py", "")
        prepend(tree / "Build", "RISCV_PY = pmu-events/riscv_metrics.py")
    same([found[:2] for found in review(1)], [("scripts-not-run", f"{NEW}/Build:1")])


@full_test
def a_signal_ends_a_review_and_its_copies():
    copy_kernel()
    prepend(NEW / "amd_metrics.py", "import time; time.sleep(100)")
    os.mkdir("tmp")
    deadline = time.monotonic() + 60
    with subprocess.Popen([PMUTREE, "check", "--baseline", OLD, NEW],
                          env={**os.environ, "TMPDIR": os.path.abspath("tmp")}) as command:
        while not list(Path("tmp").glob("*/old/jevents.py")) and time.monotonic() < deadline:
            time.sleep(0.5)
        command.terminate()
        same(command.wait(30), -signal.SIGTERM)
    while os.listdir("tmp"):
        assert time.monotonic() < deadline
        time.sleep(0.1)


@test
def without_a_baseline_no_script_is_run_or_read():
    copy_kernel()
    run("strace", "-f", "-o", "calls", "-e", "trace=execve,/open", PMUTREE, "check", NEW, status=None,
        env={"ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0"})
    calls = Path("calls").read_text()
    has(calls, "amdzen3")
    same((calls.count("execve("), '.py"' in calls, "empty-pmu-events" in calls), (1, False, False))


def differences(*arguments):
    found = pmutree_json("diff", "-q", *arguments, status=None)
    return {(how, row["kind"], row["name"], *(change["what"] for change in row.get("changes", [])))
            for how, rows in found.items() for row in rows}


@test
def diff_has_metrics_and_on_request_every_key():
    write("old.json", [{**A, "Counter": "0,1", "PEBS": "0"}, metric("same", "A+1"), metric("gone", "A"),
                       metric("m", "A", BriefDescription="x")])
    write("new.json", [{**A, "Counter": "0", "SampleAfterValue": "7"}, metric("same", "(A + 1)"),
                       metric("new", "A"), metric("m", "2 * A", BriefDescription="y")])
    plain = {("removed", "metric", "gone"), ("added", "metric", "new")}
    same(differences("old.json", "new.json"), plain | {("changed", "metric", "m", "MetricExpr")})
    same(differences("--all-keys", "old.json", "new.json"),
         plain | {("changed", "metric", "m", "MetricExpr", "BriefDescription"),
                  ("changed", "event", "a", "Counter", "SampleAfterValue")})
    pmutree("convert", "-s", "old.json", "--to", "legacy", "-o", "legacy")
    pmutree("diff", "old.json", "legacy")


@test
def a_cpu_that_gets_another_list_is_a_change():
    for side, rows in (("old", ["6-(4E|5E),v1,a", "6-55,v1,b", "6-2A,v1,b"]),
                       ("new", ["6-55-[0-4],v2,a", "6-4E,v1,a", "6-(55|5E|8F),v1,b"])):
        write(f"{side}/x86/mapfile.csv", MAPFILE + "".join(f"GenuineIntel-{row},core\n" for row in rows))
        for model in "ab":
            write(f"{side}/x86/{model}/list.json", [A])
    found = pmutree_json("diff", "-q", "old", "new", status=1)
    same({(how, row.get("old_terms"), row["terms"]): [cpu[15:] for cpu in row["cpuids"]]
          for how, rows in found.items() for row in rows},
         {("added", None, "b"): ["8F"], ("removed", None, "b"): ["2A"], ("changed", "a", "b"): ["5E"],
          ("changed", "b", "a"): [f"55-{stepping}" for stepping in range(5)]})


@test
def json_keeps_every_key_and_the_metrics():
    entries = [{**A, "Counter": "0", "Errata": "E1", "PEBS": "2", "Note": "mine"},
               metric("m", "A", MetricGroup="G", ScaleUnit="100%"),
               {"Unit": "core", "CountersNumGeneric": "4"}]
    pmutree("convert", "-s", write("in.json", entries), "--to", "json", "-o", "out.json")
    same(json.loads(Path("out.json").read_text()), entries)
    write("intel.json", {"Events": [{**A, "UMaskExt": "0x1", "Counter": "0", "Precise": "1",
                                     "Errata": "null"}]})
    pmutree("convert", "-s", "intel.json", "--to", "json", "-o", "out.json")
    same(json.loads(Path("out.json").read_text()), [{**A, "UMask": "0x100", "Counter": "0", "Precise": "1"}])


@test
def by_topic_changes_only_what_is_corrected():
    wrong = [{**CHA, "EventCode": "0x35", "Filter": "config1=0x40433"},
             metric("m", r"cha@U\,config1\=0x40432@ / 2")]
    text = json.dumps(wrong, indent=2)
    write("skylakex/uncore-cache.json", text)
    write("skylakex/pipeline.json", [A])
    convert = ("convert", "-s", "skylakex", "--to", "json", "--by-topic", "--corrected", "-o")
    pmutree(*convert, "out")
    same({name: content.decode() for name, content in snapshot("out").items() if name[0] != "."},
         {"pipeline.json": Path("skylakex/pipeline.json").read_text(),
          "uncore-cache.json":
          text.replace("0x40433", "0x4043300000000").replace("0x40432", "0x4043200000000")})
    before = snapshot("skylakex")
    has(pmutree(*convert, "skylakex", status=2).stderr, "did not write")
    same(snapshot("skylakex"), before)
    write("out/mine.json", "[]")
    pmutree(*convert, "out", "--only", "a")
    same(sorted(path.name for path in Path("out").glob("*.json")), ["mine.json", "pipeline.json"])


@each({raw: (raw, term) for raw, term in (("r1b7", "offcore_rsp"), ("r1bb", "offcore_rsp"), ("r1cd", "ldlat"),
                                          ("r1c6", "frontend"))})
def decode_knows_the_register_of(raw, term):
    value = "0x83" if term == "ldlat" else "0x10003"
    same(pmutree_json("decode", "--model", "skylake", "cpu", raw, value, status=None)["terms"].split(",")[2:],
         [f"{term}={value}"])


def catalog(path, version=1, **unit):
    return write(path, {"pmutree-imc": 1, "version-id": version, "units": [
        {"name": "a", "type": "nest", "events": "l", "events-prefix": "A_", "reg": [0, 8], "size": 64,
         "offset": 0, **unit},
        {"name": "b", "type": "nest", "events": "l", "events-prefix": "B_", "reg": [8, 8], "size": 64,
         "offset": 0}],
        "lists": {"l": [{"name": "X", "reg": 0}, {"name": "Y", "reg": 8}]}})


@test
def diff_sees_a_units_place_and_a_catalogs_version():
    same(differences(catalog("old.json"), catalog("new.json", 2, offset=4096, size=128)),
         {("changed", "catalog", "imc-counters", "version-id"), ("changed", "unit", "a", "offset", "size")})
    assert ("changed", "unit", "a", "type") in differences("old.json", catalog("new.json", type="core"))


def partition(path, *sources, options=()):
    """The PVRs in the header of a new partition."""
    pmutree("convert", *(word for source in sources for word in ("-s", source)), *options, "--to",
            "imc-partition", "-o", path)
    return [pvr for pvr, _, _ in struct.iter_unpack(">III", Path(path).read_bytes()[8:8 + 120]) if pvr]


@test
def a_later_source_replaces_one_catalog_of_a_partition():
    both = [0x4e0100, 0x4e0200]
    same(partition("old.bin", catalog("x.4E0100.json"), catalog("x.4E0200.json", name="gone")), both)
    same(partition("new.bin", "old.bin", catalog("y.4E0200.json", 7)), both)
    same(partition("named.bin", "old.bin", catalog("mine.json", 7), options=("--cpuid", "0x004e1202")), both)
    same(Path("named.bin").read_bytes(), Path("new.bin").read_bytes())
    same(differences("--cpuid", "0x004e1202", "new.bin", "mine.json"), set())
    same(differences("--cpuid", "0x004e1100", "new.bin", "old.bin"), set())
    partition("one.bin", "x.4E0100.json")
    same({row[:2] for row in differences("old.bin", "one.bin")}, {("removed", "catalog")})


@test
def a_bundled_catalog_is_flashed_with_a_word():
    has(pmutree("convert", "--to", "imc-partition", "-o", "p.bin").stderr, "version 0x19", "pmutree update")


@test
def show_draws_a_unit():
    unit, = pmutree_json("show", "-s", catalog("c.json"), "nest_a_imc")
    same(unit["counters"], [{"name": "A_X", "offset": "0x0", "overlaps": []},
                            {"name": "A_Y", "offset": "0x8", "overlaps": ["nest_b_imc/B_X"]}])
    has(pmutree("show", "-s", "c.json", "a").stdout, "|#X|  nest_a_imc", "|.X|  nest_b_imc")


main()
