#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""What the commands do with corrections and caveats, on small lists that have the known faults."""

import os
import shutil

from testlib import (PMUTREE, SHARE, aliases, each, fake_pmu, generate, has, main, pmutree, pmutree_json, run,
                     same, test, write)

CPU = "GenuineIntel-6-4F-1"
# Intel's file gives it ExtSel, as the driver's own drs_data has.
FLITS = {"EventName": "UNC_Q_RxL_FLITS_G1.DRS_DATA", "Unit": "QPI", "EventCode": "0x2", "UMask": "0x8"}
LOOKUP = {"EventName": "UNC_C_LLC_LOOKUP.READ", "Unit": "CBOX", "EventCode": "0x34", "UMask": "0x21"}
NAME = FLITS["EventName"].lower()
WRONG, RIGHT = "event=0x2,umask=0x8", "event=0x102,umask=0x8"


def collection(*events, pattern="GenuineIntel-6-4F", folder="lists"):
    write(f"{folder}/mapfile.csv", f"Family-model,Version,Filename,EventType\n{pattern},v1,mine,core\n")
    write(f"{folder}/mine/uncore.json", list(events))
    return ["-s", folder, "--model", "mine"]


@test
def a_collection_is_corrected_and_counted():
    events, said = generate("--strict", *collection(FLITS))
    same(aliases(events["uncore_qpi_0"]), {NAME: RIGHT})
    has(said, "wrote 1 alias to tree, 1 of them corrected")


@test
def as_listed():
    events, said = generate("--as-listed", *collection(FLITS))
    same(aliases(events["uncore_qpi_0"]), {NAME: WRONG})
    assert "corrected" not in said


@each({"mended upstream": ({"EventCode": "0x102"}, "GenuineIntel-6-4F", RIGHT),
       "another encoding": ({"EventCode": "0x7"}, "GenuineIntel-6-4F", "event=0x7,umask=0x8"),
       "another CPU": ({}, "GenuineIntel-6-56", WRONG)})
def nothing_else_is_touched(keys, pattern, terms):
    fake_pmu("sys", "uncore_qpi_0", {"event": "config:0-7,21", "umask": "config:8-15"})
    events, said = generate(*collection({**FLITS, **keys}, pattern=pattern), "--sysfs", "sys")
    same(aliases(events["uncore_qpi_0"]), {NAME: terms})
    assert "corrected" not in said


@test
def a_lone_file_is_written_as_it_is_with_a_warning():
    write("one.json", [FLITS])
    events, said = generate("-s", "one.json", "--cpuid", CPU)
    same(aliases(events["uncore_qpi_0"]), {NAME: WRONG})
    has(said, "one.json:3: warning: UNC_Q_RxL_FLITS_G1.DRS_DATA: used as listed, though known to be wrong")


@test
def show_and_decode():
    select = collection(FLITS)
    has(pmutree("show", *select, NAME).stdout, f"uncore_qpi/{RIGHT}/", f"listed   uncore_qpi/{WRONG}/",
        "ExtSel")
    same(pmutree_json("show", *select, NAME)[0]["correction"]["kind"], "lost-extsel")
    has(pmutree("decode", *select, "uncore_qpi", "0x200802").stdout, NAME)


@test
def install_says_that_perf_may_prefer_its_own():
    has(pmutree("install", *collection(FLITS), "--sysfs", "sys").stderr, "1 of them corrected",
        "PERF_CPUID=none")
    same(open(f"sys/devices/uncore_qpi_0/events/{NAME}").read(), RIGHT + "\n")


@test
def diff_and_convert_see_the_list():
    select = collection(FLITS)
    collection({**FLITS, "EventCode": "0x102"}, folder="mended")
    has(pmutree("diff", "lists", "mended", status=1).stdout, "event 0x2 -> 0x102")
    pmutree("convert", *select, "--to", "legacy", "-o", "legacy")
    same(aliases(generate("--as-listed", "-s", "legacy", "--cpuid", CPU)[0]["uncore_qpi_0"]), {NAME: WRONG})


@test
def a_caveat_says_what_to_add():
    select = collection(LOOKUP, {**LOOKUP, "EventName": "UNC_C_LLC_LOOKUP.ANY", "Filter": "filter_state=0x1"})
    same({event["name"]: "filter_state=0x7f" in event.get("caveat", "")
          for event in pmutree_json("list", *select)},
         {"unc_c_llc_lookup.any": False, "unc_c_llc_lookup.read": True})
    for command in ("list", "show"):
        has(" ".join(pmutree(command, *select, "*.read").stdout.split()), "Add filter_state=0x7f")
    has(generate(*select)[1], "1 with a caveat")
    os.rename("tree", "old")
    pmutree("generate", *select, "--only", "*.any", "-o", "tree")
    for name, warned in (("unc_c_llc_lookup.read", True), ("unc_c_llc_lookup.any", False)):
        said = pmutree("run", *select, "--sysfs", "tree", "--", "perf", "stat", "-e", name, "true",
                       status=None).stderr
        same("Add filter_state=0x7f" in said, warned)


@test
def zen_6_does_not_get_the_list_of_zen_5():
    write("x86/mapfile.csv", "Family-model,Version,Filename,EventType\n"
          "AuthenticAMD-26-[[:xdigit:]]+,v1,amdzen5,core\n")
    write("x86/amdzen5/core.json", [{"EventName": "A", "EventCode": "0x1"}])
    has(pmutree("list", "-s", "x86", "--cpuid", "AuthenticAMD-26-44-0").stdout, "event=0x1")
    has(pmutree("list", "-s", "x86", "--cpuid", "AuthenticAMD-26-50-0", status=2).stderr, "no list for CPU")
    has(pmutree("list", "--as-listed", "-s", "x86", "--cpuid", "AuthenticAMD-26-50-0").stdout, "event=0x1")


@each({
    "a later version": ({"pmutree-corrections": 2}, "version"),
    "an unknown kind": ({"corrections": [{"kind": "none", "cpus": "x", "right": "event=1"}]}, "no such kind"),
    "an unknown key": ({"corrections": [{"kind": "refused", "cpus": "x", "rihgt": "event=1"}]}, "rihgt"),
    "bad terms": ({"corrections": [{"kind": "refused", "cpus": "x", "wrong": "event=zz", "advice": "a"}]},
                  "zz"),
})
def a_bad_file_of_corrections(content, cause):
    shutil.copytree(SHARE / "events", "share/pmutree/events")
    os.mkdir("bin")
    write("share/pmutree/events/corrections/derived.json", {"pmutree-corrections": 1, **content})
    has(run(shutil.copy(PMUTREE, "bin"), "list", *collection(FLITS), status=2).stderr, "derived.json:", cause)


main()
