#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The corrected lists against Intel's files, libpfm4, the drivers, and perfs with lists of their own."""

import collections
import fnmatch
import functools
import os
import re
import shutil
import sys
from pathlib import Path

from intel import ROLES, cpuid_of, intel_entries, is_plain, platforms, straight_from
from oracles import PERFS, parse_terms, perf_attributes, pfm_config
from testlib import (HELPERS, LINUX, NEWEST, PMUTREE, SHARE, data, each, has, main, needs_recent_linux,
                     pmutree, pmutree_json, run, same, source_tree, test, write)

LISTS = {"the default lists": (), "Linux 6.12": ("-s", SHARE / "events", "-s", LINUX)}
# Intel's events that Linux's converter leaves out of its lists.
NOT_IN_LINUX = {
    "unc_h_addr_opc_match.*": "it counts nothing without match registers that the driver lacks",
    "unc_i_transactions.orderingq": "it needs a filter register that the driver lacks",
    "unc_iio_bandwidth_out.*_freerun": "the driver has no such free-running counters on this CPU",
}
NEWER_THAN_6_12 = {"ARL", "CWF", "NVL", "PTL"}


def shown(cpuid, *sources):
    return {(ROLES.get(event["pmu"], ""), event["name"]): event
            for event in pmutree_json("show", "-q", *sources, "--cpuid", cpuid, "*")}


def why_it_differs(event, intel):
    ours = parse_terms(event["terms"])
    if "filter_state" in ours or event.get("correction", {}).get("kind") == "lost-cmask":
        same({term: ours[term] for term in intel}, intel)
        return "it needs a term that Intel's file does not give"
    if event["name"] == "fp_arith_inst_retired.8_flops":
        parts = (pfm_config(f"skx::FP_ARITH_INST_RETIRED:{part}")
                 for part in ("256B_PACKED_SINGLE", "512B_PACKED_DOUBLE"))
        same(ours["umask"], sum(config >> 8 & 0xff for config in parts))
        return "its mask is not that of the two events which it names"
    if event["name"] == "unc_q_cto_count":
        has(event["caveat"], "libpfm4")
        same(pfm_config("snbep_unc_qpi0::UNC_Q_CTO_COUNT"), ours["event"])
        return "libpfm4 sides with Linux"
    if event["name"] == "unc_iio_num_tgt_matched_req_of_cpu":
        has(event["caveat"], "fc_mask")
        return "Intel gives the function mask only in UMaskExt"
    raise AssertionError(f"{event['name']} is {ours}, and Intel's is {intel}")


@functools.cache
def compared(platform, lists):
    """How many of Intel's events have each fate."""
    ours, fates = shown(cpuid_of(platform), *LISTS[lists]), collections.Counter()
    # Where an encoding needs more than Intel's plain keys, the expected value is our reading of
    # Intel's file, which vendors_test.py checks.
    read = shown(cpuid_of(platform), "-s", data("perfmon"), "--as-listed")
    corrected = shown(cpuid_of(platform), "-s", data("perfmon"))
    for key, entry in intel_entries(platform).items():
        intel = parse_terms(read[key]["terms"])
        intel = straight_from(entry) if is_plain(entry) and "occ_sel" not in intel else intel
        if key not in ours and LISTS[lists]:
            continue
        if key not in ours:
            reasons = [why for glob, why in NOT_IN_LINUX.items() if fnmatch.fnmatch(key[1], glob)]
            assert reasons, f"{key} is missing"
            fates["left out: " + reasons[0]] += 1
        elif "correction" in ours[key] and ours[key].get("left_out"):
            assert corrected[key].get("left_out"), key
            fates["left out: known to be wrong"] += 1
        elif ours[key].get("left_out"):
            has(ours[key]["left_out"], "no known driver")
            fates["left out: no driver"] += 1
        elif (ours[key]["pmu"], parse_terms(ours[key]["terms"])) == (read[key]["pmu"], intel):
            fates["the same"] += 1
        else:
            fates["differs: " + why_it_differs(ours[key], intel)] += 1
    return fates


@each(list(LISTS))
def every_event_has_intels_encoding(lists):
    total = sum((compared(platform, lists) for platform in platforms()
                 if not LISTS[lists] or platform not in NEWER_THAN_6_12), collections.Counter())
    print(f"# {dict(total)}")
    wrong = total.pop("left out: known to be wrong")
    assert total["the same"] + wrong > 40000 and wrong < 500
    assert sum(count for fate, count in total.items() if fate.startswith("left out")) <= total.total() * 0.015


@test
def corrected_lists_need_no_correction():
    """Intel's files stand for the day when Linux has caught up."""
    for platform in ("BDX", "CLX", "GNR", "KNL", "PTL", "SPR"):
        listed = pmutree_json("list", "-q", "-s", data("perfmon"), "--model", platform)
        same([event["name"] for event in listed
              if event["corrected"] and "filter_" not in event["terms"] and "8_flops" not in event["name"]],
             [])


@test
def derived_rows_are_those_of_the_inputs():
    said = run(sys.executable, source_tree() / "scripts/derive-corrections.py", PMUTREE, data("perfmon"),
               "derived.json", LINUX, NEWEST).stdout
    same(said, "")
    # A newer Linux may need fewer rows, but any that it needs must be there.
    kept = (SHARE / "events/corrections/derived.json").read_text()
    same([line for line in Path("derived.json").read_text().splitlines() if line.rstrip(",") not in kept], [])


@each({row[0]: row for row in (("jaketown", "snbep"), ("ivytown", "ivbep"), ("haswellx", "hswep"),
                               ("broadwellx", "bdx"))})
def libpfm4_has_the_extsel_that_linux_lost(model, prefix):
    configs = {event["name"]: pfm_config(f"{prefix}_unc_qpi0::{event['name'].replace('.', ':')}")
               for event in pmutree_json("list", "-q", "--model", model, "unc_q_*") if event["corrected"]}
    known = {name: config for name, config in configs.items() if config is not None}
    print(f"# libpfm4 has {len(known)} of {len(configs)}")
    assert len(known) > 25
    same({name for name, config in known.items() if not config >> 21 & 1}, set())


@test
def libpfm4_pairs_the_second_offcore_register_with_umask_2():
    theirs = pfm_config("knl::OFFCORE_RESPONSE_1:PARTIAL_WRITES:ANY_RESPONSE") & 0xffff
    corrected = [event for event in pmutree_json("list", "-q", "--model", "knightslanding", "offcore_*")
                 if event["corrected"]]
    assert corrected
    same({int(event["config"], 0) for event in corrected}, {theirs})


@each({row[1]: row for row in (
    ("amdzen2", "ls_st_commit_cancel2.st_commit_cancel_wcb_full",
     "amd64_fam17h_zen2::STORE_COMMIT_CANCELS_2"),
    ("bonnell", "uops_retired.stalled_cycles", "atom::UOPS_RETIRED:STALLED_CYCLES"),
    ("bonnell", "uops_retired.stalls", "atom::UOPS_RETIRED:STALLS"))})
def libpfm4_has_the_corrected_encoding(model, name, theirs):
    event, = pmutree_json("list", "-q", "--model", model, name)
    # Less the bits that say whose work is counted, and those that start the counter.
    same((event["corrected"], int(event["config"], 0)), (True, pfm_config(theirs) & 0xff84ffff))


def umasks(model, family):
    return {event["name"].partition(".")[2]: parse_terms(event["terms"])["umask"]
            for event in pmutree_json("list", "-q", "--model", model, f"{family}.*")}


# From libpfm4 at fbcd0c2 and likwid, which agree. Debian's releases of both end at Zen 4.
FLOP_TYPES = {"bfloat16": 0x2f, "scalar_single": 0x4f, "packed_single": 0x6f, "scalar_double": 0x8f,
              "packed_double": 0xaf}
FLOP_OPERATIONS = {"add_sub": 1, "mult": 2, "div": 4, "mac": 8}


@each({"amdzen5": ("amdzen5", FLOP_TYPES),
       "amdzen6": ("amdzen6", {**FLOP_TYPES, "scalar_half": 0xcf, "packed_half": 0xef})})
def a_typed_flop_event_selects_every_operation(model, types):
    needs_recent_linux()
    same(umasks(model, "fp_ret_sse_avx_ops"),
         {"all": 0xf, **{f"{name}_flops": umask for name, umask in {**FLOP_OPERATIONS, **types}.items()}})


@test
def zen_6s_rare_requests_add_up():
    needs_recent_linux()
    same(umasks("amdzen6", "l2_request_g2"), {"ls_rd_sized_nc": 0x20, "ls_rd_sized": 0x40, "all": 0x60})


@each(["amdzen5", "amdzen6"])
def no_two_names_of_a_zen_have_one_encoding(model):
    needs_recent_linux()
    names = collections.defaultdict(set)
    for event in pmutree_json("show", "-q", "--model", model, "*"):
        if "terms" in event and not event.get("left_out"):
            names[event["pmu"], event["terms"]].add(event["name"])
    assert len(names) > 400
    same([twins for twins in names.values() if len(twins - {"ls_any_fills_from_sys.all_dram_io"}) > 1], [])


# The config and config1 that Intel's file gives, in the bits of the driver's format.
SAMPLES = {
    "lost-extsel": ("GenuineIntel-6-4F-1", "unc_q_rxl_flits_g1.drs_data", 0x200802, 0),
    "lost-umaskext": ("GenuineIntel-6-6A-6", "unc_cha_llc_lookup.any_f", 0x2000000034, 0),
    "lost-umaskext, core": ("GenuineIntel-6-CC-0", "cpu_core/br_inst_retired.far_branch/", 0x100000000c4, 0),
    "repeated-masks": ("GenuineIntel-6-8F-8", "unc_iio_comp_buf_inserts.cmpd.part0", 0x70010000004c2, 0),
    "filter-half": ("GenuineIntel-6-55-7", "llc_misses.mmio_read", 0x2135, 0x40040e3300000000),
    "filter-not-enabled": ("GenuineIntel-6-3F-2", "llc_references.pcie_write", 0x80135, 0x1c8000000000003e),
    "revised-value": ("GenuineIntel-6-AD-1", "frontend_retired.late_swpf", 0x3c6, 0xa),
    "second-offcore-msr": ("GenuineIntel-6-57-1", "offcore_response.partial_writes.any_response",
                           0x2b7, 0x10100),
    "clock-pmu": ("GenuineIntel-6-3A-9", "unc_clock.socket", 0xff, 0),
    "intel-name": ("GenuineIntel-6-1A-5", "offcore_response_0.any_data.any_dram", 0x1b7, 0x6011),
}


def opened(perf, cpuid, sources, *arguments):
    """What perf opens on that CPU, with its own lists for it."""
    return perf_attributes(pmutree("run", *sources, "--sysfs", "tree", "--", HELPERS / "no_counters", perf,
                                   "stat", "-vv", *arguments, "true", status=None,
                                   env={"PERF_CPUID": cpuid}).stderr)


def machine(cpuid, name):
    """A machine with no aliases of ours, and the types of the PMUs that the event is for."""
    pmutree("generate", "--cpuid", cpuid, "--only", name.strip("/"), "-o", "tree")
    types = set()
    for events in sorted(Path("tree/devices").glob("*/events"), key=Path.is_symlink, reverse=True):
        types.add(int((events.parent / "type").read_text()))
        run("rm", "-r", events)
    return types


@each({f"{kind}, {title}": (perf, *sample) for title, perf in PERFS.items()
       for kind, sample in SAMPLES.items()})
def perf_opens_the_corrected_config(perf, cpuid, name, config, config1):
    needs_recent_linux()
    types = machine(cpuid, name)
    for sources in LISTS.values() if "-CC-" not in cpuid else [()]:
        same(set(opened(perf, cpuid, sources, "-e", name)), {(kind, config, config1, 0) for kind in types})


@each(PERFS)
def the_same_beside_a_metric_of_perfs_own(perf):
    cpuid, name, config, config1 = SAMPLES["filter-half"]
    types = machine(cpuid, name)
    for event in (name, f"uncore_cha/{name}/", f"{{{name}}}:u"):
        found = opened(perf, cpuid, (), "--metric-no-group", "-M", "CPI", "-e", event)
        same({row for row in found if row[0] in types}, {(kind, config, config1, 0) for kind in types})
        assert {0xc0, 0x3c} <= {row[1] for row in found}, found


@each(PERFS)
def perfs_generic_events_still_work(perf):
    cpuid, name, config, _ = SAMPLES["revised-value"]
    machine(cpuid, name)
    same([row[:2] for row in opened(perf, cpuid, (), "-e", f"{name},instructions")],
         [(4, config), (0, 1)])


@each(PERFS)
def the_same_where_the_alias_is_installed(perf):
    cpuid, name, config, _ = SAMPLES["lost-extsel"]
    for installed in ([], ["--as-listed"]):
        pmutree("generate", *installed, "--cpuid", cpuid, "--only", name, "-o", "tree")
        same({row[1] for row in opened(perf, cpuid, (), "-e", name)}, {config})


def in_script(perf, cpuid, line, *options):
    """What is opened by a script that changes its directory, and has this perf in its PATH."""
    write("bin/perf", f'#!/bin/sh\nexec {HELPERS}/no_counters {shutil.which(perf)} "$@"\n').chmod(0o755)
    write("script", f"cd /; {line}")
    return pmutree("run", *options, "--sysfs", "tree", "--", "sh", "script", status=None,
                   env={"PERF_CPUID": cpuid, "PATH": f"{os.getcwd()}/bin:{os.environ['PATH']}"}).stderr


@each(PERFS)
def the_same_for_a_perf_that_a_script_starts(perf):
    cpuid, name, config, config1 = SAMPLES["filter-half"]
    types = machine(cpuid, name)
    wanted = {(kind, config, config1, 0) for kind in types}
    same(set(perf_attributes(in_script(perf, cpuid, f"perf stat -vv -e {name} true"))), wanted)
    by_path = f"{os.getcwd()}/bin/perf stat -vv -e {name} true"
    same(set(perf_attributes(in_script(perf, cpuid, by_path, "--with", name))), wanted)
    found = perf_attributes(in_script(perf, cpuid, "perf stat -vv --metric-no-group -M CPI true"))
    assert {0xc0, 0x3c} <= {row[1] for row in found}, found
    has(in_script(perf, cpuid, "perf stat -M llc_data_read_mpi_demand_plus_prefetch true"), "wrong encoding")


@each({title: perf for title, perf in PERFS.items() if perf != "perf"})
def after_install_perf_opens_the_second_name(perf):
    cpuid, name, config, _ = SAMPLES["lost-extsel"]
    pmutree("install", "--cpuid", cpuid, "--only", name, "--sysfs", "tree")
    said = run(HELPERS / "no_counters", perf, "stat", "-vv", "-e", "pmutree_" + name, "true", status=None,
               env={"SYSFS_PATH": os.path.abspath("tree"), "PERF_CPUID": cpuid}).stderr
    same({row[1] for row in perf_attributes(said)}, {config})


@each({title: perf for title, perf in PERFS.items() if perf != "perf"})
def without_run_perf_prefers_its_own(perf):
    """Otherwise the cases above would prove nothing."""
    cpuid, name, config, _ = SAMPLES["lost-extsel"]
    pmutree("generate", "--cpuid", cpuid, "--only", name, "-o", "tree")
    said = run(HELPERS / "no_counters", perf, "stat", "-vv", "-e", name, "true", status=None,
               env={"SYSFS_PATH": os.path.abspath("tree"), "PERF_CPUID": cpuid}).stderr
    same({row[1] for row in perf_attributes(said)}, {config & ~(1 << 21)})


@test
def refusals_follow_the_driver():
    source = (NEWEST / "arch/x86/events/intel/core.c").read_text()
    masks = {int(code, 0): int(mask, 0) for code, mask in re.findall(
        r"\((0x0[12]b7), MSR_OFFCORE_RSP_., (0x\w+?)ull",
        re.search(r"intel_knl_extra_regs\[\].*?};", source, re.S)[0])}
    events = [(event["name"], parse_terms(event["terms"]), "left_out" in event) for event in
              pmutree_json("show", "-q", "--model", "knightslanding", "offcore_response.*")]
    refused = {name for name, terms, _ in events
               if terms["offcore_rsp"] & ~masks[terms["umask"] << 8 | terms["event"]]}
    assert refused
    same({name for name, _, left_out in events if left_out}, refused)


@each({"skl": ("skylake", "skl"), "icx": ("icelakex", "icx")})
def modifiers_mean_what_they_do_in_libpfm4(model, prefix):
    events = ["L2_RQSTS:DEMAND_DATA_RD_HIT", "UOPS_ISSUED:ANY", "MEM_LOAD_RETIRED:L3_MISS"]
    texts = [event + modifiers for event in events
             for modifiers in ("", ":c=3", ":c=1:e", ":c=2:i=1", ":e=0:u", ":c=1:I", ":C=4:I=1:k=1")]
    # The bits of the register that the kernel sets by itself are no part of a config.
    same({text: int(pmutree_json("show", "--model", model, text)[0]["config"], 0) for text in texts},
         {text: pfm_config(f"{prefix}::{text}") & ~0x530000 for text in texts})


main()
