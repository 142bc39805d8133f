#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""convert --to json and --to legacy."""

import json
import random
import re
import sys
from pathlib import Path

from oracles import jevents, parse_terms
from testlib import (LINUX, LISTS, SHARE, aliases, data, each, full_test, generate, has, main, pmutree, run,
                     same, snapshot, test, write)

WIDTHS = {"umask": 8, "edge": 1, "pc": 1, "any": 1, "inv": 1, "cmask": 8, "in_tx": 1,
          "offcore_rsp": 64, "ldlat": 16, "frontend": 24, "config1": 64, "config2": 64}


def round_trip(source, *model):
    pmutree("convert", "--strict", "-s", source, *model, "--to", "json", "-o", "between.json")
    pmutree("convert", "--strict", "-s", "between.json", *model, "--to", "legacy", "-o", "back")
    return {path.relative_to("back").as_posix(): path.read_text().strip()
            for path in Path("back").rglob("[!.]*") if path.is_file()}


@test
def the_bundled_legacy_files_come_back():
    legacy = SHARE / "events/x86/intel/SandyBridge"
    same({name: parse_terms(text) for name, text in round_trip(legacy).items()},
         {path.name: parse_terms(path.read_text().strip()) for path in legacy.iterdir()})


@each({"fitted": ["--model", "skylake"], "with no model": []})
def random_legacy_files_come_back(model):
    chance, expected = random.Random(106), {}
    for number in range(400):
        name = chance.choice(["", "uncore_arb/", "uncore_cbox_0/"]) + f"Family{number % 7}.E{number}"
        fields = chance.sample(sorted(WIDTHS), chance.randrange(6)) if "/" not in name else ["umask"]
        terms = {"event": chance.randrange(256), **{f: chance.getrandbits(WIDTHS[f]) for f in fields}}
        write(f"lists/{name}", ",".join(f"{term}={chance.choice([hex, str])(value)}"
                                        for term, value in terms.items()))
        expected[name] = {term: value for term, value in terms.items() if value}
        if number % 5 == 0:
            for suffix, text in {".scale": f"{number}.5e-3", ".unit": "MiB", ".per-pkg": "1"}.items():
                expected[name + suffix] = write(f"lists/{name}{suffix}", text).read_text()
    back = round_trip("lists", *model)
    same({name: parse_terms(text) if "=" in text else text for name, text in back.items()}, expected)


@each(["haswellx", "meteorlake", "amdzen4", "hisilicon/hip08", "arm/cmn", "cf_z16", "sifive/u74"])
def linux_lists_keep_their_meaning(model):
    for kind in ("json", "legacy"):
        pmutree("convert", "-s", LINUX, "--model", model, "--to", kind, "-o", kind)
        same(pmutree("diff", "--model", model, LINUX, kind).stdout, "")


@full_test
def jevents_reads_our_conversion_of_intels_files():
    select = ["-s", data("perfmon"), "--model", "SPR"]
    pmutree("convert", *select, "--to", "json", "-o", "arch/x86/spr/")
    events, _ = generate(*select, "--period")
    theirs = {(e.pmu, e.name): (parse_terms(e.event), bool(e.perpkg))
              for e in jevents("arch/x86", "arch/x86/spr")}
    ours = {("default_core" if pmu == "cpu" else re.sub(r"_\d+$", "", pmu), name):
            (parse_terms(text), name + ".per-pkg" in files)
            for pmu, files in events.items() for name, text in aliases(files).items()}
    # jevents.py sets the period of this one by its name.
    theirs["default_core", "inst_retired.any_p"][0]["period"] = \
        ours["default_core", "inst_retired.any_p"][0]["period"]
    assert len(ours) > 2000
    same({key: theirs.get(key) for key in ours}, ours)
    write("arch/x86/mapfile.csv", "#\nGenuineIntel-6-8F,v1,spr,core\n")
    write("arch/test/test_soc/cpu/none.json", [])
    run(sys.executable, "-B", LISTS.parent / "jevents.py", "x86", "all", "arch", "events.c")
    has(Path("events.c").read_text(), "event=0x35,umask=0xc817fe01")


@each({
    "a snapshot": ("json", {"A": "event=1", "A.snapshot": "1"}, "no key for .snapshot"),
    "a PMU with no Unit": ("json", {"msr/A": "event=1"}, "no Unit stands for the PMU msr"),
    "a unit like a number": ("json", {"A": "event=1", "A.unit": "4K"}, "cannot tell the unit"),
    "a name that jevents.py knows": ("json", {"INST_RETIRED.ANY": "event=1"}, "jevents.py replaces"),
    "Compat": ("legacy", {"a.json": [{"EventName": "A", "UMask": "1", "Compat": "x"}]}, "has no Compat"),
    "a name like a backup": ("legacy", {"a.json": [{"EventName": "A.BAK", "UMask": "1"}]},
                             "passed over"),
})
def what_the_target_cannot_hold_is_reported(kind, files, cause):
    for name, content in files.items():
        write(f"lists/{name}", content)
    has(pmutree("convert", "-s", "lists", "--to", kind, "-o", "out").stderr, "warning: ", cause)
    before = snapshot(".")
    pmutree("convert", "--strict", "-s", "lists", "--to", kind, "-o", "strict", status=1)
    same(snapshot("."), before)


@each({"Linux's list": lambda entry: [entry], "Intel's file": lambda entry: {"Events": [entry]}})
def spaces_around_a_key_are_not_written(wrap):
    """jevents.py would ignore such a key, and count another event."""
    entry = {"EventName": "A", "EventCode": "0x3c", "UMask": "0x1", "CounterMask": "2", "Counter": "0,1"}
    for padded in [[key] for key in entry] + [entry]:
        write("a.json", wrap({f" {key}\t" if key in padded else key: text for key, text in entry.items()}))
        same(json.loads(pmutree("convert", "-s", "a.json", "--to", "json", "-o", "-").stdout), [entry])


@test
def descriptions_and_periods():
    write("a.json", [{"EventName": "A", "EventCode": "1", "SampleAfterValue": "7",
                      "BriefDescription": 'say "é"\n'}])
    has(pmutree("convert", "-s", "a.json", "--to", "json", "-o", "-").stdout,
        '"BriefDescription": "say \\"é\\""', '"SampleAfterValue": "7"')
    has(pmutree("convert", "-s", "a.json", "--to", "legacy", "-o", "out").stderr,
        "descriptions and marks of 1 event", "--period")
    pmutree("convert", "-s", "a.json", "--period", "--to", "legacy", "-o", "out")
    same(Path("out/A").read_text(), "event=0x1,period=0x7\n")


main()
