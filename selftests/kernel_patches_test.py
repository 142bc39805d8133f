#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""A maintainer's round on the newest Linux: regenerate its lists, correct them, and review a change."""

import collections
import difflib
import json
import random
import re
import shutil
from pathlib import Path

from oracles import jevents, linux_mapfile, parse_terms
from testlib import NEWEST_LISTS, data, each, main, pmutree, pmutree_json, run, same, test, write

X86 = sorted(path.name for path in (NEWEST_LISTS / "x86").iterdir() if path.is_dir())


def by_topic(source, model, output, *options):
    pmutree("convert", "-q", "-s", source, "--model", model, "--to", "json", "--by-topic", *options,
            "-o", output)
    return texts_of(output)


def texts_of(folder):
    return {path.name: path.read_text() for path in Path(folder).glob("*.json")}


@test
def every_x86_folder_comes_back_byte_for_byte():
    for model in X86:
        same(by_topic(NEWEST_LISTS, model, model), texts_of(NEWEST_LISTS / "x86" / model))


@each(["sapphirerapids", "alderlake", "broadwellx"])
def a_list_in_one_file_is_sorted_back_into_its_topics(model):
    pmutree("convert", "-s", NEWEST_LISTS, "--model", model, "--to", "json", "-o", "one.json")
    expected = texts_of(NEWEST_LISTS / "x86" / model)
    del expected["metricgroups.json"]
    same(by_topic("one.json", model, "out"), expected)


@test
def generated_metrics_are_in_no_patch():
    pmutree("convert", "-q", "--model", "amdzen4", "--to", "json", "--by-topic", "-o", "out")
    same(set(texts_of("out")), set(texts_of(NEWEST_LISTS / "x86/amdzen4")))
    assert "lpm_" not in "".join(texts_of("out").values())


@test
def intels_events_go_to_the_kernels_topics():
    kernel, ours = texts_of(NEWEST_LISTS / "x86/sapphirerapids"), by_topic(data("perfmon"), "SPR", "out")

    def topics(texts):
        return {entry["EventName"]: name for name, text in texts.items() if name != "metricgroups.json"
                for entry in json.loads(text) if "EventName" in entry}
    theirs, placed = topics(kernel), topics(ours)
    same({name: placed[name] for name in theirs if name in placed},
         {name: theirs[name] for name in theirs if name in placed})
    changed = sum(line[0] == "+" for name in ours for line in difflib.unified_diff(
        kernel.get(name, "").splitlines(), ours[name].splitlines(), n=0))
    total = sum(text.count("\n") for text in ours.values())
    print(f"# {len(placed)} events; {changed} of {total} lines are new")
    assert len(placed) > 2000 and changed < total / 10
    same(pmutree_json("diff", "--model", "SPR", "out", data("perfmon")),
         {"added": [], "removed": [], "changed": []})


NOT_FOR_A_PATCH = (r"\((needs-filter|unreachable-\w+|refused|lost-bits|misnamed|not-countable|"
                   r"thread-for-core)\)$")


def known_faults(lists):
    """The faults that have a right value. The other events need a filter, or are left out."""
    return [row for row in pmutree_json("check", lists, status=None) if row["check"] == "known-fault" and
            not re.search(NOT_FOR_A_PATCH, row["message"])]


def corrected_mapfile(text, advice):
    if found := re.search(r"(\S+) also needs a row for (\S+)", advice):
        return text + f"{found[2]},v1,{found[1]},core\n"
    model, pattern = re.search(r"The pattern for (\S+) should be (\S+)", advice).groups()
    return re.sub(rf"(?m)^[^,\n]*(?=,\w+,{model},)", pattern, text)


@test
def the_corrected_kernel_builds_and_has_our_terms():
    shutil.copytree(NEWEST_LISTS.parent, "pmu-events", symlinks=True)
    lists, before = Path("pmu-events/arch").resolve(), known_faults(NEWEST_LISTS)
    folders = {Path(row["file"]).parent.relative_to(NEWEST_LISTS) for row in before
               if row["file"].endswith(".json")}
    faulty = {folder.name for folder in folders} & set(X86)
    for folder in folders:
        model = folder.name
        for name, text in by_topic(NEWEST_LISTS, model, model, "--corrected").items():
            old = (lists / folder / name).read_text().replace('" : "', '": "')
            for line in set(re.split(",?\n", text)) - set(re.split(",?\n", old)):
                # The other architectures' lists are indented by hand.
                assert model not in X86 or line.split('"')[1] in {*TERMS, "Unit", "MetricExpr"}, line
            write(lists / folder / name, text)
    for row in known_faults(lists):
        write(row["file"], corrected_mapfile(Path(row["file"]).read_text(), row["message"]))
    same(known_faults(lists), [])
    run("python3", "-B", "pmu-events/jevents.py", "x86", "all", lists, "pmu-events.c", timeout=1200)
    corrected = 0
    for model in faulty:
        ours, theirs = ({(row["pmu"], row["name"]): row
                         for row in pmutree_json("list", "-q", "--model", model, *options)}
                        for options in ((), ("-s", lists, "--as-listed")))
        ours = {key: row for key, row in ours.items() if key in theirs and "?" not in row["terms"]}
        assert len(ours) > len(theirs) * .8
        same({key: theirs[key]["terms"] for key in ours}, {key: row["terms"] for key, row in ours.items()})
        built = collections.defaultdict(list)
        for event in jevents(lists / "x86", lists / "x86" / model, lists):
            built[event.name].append({k: v for k, v in parse_terms(event.event).items() if k != "period"})
        for (_, name), row in ours.items():
            corrected += row["corrected"]
            assert not row["corrected"] or parse_terms(row["terms"]) in built[name], (model, row, built[name])
    print(f"# {len(before)} findings, {corrected} events corrected in {len(faulty)} lists")
    assert corrected > 500


# What diff calls a change of each key that is part of an encoding or a scale.
TERMS = {"EventCode": "event", "ConfigCode": "config", "EventidCode": "eventid", "UMask": "umask",
         "AnyThread": "any", "PortMask": "ch_mask", "CounterMask": "cmask", "EdgeDetect": "edge",
         "FCMask": "fc_mask", "Invert": "inv",
         "NodeType": "type", "RdWrMask": "rdwrmask", "EnAllCores": "enallcores", "EnAllSlices": "enallslices",
         "SliceId": "sliceid", "ThreadMask": "threadmask", "ScaleUnit": "scale", "PerPkg": "per-pkg",
         "MSRValue": "offcore_rsp|offmodule_rsp|ldlat|frontend",
         "MSRIndex": "offcore_rsp|offmodule_rsp|ldlat|frontend",
         "Filter": r"config\d?|filter_\w+|edge"}
# These say which entry it is, so another value is another entry.
NAMING = {"EventName", "MetricName", "Unit", "ArchStdEvent", "Compat"}


def other_value(key, value):
    if key == "Filter":
        return re.sub(r"=(\w+)", lambda match: f"={int(match[1], 0) ^ 1:#x}", value, count=1)
    if key in ("ScaleUnit", "MetricExpr", "MetricThreshold"):
        return ("7" if key == "ScaleUnit" else "7 * ") + value
    if key == "MSRIndex":
        return "0x3F7" if "3f6" in value.lower() else "0x3F6"
    if key == "Counter":
        return "1" if value == "0" else "0"
    if key == "ArchStdEvent":
        return "CHAIN"
    try:
        return str(int(str(value).split(",")[0], 0) ^ 1)
    except ValueError:
        return value + 1 if isinstance(value, float) else value + "x"


@test
def a_change_of_any_one_key_is_all_that_is_reported():
    places, draw = collections.defaultdict(list), random.Random(14)
    for arch in ("x86", "arm64", "powerpc", "s390", "riscv"):
        folders = {NEWEST_LISTS / arch / model for _, model in linux_mapfile(arch, NEWEST_LISTS)}
        for path in sorted(path for folder in folders | set((NEWEST_LISTS / arch).glob("*/*/sys"))
                           for path in folder.glob("*.json")):
            entries = json.loads(path.read_text())
            names = collections.Counter(entry.get("EventName") for entry in entries
                                        if isinstance(entry, dict))
            for index, entry in enumerate(entries if isinstance(entries, list) else []):
                for key in entry if names[entry.get("EventName")] == 1 or "EventName" not in entry else ():
                    places[key].append((arch, path, index))
    for side in ("old", "new"):
        shutil.copytree(NEWEST_LISTS, side)
    for key, choices in sorted(places.items()):
        arch, path, index = draw.choice(choices)
        folder = path.parent.relative_to(NEWEST_LISTS)
        model = str((folder.parent if folder.name == "sys" else folder).relative_to(arch))
        entries = json.loads(path.read_text())
        entry = entries[index]
        entry[key] = other_value(key, entry[key])
        write(Path("new", folder, path.name), entries)
        found = pmutree_json("diff", "-q", "--all-keys", "--model", model, "old", "new", status=None)
        rows, context = [row for rows in found.values() for row in rows], (key, path, entry, found)
        name = (entry.get("EventName") or entry.get("MetricName") or entry.get("ArchStdEvent") or
                "counters").lower()
        if key in NAMING:
            assert 0 < len(rows) <= 2, context
        else:
            assert {row["name"].lower() for row in rows} == {name} and rows == found["changed"], context
            assert all(re.fullmatch(f"{key}|{TERMS.get(key, key)}", change["what"]) for row in rows
                       for change in row["changes"]), context
        before = {row["message"] for row in pmutree_json("check", "--model", model, "old", status=None)}
        added = pmutree_json("check", "--model", model, "--baseline", "old", "new", status=None)
        assert not before & {row["message"] for row in added}, (key, added)
        shutil.copy(path, Path("new", folder, path.name))
    print(f"# {len(places)} keys")
    assert len(places) > 40


@test
def the_kernels_metrics_stay_under_intels_events():
    ours = by_topic(NEWEST_LISTS, "alderlake", "out", "-s", data("perfmon"))
    same(ours["adl-metrics.json"], texts_of(NEWEST_LISTS / "x86/alderlake")["adl-metrics.json"])
    same("".join(ours.values()).count('"EventName": "UNC_CLOCK.SOCKET"'), 1)


main()
