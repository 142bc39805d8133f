#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""check on a kernel's tree, against what that tree's own scripts and a C compiler make of it.

JEVENTS_EDITS is how many random edits to try.
"""

import json
import os
import random
import re
import shutil
import sys
from pathlib import Path

from testlib import FULL, NEWEST_LISTS, each, has, main, needs_recent_linux, pmutree, run, same, test, write

SCRIPTS = NEWEST_LISTS.parent
ARM = ["arm/cortex-a55", "arm/neoverse-n1"]
MAPFILE = "arch/arm64/mapfile.csv"


def copy_tree(arch, models):
    """A small kernel as old/ and as new/."""
    needs_recent_linux()
    top = Path("old/arch", arch)
    for folder in ("test", "common", *(f"{arch}/{model}" for model in models)):
        shutil.copytree(NEWEST_LISTS / folder, Path("old/arch", folder))
    for path in SCRIPTS.glob("*.py"):
        shutil.copy(path, "old")
    for path in (NEWEST_LISTS / arch).glob("*.json"):
        shutil.copy(path, top)
    heading, *rows = (NEWEST_LISTS / arch / "mapfile.csv").read_text().splitlines(True)
    write(top / "mapfile.csv", heading + "".join(row for row in rows if row.count(",") > 2
                                                 and row.split(",")[2] in models))
    shutil.copytree("old", "new")


def python(tree, *words):
    return run(sys.executable, "-B", *words, cwd=tree, status=None, timeout=60)


def built(tree, arch):
    """The C that the tree gives, or None if its build stops."""
    if python(tree, "jevents.py", arch, "all", "arch", "../events.c").returncode:
        return None
    text = Path("events.c").read_text()
    # The tables alone, as the functions after them need the rest of perf.
    tables = text[text.index("/* clang-format off"):text.index("/* Struct used to make the PMU event table")]
    write("tables.c", "struct compact_pmu_event { int offset; };\n#define ARRAY_SIZE(a) 1\n"
          "struct pmu_table_entry { const struct compact_pmu_event *entries; int num_entries;\n"
          "struct compact_pmu_event pmu_name; };\n" + tables)
    return None if run("cc", "-fsyntax-only", "-Werror", "tables.c", status=None).returncode else text


def reachable(text):
    """How many events and metrics some CPU gets."""
    mapped = set(re.findall(r"\.pmus = (pmu_\w+),", text))
    sizes = {name: len(re.findall(r"^\t{ \d+ },$", body, re.M)) for name, body in re.findall(
        r"struct compact_pmu_event (\w+)\[\] = {\n(.*?)^};", text, re.S | re.M)}
    return sum(sizes.get(part, 0) for name, body in re.findall(
        r"struct pmu_table_entry (\w+)\[\] = {\n(.*?)^};", text, re.S | re.M)
        if name in mapped for part in re.findall(r"\.entries = (\w+)", body))


def listed(tree):
    """How many the tree's author sees in the models' files."""
    return sum(len(re.findall(r'"(?:EventName|MetricExpr|ArchStdEvent)"', entry, re.I)) > 0
               for path in Path(tree).glob("arch/*/*/**/*") if path.is_file()
               for entry in path.read_text(errors="replace").split("}"))


def findings():
    done = pmutree("check", "--strict", "--baseline", "old", "new", status=None)
    assert done.returncode in (0, 1, 2), done.stderr
    return done.stderr if done.returncode else ""


TEXTS = ["", " ", "0", "1", "2", "01", "0x1", "0X1", "0x1,0x2", " 0x11", "1.5", "true", "x", "a b", 'a"b',
         "a\\b",
         "a\\", "a\\\\b", "a\nb", "*/", "é", "PerChip", "percore", "NO_GROUP_EVENTS", "NO_GROUP", "0x3F6",
         "0x10",
         "CBO", "cbo", "a-b", "CPU_CYCLES", "cpu_cycles"]
VALUES = [*TEXTS, 0, 1, 1.5, True, None, [], ["1"]]
KEYS = ["EventName", "EventCode", "ExtSel", "ConfigCode", "UMask", "MSRIndex", "Unit", "Compat", "Filter",
        "PerPkg",
        "Deprecated", "Errata", "ScaleUnit", "BriefDescription", "PublicDescription", "AggregationMode",
        "MetricName", "MetricExpr", "MetricGroup", "MetricConstraint", "MetricThreshold", "ArchStdEvent"]
OPERANDS = ["CPU_CYCLES", "INST_RETIRED", "#slots", "2", "007", "1e3", "1E3", "1e-3", "0.5", ".5", "0x10",
            "-1",
            "-CPU_CYCLES"]
FORMS = ["{} + {}", "{}/{}", "{} > {}", "{}>{}", "{} % {}", "{} ^ {}", "{} & {}", "min({}, {})", "max({},{})",
         "d_ratio({}, {})", "({}) * {}", "{} if #smt_on else {}", "{}\n+ {}", "({}\t- {})"]


def formula(chance, depth=2):
    if not depth or chance.random() < .3:
        return chance.choice(OPERANDS)
    return chance.choice(FORMS).format(formula(chance, depth - 1), formula(chance, depth - 1))


def edit_entry(chance, path):
    entries = json.loads(path.read_text())
    entry, kind = chance.choice(entries), chance.randrange(6)
    if kind == 0:
        entry[chance.choice(KEYS)] = chance.choice(VALUES)
    elif kind == 1:
        entries.append({"EventName": "NEW", "EventCode": "0x3fff",
                        chance.choice(KEYS): chance.choice(VALUES)})
    elif kind == 2:
        entries.append({"MetricName": "new", "MetricExpr": "CPU_CYCLES",
                        chance.choice(KEYS): chance.choice(VALUES)})
    elif kind == 3:
        entries.append({"MetricName": "new", "MetricExpr": formula(chance)})
    elif kind == 4:
        key = chance.choice(list(entry))
        entry[chance.choice([key.lower(), key[:-1], "PublicDescription"])] = entry.pop(key)
    else:
        other = chance.choice(sorted(path.parent.glob("*.json")))
        entries.append(chance.choice(json.loads(other.read_text())))
    write(path, entries)
    return f"{path}: {entry!s:.50} ... {str(entry)[-60:]} ... {str(entries[-1])[-150:]}"


def edit_text(chance, path):
    content = path.read_bytes()
    place = chance.choice([0, len(content), chance.randrange(len(content)), content.find(b"\n") + 1])
    added = chance.choice([b"\xef\xbb\xbf", b"\t", b"\f", b"\r", b" ", b" \n", b",", b'"', b"\xe9", b"/",
                           b"#", b""])
    write(path, content[:place] + added + content[place + (not added):])
    return f"{path}: {added!r} at {content[max(place - 20, 0):place]!r}"


def edit_layout(chance, path):
    name = chance.choice(["../" + path.name, "a/" + path.name, "../new/" + path.name, "../a.b/" + path.name,
                          path.stem + ".JSON", path.stem, "metricgroups.json", "x-" + path.name])
    write(path.parent / name, path.read_bytes())
    if chance.random() < .5:
        path.unlink()
    return f"{path} to {name}"


@each([f"seed {seed}" for seed in range(4 if FULL else 1)])
def whatever_stops_the_build_or_is_dropped_is_a_finding(seed):
    """And what is called a break of the build is one, unless it corrupts a table in silence."""
    copy_tree("arm64", ARM)
    chance, stopped, passed = random.Random(seed), 0, 0
    unreached = listed("old") - reachable(built("old", "arm64"))
    for _ in range(int(os.environ.get("JEVENTS_EDITS", 50 if FULL else 12))):
        shutil.rmtree("new/arch/arm64")
        shutil.copytree("old/arch/arm64", "new/arch/arm64")
        path = chance.choice(sorted(Path("new/arch/arm64", chance.choice(ARM)).glob("*.json")))
        edit, path = chance.choice([*6 * [(edit_entry, path)], (edit_text, path), (edit_layout, path),
                                    (edit_text, Path("new", MAPFILE))])
        what = edit(chance, path)
        text, said = built("new", "arm64"), findings()
        if text is None or listed("new") - reachable(text) > unreached:
            assert said, f"no finding for {what}"
        if text is not None:
            assert not re.search("error: (jevents.py stops|perf does not compile)", said), f"{what}\n{said}"
        stopped, passed = stopped + (text is None), passed + (not said)
    print(f"# {stopped} stopped the build, {passed} were clean")
    assert stopped


def rewrite(path, change):
    write(path, change(json.loads(Path(path).read_text())))


def append(path, *entries):
    rewrite(path, lambda old: old + list(entries))


def replace(path, old, new):
    assert old in Path(path).read_text()
    write(path, Path(path).read_text().replace(old, new))


N1 = "new/arch/arm64/arm/neoverse-n1/"


@each({
    "a duplicate event": (lambda: append(N1 + "spe.json", {"ArchStdEvent": "cpu_cycles"}),
                          "a duplicate event"),
    "a misspelt constraint": (lambda: append(N1 + "metrics.json", {
        "MetricName": "m", "MetricExpr": "1", "MetricConstraint": "NO_GRUOP_EVENTS"}),
        "did you mean NO_GROUP_EVENTS?"),
    "another key's word": (lambda: append(N1 + "spe.json", {
        "EventName": "A", "EventCode": "0x3fff", "MetricConstraint": "PerChip"}), '"PerChip"'),
    "a unit from another table": (lambda: append(N1 + "spe.json", {
        "EventName": "A", "EventCode": "0x3fff", "Unit": "inst_retired.any"}), "a C name of Unit"),
    "malformed groups": (lambda: write(N1 + "metricgroups.json", '{"a":'), "malformed JSON"),
    "a quote in a group": (lambda: write(N1 + "metricgroups.json", {"ab": 'a "b"'}), "a quote"),
    "a fault in a folder with no row": (lambda: write(N1 + "../two/a.json", [{"ArchStdEvent": "CYCELS"}]),
                                        "CYCELS"),
    "a fault in the lists for all": (lambda: append("new/arch/common/common/software.json",
                                                    {"EventName": "a", "ConfigCode": "01"}), "start with 0"),
    "a line of spaces": (lambda: replace("new/" + MAPFILE, ",core\n", ",core\n \n"), "fewer than three"),
})
def the_build_stops_at(edit, cause):
    copy_tree("arm64", ARM)
    edit()
    assert built("new", "arm64") is None
    has(findings(), cause)


@test
def a_folder_with_no_row_is_found_and_other_commands_stay_kind():
    copy_tree("arm64", ARM)
    write(N1 + "../two/a.json", [{"ArchStdEvent": "CPU_CYCLES"}])
    has(findings(), "no row of mapfile.csv leads to arm/two")
    write(N1 + "spe.json", b"\xef\xbb\xbf" + Path(N1 + "spe.json").read_bytes())
    same(*(pmutree("list", "-s", tree, "--model", "neoverse-n1").stdout for tree in ("old", "new")))
    for path in (N1, N1 + "spe.json"):
        has(pmutree("check", path, status=1).stderr, "spe.json:1: error: ", "byte-order mark")


@test
def a_patch_that_teaches_the_script_a_word_passes():
    copy_tree("arm64", ARM)
    append(N1 + "metrics.json", {"MetricName": "m", "MetricExpr": "1", "MetricConstraint": "NEW_WORD"})
    replace("new/jevents.py", "'NO_GROUP_EVENTS': '1',", "'NO_GROUP_EVENTS': '1', 'NEW_WORD': '5',")
    assert built("new", "arm64")
    same(findings(), "")


def copy_vendor_of(model):
    copy_tree("x86", sorted(path.name for path in NEWEST_LISTS.glob("x86/*") if path.is_dir()
                            and path.name.startswith("amd") == model.startswith("amd")))


@each({"AMD": ("amd_metrics.py", "amdzen3"), "Intel": ("intel_metrics.py", "skylake")}, full=["Intel"])
def an_event_that_a_generator_names(script, model):
    """Each is renamed in the model's events and formulas alike."""
    copy_vendor_of(model)
    files = {path: path.read_text() for path in Path("new/arch/x86", model).glob("*.json")}
    names = sorted(set(re.findall(r'Event\(\s*"([\w.]+)"', (SCRIPTS / script).read_text())) &
                   set(re.findall(r'"EventName": "(.*)"', "".join(files.values()))))
    before, harmful = python("old", script, model, "arch").stdout, 0
    for name in random.Random(model).sample(names, 4 if FULL else 3):
        for path, text in files.items():
            write(path, re.sub(rf"\b{re.escape(name)}\b(?!\.)", name + "_2", text))
        done = python("new", script, model, "arch")
        if done.returncode or done.stdout.count('"MetricName"') < before.count('"MetricName"'):
            harmful += 1
            has(findings(), f"new/{script}:", name)
    assert harmful


@each({
    "a renamed list": (lambda top: (top / "skylake/pipeline.json").rename(top / "skylake/core.json"),
                       "skylake", "pipeline.json, which skylake lacks"),
    "a stray file": (lambda top: write(top / "README", "x\n"), "README", "x86/README:1: error: "),
}, full=True)
def a_generator_stops_at(edit, model, cause):
    """Linux's Build file runs it for everything in x86/ but the mapfile and AMD's folders."""
    copy_vendor_of("skylake")
    same(python("old", "intel_metrics.py", "skylake", "arch").returncode, 0)
    edit(Path("new/arch/x86"))
    assert python("new", "intel_metrics.py", model, "arch").returncode
    has(findings(), cause)


SOFTWARE, SOC = "new/arch/common/common/software.json", "new/arch/test/test_soc/cpu/"
STANDARD = "new/arch/test/arch-std-events.json"


def write_empty_tables(tree):
    same(python(tree, "jevents.py", "none", "none", "arch", "empty-pmu-events.c").returncode, 0)
    return Path(tree, "empty-pmu-events.c").read_text()


SHARED_EDITS = {
    "a new event": (lambda: append(SOFTWARE, {"EventName": "a", "Unit": "software", "ConfigCode": "99"}),
                    True),
    "a lost file": (lambda: Path(SOC + "branch.json").unlink(), True),
    "another topic": (lambda: Path(SOC + "branch.json").rename(SOC + "jump.json"), True),
    "another code": (lambda: replace(SOC + "branch.json", '"0x8a"', '"0x8c"'), True),
    "another description": (lambda: replace(SOC + "branch.json", "Correction", "correction"), True),
    "another formula": (lambda: replace(SOC + "metrics.json", "1 / IPC", "2 / IPC"), True),
    "another standard event": (lambda: replace(STANDARD, '"0x40"', '"0x41"'), True),
    "events in another order": (lambda: rewrite(SOFTWARE, lambda entries: entries[::-1]), True),
    "an unused standard event": (lambda: append(STANDARD, {"EventName": "A", "EventCode": "1"}), False),
    "keys in another order": (
        lambda: rewrite(SOFTWARE, lambda entries: [dict(reversed(e.items())) for e in entries]), False),
    "a code in decimal": (lambda: replace(SOC + "branch.json", '"0x8a"', '"138"'), False),
    "a mask of zero": (lambda: replace(SOC + "branch.json", '"0x8a"', '"0x8a", "UMask": "0x0"'), False),
    "a name in capitals": (lambda: replace(SOC + "branch.json", "bp_l1", "BP_L1"), False),
    "no full stop": (lambda: replace(SOC + "branch.json", "Correction.", "Correction"), False),
    "a formula's spaces": (lambda: replace(SOC + "metrics.json", "1 / IPC", "1  /  IPC"), False),
    "metrics in another file": (lambda: Path(SOC + "metrics.json").rename(SOC + "m.json"), False),
    "a model's own event": (lambda: append(N1 + "spe.json", {"EventName": "A", "EventCode": "0x3fff"}),
                            False),
}


@each(SHARED_EDITS, full=SHARED_EDITS.keys() - {"another code", "a code in decimal"})
def the_empty_tables_must_follow(edit, is_stale):
    """perf's build writes them again, and stops if they differ from the tree's copy."""
    copy_tree("arm64", ARM)
    before = write_empty_tables("old")
    write("new/empty-pmu-events.c", before)
    edit()
    said = findings()
    same(write_empty_tables("new") != before, is_stale)
    same("new/empty-pmu-events.c:1: error: " in said, is_stale)
    assert "empty-pmu-events.c" not in findings()


@test
def a_list_that_the_build_wrote_leaves_the_empty_tables_current():
    copy_tree("arm64", ARM)
    write("new/arch/common/common/legacy-cache.json", python("new", "make_legacy_cache.py").stdout)
    write("old/empty-pmu-events.c", write_empty_tables("new"))
    same(findings(), "")


@test
def diff_prints_only_the_faults_that_are_new():
    copy_tree("arm64", ["ampere/ampereonex"])
    for tree in ("old", "new"):
        append(f"{tree}/arch/arm64/ampere/ampereonex/bus.json",
               {"EventName": "A", "EventCode": "1", "Old": "x"})
    same(pmutree("diff", "old", "new").stderr, "")
    append("new/arch/arm64/ampere/ampereonex/bus.json", {"EventName": "B", "EventCode": "2", "Young": "x"})
    said, = pmutree("diff", "old", "new", status=1).stderr.splitlines()
    has(said, '"Young"')


main()
