#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The legacy format, Linux's JSON, mapfiles, and the layout of the tree."""

import os
from pathlib import Path

from oracles import perf_resolves
from testlib import (each, files_of, generate, has, main, pmutree, pmutree_json, same, snapshot,
                     test, write)

EVENT = {"EventName": "A.B", "EventCode": "0x14"}


@each({
    "bit order, without zeros": ({"CounterMask": "10", "UMask": "0x0", "Invert": "1",
                                  "EdgeDetect": "1", "AnyThread": "1"},
                                 "event=0x14,edge=0x1,any=0x1,inv=0x1,cmask=0xa"),
    "a zero code stays": ({"EventCode": "0x0", "UMask": "0x3"}, "event=0x0,umask=0x3"),
    "offcore MSR": ({"EventCode": "0xB7, 0xBB", "UMask": "0x1", "MSRIndex": "0x1a6,0x1a7",
                     "MSRValue": "0x3F803C0091"}, "event=0xb7,umask=0x1,offcore_rsp=0x3f803c0091"),
    "all 64 bits of a JSON number": ({"MSRIndex": 0x1a6, "MSRValue": 2 ** 64 - 1},
                                     "event=0x14,offcore_rsp=0xffffffffffffffff"),
    "latency MSR": ({"MSRIndex": "0x3F6", "MSRValue": "0x80"}, "event=0x14,ldlat=0x80"),
    "frontend MSR": ({"MSRIndex": "0x3F7", "MSRValue": "0x11"}, "event=0x14,frontend=0x11"),
    "Filter": ({"Filter": "config1=0x40033,inv"}, "event=0x14,inv=0x1,config1=0x40033"),
    "ConfigCode": ({"ConfigCode": "0x1234"}, "config=0x1234"),
    "no period unasked": ({"SampleAfterValue": "2000003"}, "event=0x14"),
})
def json_terms(keys, expected):
    events, _ = generate("--strict", "-s", write("skylake/a.json", [{**EVENT, **keys}]))
    same(events, {"cpu": {"a.b": expected}})


@test
def unit_scale_and_per_pkg():
    write("ivybridge/a.json", [{**EVENT, "Unit": "CBO", "PerPkg": "1",
                                "ScaleUnit": "6.103515625E-5MB/sec"}])
    events, _ = generate("-s", "ivybridge")
    files = {"a.b": "event=0x14", "a.b.scale": "6.103515625E-5", "a.b.unit": "MB/sec",
             "a.b.per-pkg": "1"}
    same(events, {f"uncore_cbox_{i}": files for i in range(4)})


@test
def tree_layout():
    generate("-s", write("ivybridge/a.json", [EVENT]))
    same(os.readlink("tree/bus/event_source/devices/cpu"), "../../../devices/cpu")
    same(Path("tree/devices/cpu/type").read_text(), "4\n")
    same(Path("tree/devices/cpu/events/a.b").read_text(), "event=0x14\n")
    same(Path("tree/devices/uncore_arb/cpumask").read_text(), "0\n")
    same(files_of("tree", "format")["uncore_arb"]["cmask"], "config:24-28")


@test
def same_input_same_bytes():
    for output in ("one", "two", "one"):
        pmutree("generate", "--model", "ivybridge", "-o", output)
    same(snapshot("one"), snapshot("two"))
    same(sorted(os.listdir()), ["one", "two"])


@test
def standard_events_of_a_collection():
    write("arch/arm64/mapfile.csv", "# id,version,path,type\n0x00000000410fd0c0,v1,x/y,core\n")
    write("arch/arm64/std.json", [{"EventName": "CYCLES_X", "EventCode": "0x11"},
                                  {"MetricName": "ipc", "MetricExpr": "1"}])
    write("arch/arm64/x/y/a.json", [{"ArchStdEvent": "cycles_x"}, {"ArchStdEvent": "ipc"},
                                    {"ArchStdEvent": "CYCLES_X", "EventName": "OTHER"}])
    events, said = generate("-s", "arch", "--cpuid", "0x00000000414fd0c1")
    same(events, {"armv8_pmuv3_0": {"cycles_x": "event=0x11", "other": "event=0x11"}})
    has(said, "wrote 2 aliases", "1 metric")


@test
def legacy_files_and_their_attributes():
    for name, text in {"A.B": "umask=1,edge,event=60\n", "A.B.scale": "1e-3\n", "A.B.unit": "MiB\n",
                       "A.B.per-pkg": "1\n", "A.B.snapshot": "1\n", "P": "event=1,umask=?\n",
                       "uncore_arb/U": "event=0x83,umask=1\n"}.items():
        write(f"SandyBridge/{name}", text)
    events, _ = generate("--strict", "-s", "SandyBridge")
    same(events, {"cpu": {"a.b": "event=0x3c,umask=0x1,edge=0x1", "a.b.scale": "1e-3",
                          "a.b.unit": "MiB", "a.b.per-pkg": "1", "a.b.snapshot": "1",
                          "p": "event=0x1,umask=?"},
                  "uncore_arb": {"u": "event=0x83,umask=0x1"}})
    same(perf_resolves("tree", ["cpu/p,umask=5/"])[0][1], 0x501)


@test
def a_tree_is_a_source():
    pmutree("generate", "--model", "ivybridge", "-o", "first")
    expected = files_of("first")
    same(generate("-s", "first", "--model", "ivybridge")[0], expected)
    same(generate("-s", "first/devices/uncore_arb/events", "--model", "ivybridge")[0],
         {"uncore_arb": expected["uncore_arb"]})


@test
def later_sources_override():
    write("old/a.json", [EVENT, {"EventName": "KEPT", "EventCode": "1"}])
    write("new/a.b", "event=0x15")
    expected = {"cpu": {"a.b": "event=0x15", "kept": "event=0x1"}}
    same(generate("-s", "old", "-s", "new", "--model", "SandyBridge")[0], expected)
    same(generate("--model", "sandybridge", env={"PMUTREE_EVENTS": "old:new"})[0], expected)


@each({
    "a missing term": ({"PortMask": "1"}, "cpu has no term ch_mask [unknown-term]",
                       "1 with a term that the PMU lacks"),
    "a wide value": ({"UMask": "0x100"}, "umask=0x100 is too wide for the 8 bits",
                     "1 with a value too wide"),
    "a missing PMU": ({"Unit": "CHA"}, "a PMU named uncore_cha", "1 with no driver"),
    "an unknown MSR": ({"MSRIndex": "0x123"}, "MSR 0x123", "1 with an unknown MSR"),
    "a name like an attribute": ({"EventName": "OK.SCALE"}, "ends in .scale", "1 with a name"),
    "an unknown ArchStdEvent": ({"ArchStdEvent": "NO_SUCH"}, '"NO_SUCH"', "1 with no name or no code"),
    "a misspelt key": ({"UMsak": "1"}, 'did you mean "UMask"', "1 with a misspelt key"),
})
def what_does_not_fit_is_left_out(keys, warning, count):
    write("ivybridge/a.json", [{"EventName": "OK", "EventCode": "1"}, {**EVENT, **keys}])
    events, said = generate("-s", "ivybridge")
    same(events, {"cpu": {"ok": "event=0x1"}})
    has(said, "ivybridge/a.json:", ": warning: ", warning, "wrote 1 alias ", "left out 1: " + count)
    pmutree("generate", "--strict", "-s", "ivybridge", "-o", "strict", status=1)
    assert not os.path.exists("strict")


@test
def one_name_twice():
    write("ivybridge/a.json", [EVENT, EVENT, {"EventName": "C", "EventCode": "1"},
                               {"EventName": "c", "EventCode": "2"}])
    events, said = generate("-s", "ivybridge")
    same(events, {"cpu": {"a.b": "event=0x14"}})
    has(said, "a.json:15: warning: c is event=0x2 here and event=0x1 at ivybridge/a.json:11",
        "1 listed twice, 2 in a name collision")


@test
def each_event_knows_its_line():
    write("a.json", '[{"EventName": "A", "BriefDescription": "\\" { [ \\\\", "EventCode": 1},\n\n'
                    '{"Errata": {"x": [1, null, {}]},\n'
                    ' "EventName": "B", "UMask": 1}, {"EventName":"C","UMask":2}]')
    same({e["name"]: (e["file"], e["line"]) for e in pmutree_json("list", "-s", "a.json")},
         {"a": ("a.json", 1), "b": ("a.json", 4), "c": ("a.json", 4)})


@test
def list_prints_what_generate_writes():
    events, _ = generate("--model", "ivybridge")
    listed = pmutree_json("list", "--model", "ivybridge", "unc_arb_*")
    same(len(listed), 8)
    for event in listed:
        same(event["terms"], events[event["pmu"]][event["name"]])
    has(pmutree("list", "--model", "ivybridge", "UNC_CLOCK.*").stdout,
        "uncore_cbox_0:\n  unc_clock.socket  event=0xff\n")
    pmutree("list", "--model", "ivybridge", "nothing*", status=1)


main()
