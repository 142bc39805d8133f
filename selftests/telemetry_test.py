#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Arm's telemetry files."""

import json

from oracles import jevents, parse_terms
from testlib import (NEWEST_LISTS, aliases, data, each, full_test, generate, has, main, pmutree,
                     pmutree_json, same, test, write)


def core(name, part, events, major=0, minor=0):
    return {"product_configuration": {"product_name": name, "implementer": "0x41", "part_num": part,
                                      "major_revision": major, "minor_revision": minor},
            "events": events, "metrics": {"ipc": {"formula": "INST_RETIRED / CPU_CYCLES"}}}


def core_aliases(*selection):
    return aliases(generate(*selection)[0]["armv8_pmuv3_0"])


@test
def a_file_alone_names_its_cpu():
    write("arm-c9-r0p0-pmu.json", core("C9", "0xdee", {
        "CPU_CYCLES": {"code": "0x0011", "title": "Cycle", "accesses": ["PMU", "ETE"]},
        "TRCEXTOUT0": {"code": "0x4010", "accesses": ["ETE"]}, "NO_CODE": {"title": "x"}}))
    events, said = generate("-s", "arm-c9-r0p0-pmu.json")
    same(events, {"armv8_pmuv3_0": {"cpu_cycles": "event=0x11"}})
    has(said, "c9: wrote 1 alias", "1 metric", "2 with no name or no code")


@each({"r0p0": ("0x410fdee0", "event=0x1"), "r0p2": ("0x410fdee2", "event=0x1"),
       "r0p3": ("0x410fdee3", "event=0x2"), "r1p0": ("0x411fdee0", "event=0x2")})
def a_checkout_gives_each_revision_its_file(midr, terms):
    write("arm/data/pmu/cpu/new/c9.json", core("C9", "0xdee", {"A": {"code": "0x1"}}))
    write("arm/data/pmu/cpu/new/c9-r0p3.json", core("C9", "0xdee", {"A": {"code": "0x2"}}, "0", "3"))
    write("arm/data/pmu/cpu/schemas/v1.schema.json", {"$schema": "x", "properties": {}})
    write("arm/data/pmu/cmn/cmn-700.json",
          {"product_configuration": {"product_name": "CMN-700"}, "components": {}})
    same(core_aliases("-s", "arm", "--cpuid", midr), {"a": terms})


@test
def a_unit_beside_the_cores_is_no_core():
    write("sme.json", core("C1-SME2", "0xd8d", {"A": {"code": "0x1"}}))
    has(pmutree("list", "-s", "sme.json", status=2).stderr, "sme.json", "SME")


@test
def a_bad_code_has_its_line():
    write("c9.json", core("C9", "0xdee", {"A": {"code": "eleven"}}))
    has(pmutree("list", "-s", "c9.json", status=2).stderr, "c9.json:11: error:", "eleven")


@full_test
def every_core_of_the_checkout():
    paths = [path for path in data("arm-telemetry").rglob("*.json") if "sme" not in path.name]
    assert len(paths) > 5
    for path in paths:
        content = json.loads(path.read_text())
        product = {key: int(str(value), 0) for key, value in content["product_configuration"].items()
                   if key in ("implementer", "part_num", "major_revision", "minor_revision")}
        midr = "0x{implementer:02x}{major_revision:x}f{part_num:03x}{minor_revision:x}".format(**product)
        expected = {name.lower(): f"event={int(event['code'], 0):#x}"
                    for name, event in content["events"].items() if "PMU" in event.get("accesses", ["PMU"])}
        same(core_aliases("--as-listed", "-s", path), expected)
        expected = {name: terms for name, terms in expected.items() if name not in ("chain", "sw_incr")}
        same(core_aliases("-s", data("arm-telemetry"), "--cpuid", midr), expected)


@full_test
def agrees_with_linux():
    ours = {event["name"]: parse_terms(event["terms"])
            for event in pmutree_json("list", "-s", data("arm-telemetry"), "--model", "neoverse-v3")}
    linux = {event.name: parse_terms(event.event)
             for event in jevents(NEWEST_LISTS / "arm64", NEWEST_LISTS / "arm64/arm/neoverse-v3",
                                  NEWEST_LISTS)}
    common = ours.keys() & linux.keys()
    assert len(common) > 150
    same({name: ours[name] for name in common}, {name: linux[name] for name in common})


main()
