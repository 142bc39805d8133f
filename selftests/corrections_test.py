#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""What the commands do with corrections and caveats, on small lists that have the known faults."""

import os
import shutil

from oracles import perf_resolves
from testlib import (PMUTREE, SHARE, aliases, each, fake_pmu, files_of, generate, has, main,
                     needs_recent_linux, pmutree, pmutree_json, run, same, test, write)

CPU = "GenuineIntel-6-4F-1"
# Intel's file gives it ExtSel, as the driver's own drs_data has.
FLITS = {"EventName": "UNC_Q_RxL_FLITS_G1.DRS_DATA", "Unit": "QPI", "EventCode": "0x2", "UMask": "0x8"}
LOOKUP = {"EventName": "UNC_C_LLC_LOOKUP.READ", "Unit": "CBOX", "EventCode": "0x34", "UMask": "0x21"}
OPCODE = {"EventName": "UNC_C_TOR_INSERTS.OPCODE", "Unit": "CBOX", "EventCode": "0x35", "UMask": "0x1"}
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


@each({"corrected upstream": ({"EventCode": "0x102"}, "GenuineIntel-6-4F", RIGHT),
       "another encoding": ({"EventCode": "0x7"}, "GenuineIntel-6-4F", "event=0x7,umask=0x8"),
       "another CPU": ({}, "GenuineIntel-6-56", WRONG)})
def nothing_else_is_touched(keys, pattern, terms):
    fake_pmu("sys", "uncore_qpi_0", {"event": "config:0-7,21", "umask": "config:8-15"})
    events, said = generate(*collection({**FLITS, **keys}, pattern=pattern), "--sysfs", "sys")
    same(aliases(events["uncore_qpi_0"]), {NAME: terms})
    assert "corrected" not in said


@each({"a file": ("one.json", "one.json", "--cpuid", CPU), "a folder": ("broadwellx/a.json", "broadwellx")})
def a_lone_source_is_corrected_too(path, *select):
    write(path, [FLITS])
    same(aliases(generate("--strict", "-s", *select)[0]["uncore_qpi_0"]), {NAME: RIGHT})
    same(aliases(generate("--as-listed", "-s", *select)[0]["uncore_qpi_0"]), {NAME: WRONG})


@test
def show_and_decode():
    select = collection(FLITS)
    has(pmutree("show", *select, NAME).stdout, f"uncore_qpi/{RIGHT}/", f"listed   uncore_qpi/{WRONG}/",
        "ExtSel")
    same(pmutree_json("show", *select, NAME)[0]["correction"]["kind"], "lost-extsel")
    has(pmutree("decode", *select, "uncore_qpi", "0x200802").stdout, NAME)


@test
def install_adds_names_that_perf_does_not_shadow():
    select = collection(FLITS, *({"EventName": name, "EventCode": "1"} for name in ("PLAIN", "MINE")))
    write("mine/mine", "event=2")
    has(pmutree("install", *select, "--add", "mine", "--sysfs", "sys").stderr, "the 2 that", "pmutree_NAME")
    events = files_of("sys")
    same(aliases(events["uncore_qpi_1"]), {NAME: RIGHT, "pmutree_" + NAME: RIGHT})
    same(events["cpu"], {"plain": "event=0x1", "mine": "event=0x2", "pmutree_mine": "event=0x2"})
    pmutree("uninstall", "--sysfs", "sys")
    assert not os.path.exists("sys")


@test
def diff_and_convert_see_the_list():
    select = collection(FLITS)
    collection({**FLITS, "EventCode": "0x102"}, folder="corrected")
    has(pmutree("diff", "lists", "corrected", status=1).stdout, "event 0x2 -> 0x102")
    pmutree("convert", *select, "--to", "legacy", "-o", "legacy")
    same(aliases(generate("--as-listed", "-s", "legacy", "--cpuid", CPU)[0]["uncore_qpi_0"]), {NAME: WRONG})


@test
def a_lookup_with_no_state_gets_every_state():
    select = collection(LOOKUP, {**LOOKUP, "EventName": "UNC_C_LLC_LOOKUP.ANY", "Filter": "filter_state=0x1"})
    # HSWEP_CB0_MSR_PMON_BOX_FILTER_STATE has seven bits.
    same(aliases(generate(*select)[0]["uncore_cbox_0"]),
         {"unc_c_llc_lookup.any": "event=0x34,umask=0x21,filter_state=0x1",
          "unc_c_llc_lookup.read": "event=0x34,umask=0x21,filter_state=0x7f"})


@test
def an_alias_demands_the_filter_that_it_needs():
    select = collection(OPCODE, {"MetricName": "bare", "MetricExpr": OPCODE["EventName"]},
                        {"MetricName": "whole",
                         "MetricExpr": "cbox@UNC_C_TOR_INSERTS.OPCODE,filter_opc=0x182@"})
    name = OPCODE["EventName"].lower()
    same(aliases(generate(*select)[0]["uncore_cbox_0"]), {name: "event=0x35,umask=0x1,filter_opc=?"})
    same(perf_resolves("tree", [f"uncore_cbox_0/{name},filter_opc=0x182/"])[0][1:3], (0x135, 0x182 << 52))
    # perf takes the name alone for a wrong use of its command line.
    run("perf", "stat", "-e", f"uncore_cbox_0/{name}/", "true", status=129,
        env={"SYSFS_PATH": os.path.abspath("tree"), "PERF_CPUID": "none"})
    events, said = generate("--portable", *select)
    same(events, {})
    has(said, "1 with a value that the user must give")
    has(pmutree_json("show", *select, "bare")[0]["lacks"][0], "needs a value for filter_opc")
    same(pmutree_json("show", *select, "whole")[0]["lacks"], [])


# The rows of Linux's own lists, and what the driver's source says against each.
@each({
    "snbep_uncore_pcu has no bit 21": ("jaketown", "unc_p_core0_transition_cycles", "ExtSel"),
    "snbep_pcu_hw_config": ("ivytown", "unc_p_demotions_core0", "cannot set filter_band0"),
    "hswep_pcu_hw_config": ("haswellx", "unc_p_freq_band2_cycles", "cannot set filter_band2"),
    "hswep_uncore_cbox_extra_regs": ("broadwellx", "unc_c_rxr_ismq_retry.any", "cannot set filter_nid"),
    "ivbep_uncore_ubox has no filter": ("ivytown", "unc_u_filter_match.enable", "cannot set that register"),
    "uncore_shared_reg_config": ("haswellx", "unc_u_filter_match.enable", "cannot set filter_tid"),
    "intel_knl_extra_regs": ("knightslanding", "offcore_response.any_data_rd.ddr", "refuses"),
    "snbep_uncore_pci_enable_event": ("icelakex", "unc_m2m_imc_reads.all", "never writes"),
    "one encoding for a family": ("ivytown", "unc_q_message.drs.anyresp", "lost what tells them apart"),
    "Zen 4's name for Zen 5's VNNI": ("amdzen5", "packed_int_op_type.int256_pack", "counts VNNI"),
    "Zen 4's name for Zen 5's conversions": ("amdzen5", "sse_avx_ops_retired.sse_avx_clm", "conversions"),
    "PMSWINC_EL0 is not writable": ("arm/cortex-a76", "sw_incr", "no program write"),
})
def what_is_known_to_be_wrong_is_explained_and_not_written(model, name, why):
    select = ["--model", model, "--only", name]
    events, said = generate("--strict", *select)
    same(events, {})
    has(said, why, "1 known to be wrong")
    has(pmutree_json("show", "--model", model, name)[0]["left_out"], why)
    assert any(name in files for files in generate("--as-listed", *select)[0].values())
    has(pmutree("run", "--model", model, "--sysfs", bare_tree(), "--", "perf", "stat", "-e", name, "true",
                status=125).stderr, "cannot be counted", why)


def bare_tree():
    run("sh", "-c", "rm -r tree/devices/*/events")
    return "tree"


@test
def arms_chain_is_not_written():
    write("data/pmu/cortex-a720.json",
          {"_type": "Events", "cpuid": "0x41d81", "cpu": "Cortex-A720", "architecture": "armv9.2-a",
           "events": [{"code": 8, "name": "INST_RETIRED"}, {"code": 30, "name": "CHAIN"}]})
    same(list(generate("-s", "data", "--model", "cortex-a720")[0].values()), [{"inst_retired": "event=0x8"}])
    has(pmutree("check", "data").stderr, "CHAIN: The driver refuses")


@test
def a_formula_is_corrected_and_explained():
    listed = r"power@energy\-pkg@ * 61 / (tma_info_system_time * 1e6)"
    select = collection(FLITS, {"MetricName": "tma_info_system_time", "MetricExpr": "duration_time"},
                        {"MetricName": "watts", "MetricExpr": listed})
    shown, = pmutree_json("show", *select, "watts")
    same((shown["correction"]["kind"], shown["correction"]["listed"]), ("energy-unit", listed))
    # The scale of the driver's energy-pkg is 2^-32 joules.
    has(shown["formula"], str(2 ** 32))
    same(pmutree_json("show", "--as-listed", *select, "watts")[0]["formula"], listed)
    has(pmutree("check", select[1]).stderr, "watts:", "(energy-unit) [known-fault]")


@test
def a_caveat_is_for_what_is_uncertain():
    select = ["--model", "jaketown", "unc_q_cto_count"]
    for command in ("list", "show"):
        has(" ".join(pmutree(command, *select).stdout.split()), "caveat", "libpfm4")
    has(generate(*select[:2], "--only", select[2])[1], "1 with a caveat")


@each({row[0]: row for row in (("23-2F", 1), ("23-50", 1), ("23-60", 2), ("25-30", 3), ("25-60", 4),
                               ("26-D7", 5), ("26-D8", 6))})
def amd_generations_are_those_of_bsp_init_amd(cpu, generation):
    needs_recent_linux()
    same(pmutree_json("status", "--cpuid", f"AuthenticAMD-{cpu}-0", status=None)["model"],
         f"amdzen{generation}")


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
