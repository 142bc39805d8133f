#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Intel's and Arm's own files, in place."""

import collections
import json
import os
import re

from intel import ROLES, intel_entries, intel_rows, is_plain, number, platforms, straight_from
from oracles import jevents, linux_mapfile, parse_terms, perf_resolves
from testlib import (LINUX, LISTS, aliases, data, each, fake_pmu, files_of, generate, has, main,
                     pmutree, pmutree_json, same, test, write)


@each({f"{row[0]} {row[1]}": row for row in (
    ("LNL", "br_inst_retired.cond_taken_fwd", "cpu_core", "event=0xc4,umask=0x100"),
    ("SPR", "unc_iio_comp_buf_inserts.cmpd.part0", r"uncore_iio_\d+",
     "event=0xc2,umask=0x4,ch_mask=0x1,fc_mask=0x7"),
    ("SPR", "unc_iio_bandwidth_in.part1_freerun", r"uncore_iio_free_running_\d+",
     "event=0xff,umask=0x21"),
    ("SPR", "unc_cha_tor_inserts.ia_miss_drd", r"uncore_cha_\d+", "event=0x35,umask=0xc817fe01"),
    ("SPR", "frontend_retired.dsb_miss", "cpu", "event=0xc6,umask=0x1,frontend=0x11"),
    ("SKL", "unc_clock.socket", "uncore_cbox_0", "event=0xff"),
    ("IVB", "unc_clock.socket", "uncore_cbox_0", "event=0xff"),
    ("ADL", "unc_clock.socket", "uncore_clock", "event=0xff"),
    ("MTL", "unc_clock.socket", "uncore_cncu", "event=0xff"),
    ("BDX", "unc_m_clockticks", r"uncore_imc_\d+", "event=0xff"),
    ("BDX", "unc_p_power_state_occupancy.cores_c3", "uncore_pcu", "event=0x80,occ_sel=0x2"),
    ("BDX", "unc_q_rxl_credits_consumed_vn0.drs", r"uncore_qpi_\d+", "event=0x11e,umask=0x1"),
    ("SKX", "unc_cha_tor_inserts.ia_hit_drd", r"uncore_cha_\d+",
     "event=0x35,umask=0x11,config1=0x4043300000000"),
    ("ADL", "unc_mc1_wrcas_count_freerun", "uncore_imc_free_running_1", "event=0xff,umask=0x30"),
    ("LNL", "topdown_fe_bound.all", "cpu_atom", "event=0x9c,umask=0x1"),
    ("CLX", "offcore_response.demand_data_rd.any_response", "cpu",
     "event=0xb7,umask=0x1,offcore_rsp=0x10001"),
)})
def known_alias(platform, name, pmus, terms):
    events, _ = generate("-s", data("perfmon"), "--model", platform, "--only", name)
    assert events and all(re.fullmatch(pmus, pmu) for pmu in events), list(events)
    same({files[name] for files in events.values()}, {terms})


EXT_SEL = "Linux lost ExtSel"
PORT_MASK = "Linux repeats the port mask in umask"
UMASK_EXT = "Linux lost or has an older UMaskExt"
SECOND_MSR = "Linux pairs the second MSR with the first one's umask"
FIXED = "Linux has no architectural code for the fixed counter"
BY_NAME = "jevents.py replaces the encoding by name"
FILTER = "Linux adds a filter"
REVISED = "Intel has revised an MSR value or a port mask"


def kind_of_difference(entry, ours, linux):
    """Why Linux 6.12's copy of an event is not Intel's, judged from Intel's entry."""
    differing = {term for term in {*ours, *linux} if ours.get(term) != linux.get(term)}
    ported = number(entry, "PortMask") or number(entry, "FCMask")
    if differing == {"event"} and ours["event"] == linux.get("event", 0) | number(entry, "ExtSel") << 8:
        return EXT_SEL
    if differing == {"umask"} and ported and linux["umask"] > 0xff:
        return PORT_MASK
    if differing == {"umask"} and number(entry, "UMaskExt") and \
            ours["umask"] & 0xff == linux.get("umask", 0) & 0xff:
        return UMASK_EXT
    if differing == {"umask"} and entry.get("MSRIndex") == "0x1a7":
        return SECOND_MSR
    if differing <= {"event", "umask"} and "Fixed" in entry["Counter"]:
        return FIXED
    if differing <= {"event", "umask"} and entry["EventName"] in (
            "CPU_CLK_UNHALTED.REF", "INST_RETIRED.ANY_P"):
        return BY_NAME
    if all(term.startswith("filter_") and term not in ours for term in differing):
        return FILTER
    if differing <= {"offcore_rsp", "frontend"} or ported and differing <= {"ch_mask", "umask"}:
        return REVISED
    return "unexplained: " + entry["EventName"]


PLATFORMS = {row[0]: row for row in (
    ("ADL", "alderlake", {REVISED}),
    ("ARL", None, set()),
    ("BDW", "broadwell", set()),
    ("BDW-DE", "broadwellde", set()),
    ("BDX", "broadwellx", {EXT_SEL, FILTER}),
    ("BNL", "bonnell", set()),
    ("CLX", "cascadelakex", {UMASK_EXT}),
    ("CWF", None, set()),
    ("EHL", "elkhartlake", {BY_NAME}),
    ("EMR", "emeraldrapids", {PORT_MASK, UMASK_EXT, REVISED}),
    ("GLM", "goldmont", {BY_NAME}),
    ("GLP", "goldmontplus", {BY_NAME}),
    ("GNR", "graniterapids", {PORT_MASK, UMASK_EXT, REVISED}),
    ("GRR", "grandridge", {PORT_MASK}),
    ("HSW", "haswell", set()),
    ("HSX", "haswellx", {EXT_SEL, FILTER}),
    ("ICL", "icelake", set()),
    ("ICX", "icelakex", {UMASK_EXT}),
    ("IVB", "ivybridge", set()),
    ("IVT", "ivytown", {EXT_SEL}),
    ("JKT", "jaketown", {EXT_SEL}),
    ("KNL", "knightslanding", {SECOND_MSR, BY_NAME}),
    ("LNL", "lunarlake", {FIXED, REVISED}),
    ("MTL", "meteorlake", set()),
    ("NHM-EP", "nehalemep", {BY_NAME}),
    ("NHM-EX", "nehalemex", {BY_NAME}),
    ("NVL", None, set()),
    ("PTL", None, set()),
    ("RKL", "rocketlake", set()),
    ("SKL", "skylake", set()),
    ("SKX", "skylakex", set()),
    ("SLM", "silvermont", {BY_NAME}),
    ("SNB", "sandybridge", set()),
    ("SNR", "snowridgex", {BY_NAME}),
    ("SPR", "sapphirerapids", {PORT_MASK, UMASK_EXT, REVISED}),
    ("SRF", "sierraforest", {PORT_MASK}),
    ("TGL", "tigerlake", set()),
    ("WSM-EP-DP", "westmereep-dp", {BY_NAME}),
    ("WSM-EP-SP", "westmereep-sp", {BY_NAME}),
    ("WSM-EX", "westmereex", {BY_NAME}),
)}


@each(PLATFORMS)
def intel_platform(platform, model, kinds):
    entries = intel_entries(platform)
    select = ["--as-listed", "-s", data("perfmon"), "--model", platform]
    _, said = generate(*select)
    ours = {(ROLES.get(e["pmu"], ""), e["name"]): parse_terms(e["terms"])
            for e in pmutree_json("list", *select)}
    left_out = re.search(r"left out (\d+)", said.splitlines()[-1])
    same(len(ours) + (int(left_out[1]) if left_out else 0), len(entries))
    for key, terms in ours.items():
        entry = entries[key]
        if is_plain(entry) and "occ_sel" not in terms:
            same({key: terms}, {key: straight_from(entry)})
    found, common = collections.Counter(), 0
    for event in jevents(LISTS / "x86", LISTS / "x86" / model) if model else ():
        key, linux = (ROLES.get(event.pmu, ""), event.name), parse_terms(event.event)
        linux.pop("period", None)
        common += key in ours
        if ours.get(key, linux) != linux:
            found[kind_of_difference(entries[key], ours[key], linux)] += 1
    print(f"# {platform}: {common} events in common; differences: {dict(found) or 'none'}")
    assert common > 50 or not model
    same(set(found), kinds)


@test
def every_platform_present_is_tested():
    present = set(platforms())
    same(present, set(PLATFORMS))
    said = pmutree("generate", "--all", "--only", "inst_retired.any", "-s", data("perfmon"),
                   "-o", "all").stderr
    has(said, f"{len(present)} models: wrote")


@test
def hybrid_roles():
    events, _ = generate("-s", data("perfmon"), "--cpuid", "GenuineIntel-6-C5-2")
    same({pmu for pmu in events if pmu.startswith("cpu")}, set(ROLES))
    name = "br_inst_retired.cond_taken"
    assert events["cpu_core"][name] != events["cpu_atom"][name]
    types = [row[0] for row in perf_resolves("tree", [f"{pmu}/{name}/" for pmu in ROLES])]
    same(len(set(types)), 3)


@test
def atom_cores_alone_are_cpu():
    events, _ = generate("-s", data("perfmon"), "--cpuid", "GenuineIntel-6-BE-0")
    hybrid, _ = generate("-s", data("perfmon"), "--cpuid", "GenuineIntel-6-97-2")
    same([pmu for pmu in events if pmu.startswith("cpu")], ["cpu"])
    same(events["cpu"], hybrid["cpu_atom"])


@test
def one_file_keeps_its_role():
    events, _ = generate("-s", data("perfmon/ADL/events/alderlake_gracemont_core.json"))
    same(list(events), ["cpu_atom"])


@test
def a_platform_folder_reads_its_event_files():
    same(generate("-s", data("perfmon/SNB"))[0], generate("-s", data("perfmon"), "--model", "snb")[0])


@test
def intel_over_linux():
    events, _ = generate("-s", LINUX, "-s", data("perfmon"), "--model", "broadwellx")
    same(events["uncore_qpi_0"]["unc_q_rxl_credits_consumed_vn0.drs"], "event=0x11e,umask=0x1")
    assert "llc_misses.data_read" in events["uncore_cbox_0"]


def future_platform(**keys):
    write("perfmon/mapfile.csv", "Family-model,Version,Filename,EventType,Core Type,"
          "Native Model ID,Core Role Name\nGenuineIntel-19-1,V1,/XYZ/events/x_core.json,core,,,\n"
          "GenuineIntel-19-1,V1,/XYZ/metrics/absent.json,metrics,,,\n")
    write("perfmon/XYZ/events/x_core.json", {"Header": {}, "Events": [{
        "EventName": "A", "EventCode": "0x2A", "UMask": "0x00", "CounterMask": "na",
        "Invert": "null", "EdgeDetect": "tbd", "MSRIndex": "0x00", "MSRValue": "", **keys}]})
    return ["-s", "perfmon", "--model", "xyz"]


@each({
    "words for absent": ({}, "event=0x2a"),
    "UMaskExt over a zero UMask": ({"UMaskExt": "0x02"}, "event=0x2a,umask=0x200"),
    "UMask2": ({"UMask": "0x1", "UMask2": "0x02"}, "event=0x2a,umask=0x201"),
    "Equal": ({"CounterMask": "3", "Equal": "1"}, "event=0x2a,cmask=0x3,eq=0x1"),
    "the first of a list": ({"UMask": "0x01, 0x02", "MSRIndex": "0x1a6, 0x1a7", "MSRValue": "0x5"},
                            "event=0x2a,umask=0x1,offcore_rsp=0x5"),
    "the second MSR alone": ({"UMask": "0x01,0x02", "MSRIndex": "0x1a7", "MSRValue": "0x5"},
                             "event=0x2a,umask=0x2,offcore_rsp=0x5"),
})
def a_platform_newer_than_ours(keys, terms):
    events, said = generate("--strict", *future_platform(**keys))
    same(events, {"cpu": {"a": terms}})
    has(said, "note: the core PMUs of XYZ have no description")


@each(["offmodule_rsp", "offcore_rsp"])
def off_module_term_is_the_one_offered(term):
    fake_pmu("sys", "cpu", {"event": "config:0-7", term: "config1:0-63"})
    select = future_platform(MSRIndex="0x3E0,0x3E1,0x3E2,0x3E3", MSRValue="0x5")
    same(generate(*select, "--sysfs", "sys")[0], {"cpu": {"a": f"event=0x2a,{term}=0x5"}})


@test
def a_new_key_is_reported():
    has(generate(*future_platform(Sharpness="3"))[1], 'unknown key "Sharpness"')


def arm_cores():
    files = {path.stem: json.loads(path.read_text()) for path in data("arm/pmu").glob("*.json")}
    return {name: core for name, core in files.items() if "cpuid" in core and "events" in core}


def midr(core):
    return "0x00000000{}0f{}0".format(core["cpuid"][2:4], core["cpuid"][4:])


@test
def every_arm_core_generates():
    cores = arm_cores()
    assert len(cores) > 40
    for name, core in cores.items():
        events, said = generate("--as-listed", "-s", data("arm"), "--cpuid", midr(core))
        usable = {e["name"].lower(): f"event={e['code']:#x}" for e in core["events"]
                  if "name" in e and "code" in e}
        same([aliases(files) for files in events.values()], [usable] if usable else [])
        has(said, f"{name}: wrote {len(usable)} aliases")
        if len(usable) < len(core["events"]):
            has(said, f"{len(core['events']) - len(usable)} with no name or no code")


@test
def arm_agrees_with_linux():
    models, common, differing = dict(linux_mapfile("arm64")), 0, {}
    pmutree("generate", "--all", "-s", data("arm/pmu"), "-o", "all")
    for name, core in arm_cores().items():
        if midr(core) not in models:
            continue
        ours = files_of(f"all/arm64/{name}")["armv8_pmuv3_0"]
        for event in jevents(LISTS / "arm64", LISTS / "arm64" / models[midr(core)]):
            common += event.name in ours
            if parse_terms(ours.get(event.name, event.event)) != parse_terms(event.event):
                differing[name, event.name] = (ours[event.name], event.event)
    assert common > 2000
    same(differing, {})


@test
def one_arm_file_names_its_cpu():
    events, said = generate("-s", data("arm/pmu/neoverse-n1.json"))
    same(events["armv8_pmuv3_0"]["cpu_cycles"], "event=0x11")
    has(said, "neoverse-n1: wrote")


@each(list(PLATFORMS))
def reads_the_same_without_its_header(platform):
    def listed(source):
        return [{**event, "file": None, "line": None}
                for event in pmutree_json("list", "-s", source, "--model", platform)]
    write("bare/mapfile.csv", data("perfmon/mapfile.csv").read_text())
    for row in intel_rows(platform):
        write("bare" + row[2], json.dumps(json.loads(data("perfmon" + row[2]).read_text())["Events"]))
    same(listed("bare"), listed(data("perfmon")))


@test
def a_partial_checkout_is_warned_of():
    write("part/mapfile.csv", data("perfmon/mapfile.csv").read_text())
    os.symlink(data("perfmon/SNB"), "part/SNB")
    has(pmutree("generate", "--all", "-s", "part", "-o", "all").stderr, "1 model: wrote",
        "a mapfile names files that are absent: ADL")


main()
