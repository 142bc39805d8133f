#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Real perf, given only our tree, resolves legacy and JSON events to the right configs."""

import json

from oracles import jevents, parse_terms, perf_resolves
from testlib import (LISTS, SHARE, aliases, data, each, generate, main, pmutree_json, same, test)


def intel_config(event, umask=0, cmask=0):
    """The event select register of Intel's manual, which the ARB's control register follows."""
    return event | umask << 8 | cmask << 24


def legacy_configs(folder):
    return {path.name.lower(): intel_config(**parse_terms(path.read_text().strip()))
            for path in folder.iterdir()}


def intel_configs(path):
    return {e["EventName"].lower(): intel_config(*(int(e.get(key, "0"), 0) for key in
                                                   ("EventCode", "UMask", "CounterMask")))
            for e in json.loads(path.read_text())}


def arm_configs(path):
    codes = {e["name"]: e["code"]
             for e in json.loads(data("arm/pmu/common_armv9.json").read_text())["events"]}
    return {e["ArchStdEvent"].lower(): codes[e["ArchStdEvent"]]
            for e in json.loads(path.read_text())}


INPUTS = {
    "sandybridge": ("sandybridge", "legacy/x86/intel/SandyBridge", "cpu", 106, legacy_configs),
    "ivybridge": ("ivybridge", "json/x86/ivybridge/uncore-interconnect.json", "uncore_arb", 9,
                  intel_configs),
    "nehalemep": ("nehalemep", "json/x86/nehalemep/floating-point.json", "cpu", 28, intel_configs),
    "t410": ("nvidia/t410", "json/arm64/nvidia/t410/spe.json", "armv8_pmuv3_0", 10, arm_configs),
}


def check_tree(events, pmu, count, expected):
    same(len(expected), count)
    same({name: set(aliases(files)) for name, files in events.items()}, {pmu: set(expected)})
    resolved = perf_resolves("tree", [f"{pmu}/{name}/" for name in expected])
    number = int(open(f"tree/devices/{pmu}/type").read())
    same(dict(zip(expected, resolved)),
         {name: (number, config, 0, 0) for name, config in expected.items()})


@each(INPUTS, full=True)
def perf_resolves_the_input(_model, path, pmu, count, oracle):
    events, _ = generate("--strict", "--as-listed", "-s", data(f"first-inputs/{path}"))
    check_tree(events, pmu, count, oracle(data(f"first-inputs/{path}")))


@each(INPUTS, full=True)
def perf_resolves_the_bundled_list(model, path, pmu, count, oracle):
    events, _ = generate("--strict", "--as-listed", "-s", SHARE / "events", "--model", model)
    check_tree(events, pmu, count, oracle(data(f"first-inputs/{path}")))


@each({
    "a bare name": ("sandybridge", "arith.fpu_div_act", 0x114),
    "an uncore PMU": ("ivybridge", "uncore_arb/unc_arb_coh_trk_occupancy.all/", 0x183),
    "a decimal CounterMask": (
        "ivybridge", "uncore_arb/unc_arb_trk_occupancy.cycles_over_half_full/", 0xa000180),
    "an ArchStdEvent": ("nvidia/t410", "sample_feed_lat", 0x812f),
    "an IMC event": ("power9", "core_imc/CPM_0THRD_NON_IDLE_PCYC/", 0xe0),
})
def known_config(model, event, config):
    generate("-s", SHARE / "events", "-s", SHARE / "fdt", "--model", model)
    same(perf_resolves("tree", [event])[0][1], config)


@test
def perf_resolves_both_seed_formats():
    """The expected words are worked out here, from the bundled files themselves."""
    legacy = SHARE / "events/x86/intel/SandyBridge"
    check_tree(generate("--strict", "-s", legacy)[0], "cpu", 106, legacy_configs(legacy))
    listed = SHARE / "events/x86/nehalemep/floating-point.json"
    check_tree(generate("--strict", "-s", listed)[0], "cpu", 28, intel_configs(listed))


def bundled_and_linux(model):
    ours = {e["name"]: parse_terms(e["terms"])
            for e in pmutree_json("list", "-s", SHARE / "events", "--model", model)}
    linux = {e.name: parse_terms(e.event) for e in jevents(LISTS / "x86", LISTS / "x86" / model)}
    for terms in linux.values():
        terms.pop("period", None)
    return ours, linux


@each({"ivybridge": ("ivybridge", 9), "nehalemep": ("nehalemep", 28)})
def bundled_json_equals_linux(model, count):
    ours, linux = bundled_and_linux(model)
    same(len(ours), count)
    same(ours, {name: linux[name] for name in ours})


@test
def bundled_legacy_files_against_linux():
    ours, linux = bundled_and_linux("sandybridge")
    same(sum(terms == linux.get(name) for name, terms in ours.items()), 86)
    same(len(set(ours) - set(linux)), 19)
    same([name for name in ours if name in linux and ours[name] != linux[name]],
         ["int_misc.recovery_cycles"])


main()
