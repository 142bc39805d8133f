#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Odd PMU names, shared PMUs, misspelt names, and readers other than perf."""

from oracles import encode, parse_terms, perf_resolves
from testlib import (each, fake_pmu, files_of, generate, has, main, pmutree, pmutree_json, same, snapshot,
                     test, write)

GENERIC = {"event": "config:0-7", "umask": "config:8-15", "edge": "config:18", "inv": "config:23",
           "thresh": "config:24-31"}
MIDR = "sys/devices/system/cpu/cpu{}/regs/identification/midr_el1"


@each({row[1]: row for row in (
    ("hisi_sccl,ddrc", "hisi_sccl1_ddrc0_0", True), ("PCIE", "uncore_pcie4_0", True),
    ("nvidia_pcie_pmu,rc", "nvidia_pcie_pmu_0_rc_1", True), ("HYGON_DF", "hygon_df", True),
    ("imx8_ddr", "uncore_imx8_ddr0", True), ("iMC", "uncore_imc_free_running_0", False),
    ("cbox_1", "uncore_cbox_10", False))})
def a_unit_reaches_its_pmu(unit, pmu, reaches):
    fake_pmu("sys", pmu, GENERIC)
    write("list.json", [{"EventName": "A", "EventCode": "0x41", "Unit": unit}])
    same(generate("-s", "list.json", "--sysfs", "sys")[0], {pmu: {"a": "event=0x41"}} if reaches else {})


@each({"both have lists": ("0x00000000414fd0b0", {"common", "standard"}),
       "one has none": ("0x00000000410fdee0", {"standard"}),
       "only the revision differs": ("0x00000000412fd050", {"common", "standard", "little", "other"})})
def one_pmu_over_two_kinds_of_core(midr, expected):
    write("arm64/mapfile.csv", "#\n0x00000000410fd050,v1,little,core\n0x00000000410fd0b0,v1,big,core\n")
    write("arm64/common.json", [{"EventName": "STANDARD", "EventCode": "0x11"}])
    for model, code in (("little", "0xe4"), ("big", "0xe5")):
        write(f"arm64/{model}/a.json",
              [{"ArchStdEvent": "STANDARD"}, {"EventName": "COMMON", "EventCode": "0xc0"},
               {"EventName": model, "EventCode": "0xe0"}, {"EventName": "OTHER", "EventCode": code}])
    fake_pmu("sys", "armv8_pmuv3", {"event": "config:0-15"}, cpus="0-11")
    for cpu in range(12):
        write(MIDR.format(cpu), "0x00000000410fd050" if cpu < 11 else midr)
    same(set(generate("-s", "arm64", "--sysfs", "sys")[0]["armv8_pmuv3"]), expected)


@test
def suggestions_are_near_or_absent():
    has(pmutree("list", "--model", "saphirerapid", status=2).stderr, "the nearest: sapphirerapids\n")
    has(pmutree("list", "--model", "qqq", status=2).stderr, "\"qqq\"; 'pmutree list --models'")
    assert "mean" not in pmutree("show", "--model", "sandybridge", "qqq", status=1).stderr


@each({ascii(name): (name, model) for name, model in {
    "Intel\u00ae Xeon\u00ae Gold 6430 Processor": "sapphirerapids",
    "Intel\u00ae\ufe0f Core\u2122\ufe0f i7\u20111165G7": "tigerlake",
    "Xeon\u00aeE5\u20132699\u00a0v4": "broadwellx",
    "AMD EPYC\u2122\u202f9654 96\u2011Core": "amdzen4",
    "Arm\u00ae Neoverse\u2122 N1": "arm/neoverse-n1",
    "Sapphire\u00a0Rapids": "sapphirerapids"}.items()})
def a_name_as_a_web_page_sets_it(name, model):
    same([row["name"] for row in pmutree_json("list", "--models", name)], [model])
    same(pmutree("list", "--model", name).stdout, pmutree("list", "--model", model).stdout)


@each({"a letter": "skylak\u00e9e", "a digit": "Xeon Gold 6430\uff10", "no UTF-8": "skylake\udcae"})
def other_characters_are_part_of_the_name(name):
    has(pmutree("list", "--model", name, status=2).stderr, "unknown model")


@test
def portable_aliases_are_whole_words():
    plain, _ = generate("--model", "sandybridge", "--plain-names", "--only", "cpu/*")
    fields = files_of("tree", "format")["cpu"]
    events, _ = generate("--model", "sandybridge", "--portable", "--only", "cpu/*")
    same(files_of("tree", "format")["cpu"], {**fields, "config": "config:0-63", "config1": "config1:0-63"})
    words = {name: encode(fields, parse_terms(text)) for name, text in plain["cpu"].items()}
    same(events["cpu"], {name: f"config={config:#x}" + f",config1={config1:#x}" * bool(config1)
                         for name, (config, config1, _) in words.items()})
    same([row[1:] for row in perf_resolves("tree", [f"cpu/{name}/" for name in words])], list(words.values()))


@test
def a_portable_install_is_undone():
    fake_pmu("sys", "cpu", {"event": "config:0-7,32-35"})
    fake_pmu("sys", "software", {})
    write("mine/a.b", "event=0x18e")
    write("mine/software/c", "config=2")
    before = snapshot("sys")
    for _ in range(2):
        pmutree("install", "--portable", "-s", "mine", "--sysfs", "sys")
        same(files_of("sys"), {"cpu": {"a_b": "config=0x10000008e"}, "software": {"c": "config=0x2"}})
        same({fields["config1"] for fields in files_of("sys", "format").values()}, {"config1:0-63"})
    pmutree("uninstall", "--sysfs", "sys")
    same(snapshot("sys"), before)
    has(pmutree("install", "--portable", "-s", "mine", status=2).stderr, "the module cannot add")


@test
def a_dry_run_changes_nothing():
    write("mine/software/c", "config=2")
    fake_pmu("sys", "software", {})
    before = snapshot(".")
    for target in (["--sysfs", "sys"], []):
        done = pmutree("install", "--dry-run", "-s", "mine", *target)
        same(done.stdout, "software/events/c: config=0x2\n")
        has(done.stderr, "would install 1 alias")
    has(pmutree("install", "--dry-run", "--model", "nehalemep", "--sysfs", "new/sys").stdout, "fp_assist.all")
    same(snapshot("."), before)


main()
