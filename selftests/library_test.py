#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""libpmutree gives the attr that "perf stat -vv" prints."""

import errno
import os
import re

from lab.trees import TREES, machine
from libclient import ask, one, words
from oracles import PERFS, encode, parse_terms, perf_attrs, perf_resolves
from testlib import (FULL, aliases, each, fake_pmu, files_of, generate, has, main, needs_recent_linux, run,
                     same, test, write)

MODELS = ["skylake", "sandybridge", "haswellx", "skylakex", "icelakex", "sapphirerapids", "graniterapids",
          "alderlake", "lunarlake", "amdzen2", "amdzen4", "arm/neoverse-n2-v2", "hisilicon/hip08", "power9"]
PERF = PERFS["the newest perf" if FULL else "the system's perf"]


@each(MODELS, full=MODELS[1:])
def every_event_is_as_perf_opens_its_alias(model):
    needs_recent_linux()
    tree, _ = generate("--model", model)
    expected = {}
    # One PMU at a time, as perf sorts its events by PMU. Two instances stand for all.
    for pmu in (pmu for pmu in tree if not re.search(r"_([2-9]|\d\d)$", pmu)):
        events = [f"{pmu}/{name}/" for name, text in aliases(tree[pmu]).items()
                  if "=?" not in text and re.fullmatch(r"[a-zA-Z_][\w.]*", name)]
        expected.update({event: [attr] for event, attr in zip(events, perf_resolves("tree", events, PERF))})
    print(f"# {model}: {len(expected)} events")
    assert len(expected) > 150
    same({event: words(found) for event, found in ask("encode", list(expected), model=model).items()},
         expected)


@each({"skylakex": "GenuineIntel-6-55-4", "icelakex": "GenuineIntel-6-6A-0",
       "amdzen4": "AuthenticAMD-25-11-0", "sapphirerapids": "GenuineIntel-6-8F-0"}, full=True)
def as_listed_is_as_perfs_own_lists_have_it(cpuid):
    tree, _ = generate("--cpuid", cpuid, "--as-listed")
    os.rename("tree/devices/cpu/events", "aside")
    listed = run(PERF, "list", "--no-desc", env={"SYSFS_PATH": os.path.abspath("tree"), "PERF_CPUID": cpuid})
    known = set(re.findall(r"^  (\w+\.[\w.]+)", listed.stdout, re.M))
    events = [f"cpu/{name}/" for name in aliases(tree["cpu"]) if name in known]
    assert len(events) > 200
    ours = ask("encode", events, cpuid=cpuid, sysfs="tree", flags=1)
    same({event: words(ours[event])[0] for event in events},
         dict(zip(events, perf_resolves("tree", events, PERF, cpuid))))


SPELLINGS = """cycles cpu-cycles instructions branches branch-misses cache-misses bus-cycles ref-cycles
    stalled-cycles-frontend idle-cycles-backend task-clock cpu-clock faults minor-faults cs migrations
    alignment-faults dummy L1-dcache-load-misses L1-icache-loads LLC-stores LLC-prefetch-misses
    dTLB-load-misses iTLB-loads branch-load-misses node-stores r1a8 r1a8:k cpu/r1a8/ cpu/r0x1a8/
    cycles:u cycles:k cycles:h cycles:uk cycles:G cycles:H cycles:GH cycles:I cycles:D cycles:e cycles:pp
    cycles:ukhppp arith.divider_active ARITH.DIVIDER_ACTIVE:u cpu/arith.divider_active/k
    cpu/event=0x3c,cmask=2,inv/ cpu/event=60,umask=1,edge=1/u cpu/config=0x1234,config1=5,config2=6/
    cpu/event=0x3c,name=mine/ cpu/inst_retired.any_p,cmask=3/
    cpu/arith.divider_active,cmask=2/ arith.divider_active/inv/ cpu/event=0xb7,offcore_rsp=0x10001/
    unc_cbo_cache_lookup.any_i uncore_cbox/event=0x22,umask=0x41/ cbox_1/event=0x22/
    mem:0x1000 mem:0x1000/8:w mem:0x1000:x mem:0x1000/2:r:u""".split()


@test
def every_spelling_is_as_perf_opens_it():
    needs_recent_linux()
    generate("--model", "skylake")
    fake_pmu("tree", "software", {}, number=1)
    # Older perfs exclude guests unless told otherwise.
    ignored = {"size"} if FULL else {"size", "exclude_guest"}

    def plain(attrs):
        return {frozenset(item for item in attr.items() if item[1] and item[0] not in ignored)
                for attr in attrs}

    ours = ask("encode", SPELLINGS, model="skylake")
    same({event: plain(item["attr"] for item in ours[event]) for event in SPELLINGS},
         {event: plain(perf_attrs("tree", event, PERF)) for event in SPELLINGS})
    # "perf stat" takes a period, and then clears it.
    same(one("encode", "cpu/event=0x3c,period=5000/", model="skylake")[0]["attr"]["sample_period"], 5000)


def options_of(name):
    select = machine(name)
    return {"sysfs": select[1], "cpuid": select[3]}


@each(list(TREES))
def the_kernels_own_aliases_follow_the_sysfs_abi(name):
    options = options_of(name)
    fields = files_of("sys", "format")
    wanted = {f"{pmu}/{alias}/": [(int(TREES[name][pmu]["type"]),
                                   *encode(fields[pmu], parse_terms(text.strip("\0\n"))))]
              for pmu, files in files_of("sys").items() for alias, text in aliases(files).items()
              if not pmu.startswith("cpu") and text.strip("\0\n")}
    assert wanted
    same({event: words(found) for event, found in ask("encode", list(wanted), **options).items()}, wanted)


@test
def a_generic_event_is_on_each_kind_of_core():
    options, tree = options_of("alderlake"), TREES["alderlake"]
    # linux/perf_event.h: the PMU's type goes in the upper half of config.
    same({item["pmu"]: (item["attr"]["type"], item["attr"]["config"], item["cpus"])
          for item in one("encode", "instructions", **options)},
         {pmu: (0, int(tree[pmu]["type"]) << 32 | 1, tree[pmu]["cpus"].strip())
          for pmu in ("cpu_core", "cpu_atom")})


@test
def an_event_is_described():
    fake_pmu("sys", "cpu", {"event": "config:0-7"}, number=4)
    for number in (0, 1):
        fake_pmu("sys", f"uncore_x_{number}", {"event": "config:0-7"}, number=20 + number, cpumask="0,8")
    write("mine.json", [{"EventName": "A.B", "EventCode": "7", "Unit": "x", "ScaleUnit": "0.5MiB",
                         "PerPkg": "1", "BriefDescription": "Short", "PublicDescription": "Long",
                         "Deprecated": "1"}])
    found = one("encode", "a.b", sysfs="sys", source="mine.json")
    same(words(found), [(20, 7, 0, 0), (21, 7, 0, 0)])
    same({**found[1], "attr": None},
         {"attr": None, "name": "A.B", "pmu": "uncore_x_1", "cpus": "0,8", "unit": "MiB", "scale": 0.5,
          "description": "Short", "long_description": "Long", "caveat": None, "period": 0, "per_pkg": 1,
          "deprecated": 1, "corrected": 0})


@each(["skylake", "alderlake", "haswellx"], full=["alderlake", "haswellx"])
def listed_names_encode_and_decode(model):
    tree, _ = generate("--model", model)
    names = one("list", "*", model=model)
    same(len(names), len(set(names)))
    same({name.lower() for files in tree.values() for name in aliases(files)} - set(map(str.lower, names)),
         set())
    refused = {name: found for name, found in ask("encode", names, model=model).items()
               if isinstance(found, tuple)}
    assert all("=" in text for _, text in refused.values()), refused
    sample = [name for name in names[::20] if name not in refused]
    for name, found in ask("decode", sample, model=model).items():
        assert any(name.lower() in item.lower() for item in found), (name, found)


@test
def bad_input_gives_its_cause():
    rows = {
        "no.such_event": (errno.ENOENT, "no.such_event"),
        "nopmu/event=1/": (errno.ENOENT, "nopmu"),
        "cpu/colour=1/": (errno.EINVAL, "colour"),
        "cpu/umask=0x100/": (errno.EINVAL, "umask"),
        "cpu/event=1": (errno.EINVAL, "closing '/'"),
        "cycles,instructions": (errno.EINVAL, "one event at a time"),
        "cycles:pppp": (errno.EINVAL, "at most 3"),
        "": (errno.EINVAL, "no name"),
        "x" * 5000: (errno.EINVAL, "limit of 4095"),
        "unc_c_tor_inserts.opcode": (errno.EINVAL, "filter_opc"),
    }
    for event, (code, text) in ask("encode", list(rows), model="haswellx").items():
        same((event, code), (event, rows[event][0]))
        has(text, rows[event][1])
    same(one("encode", "sw_incr", model="arm/neoverse-n1")[0], errno.EOPNOTSUPP)
    same(one("encode", "cycles", model="nosuch")[0], errno.ENOENT)
    code, text = one("encode", "a", model="skylake", added=write("bad.json", "[\n{]"))
    same(code, errno.EIO)
    has(text, "bad.json:2: error: ")


main()
