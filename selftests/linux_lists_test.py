#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Every list of Linux 6.12 against jevents.py, and the trees against real perf."""

import random
from pathlib import Path

from kernel_lists import Kernel, is_core
from oracles import PERFS
from testlib import (LINUX, LISTS, PMUTREE, SANITIZED, SHARE, aliases, each, files_of, generate, has, main,
                     needs_6_12, pmutree, run, same, snapshot, test, version_of)

OLD = Kernel(LINUX)
# drivers_test.py checks that the drivers have none of these.
NO_DRIVER = {
    "nds32/n13": {"default_core"},
    "x86/emeraldrapids": {"uncore_m2hbm", "uncore_ubox"},
    "x86/grandridge": {"uncore_chacms"},
    "x86/graniterapids": {"uncore_chacms"},
    "x86/haswell": {"uncore_clock"},
    "x86/jaketown": {"uncore_irp"},
    "x86/sapphirerapids": {"uncore_m2hbm", "uncore_ubox"},
    "x86/sierraforest": {"uncore_chacms"},
}


@each(sorted(OLD.models))
def equals_jevents(model):
    left_out = OLD.check_model(model)
    same({event.pmu for event in left_out["too wide"]} - {"uncore_iio"}, set())
    if version_of(LINUX) == (6, 12):
        same({event.pmu for event in left_out["no driver"]}, NO_DRIVER.get(model, set()))


@test
def closing_count():
    OLD.check_closing_line()


@each({f"{model} with {title}": (perf, model) for title, perf in PERFS.items() for model in (
    "x86/sapphirerapids", "x86/cascadelakex", "x86/meteorlake", "x86/amdzen4",
    "arm64/arm/neoverse-n2-v2", "powerpc/power10")})
def perf_resolves_every_core_alias(perf, model):
    assert OLD.check_with_perf(perf, model, lambda pmu, names: names if is_core(pmu) else []) > 100


@each(PERFS)
def perf_resolves_a_sample_of_every_uncore_pmu(perf):
    chance = random.Random(612)

    def choose(pmu, names):
        return [] if is_core(pmu) else chance.sample(names, min(3, len(names)))

    assert sum(OLD.check_with_perf(perf, model, choose) for model in sorted(OLD.models)
               if not all(map(is_core, OLD.expectation(model)[0]))) > 2000


@each({
    "an MSR with no value": ("nehalemep", "cpu", "mem_inst_retired.latency_above_threshold_0",
                             "event=0xb,umask=0x10"),
    "Silvermont's programmable REF": ("silvermont", "cpu", "cpu_clk_unhalted.ref",
                                      "event=0x3c,umask=0x1"),
    "Knights Landing's programmable REF": ("knightslanding", "cpu", "cpu_clk_unhalted.ref",
                                           "event=0x3c,umask=0x1"),
    "Nehalem's programmable ANY_P": ("nehalemep", "cpu", "inst_retired.any_p",
                                     "event=0xc0,umask=0x1"),
    "Nehalem's fixed REF": ("nehalemep", "cpu", "cpu_clk_unhalted.ref", "event=0x0,umask=0x3"),
    "Bonnell's placeholder code": ("bonnell", "cpu", "inst_retired.any", "event=0xc0"),
    "a fixed counter on the wrong PMU": ("ivybridge", "uncore_arb", "unc_clock.socket",
                                         "event=0xff"),
})
def known_fault(model, pmu, name, terms):
    same(generate("--as-listed", "-s", LINUX, "--model", model, "--only", name)[0][pmu][name], terms)


@test
def wide_umask_is_left_out():
    needs_6_12()
    events, said = generate("--as-listed", "-s", LINUX, "--model", "sapphirerapids")
    assert "unc_iio_comp_buf_inserts.cmpd.part0" not in events["uncore_iio_0"]
    has(said, "UNC_IIO_COMP_BUF_INSERTS.CMPD.PART0 left out: umask=0x7001004 is too wide")


@test
def misspelt_descriptions_keep_their_events():
    needs_6_12()
    has(OLD.said, '"PublicDescrition"; did you mean "PublicDescription"?',
        '"BriefDescript6ion"; did you mean "BriefDescription"?')
    assert "misspelt" not in OLD.said.splitlines()[-1]


@each({"pmu-events": LISTS.parent, "arch": LISTS, "one architecture": LISTS / "x86",
       "a mapfile": LISTS / "x86/mapfile.csv", "a model": LISTS / "x86/haswell"})
def any_level_of_a_kernel_is_a_source(path):
    pmutree("generate", "-s", LINUX, "--model", "haswell", "-o", "from-root")
    generate("-s", path, "--cpuid", "GenuineIntel-6-3C-3")
    same(files_of("tree"), files_of("from-root"))


CPU_IDS = {
    "GenuineIntel-6-55-4": "skylakex", "GenuineIntel-6-55-7": "cascadelakex",
    "genuineintel-6-be-0": "alderlaken", "AuthenticAMD-23-1-2": "amdzen1",
    "AuthenticAMD-23-31-0": "amdzen2", "AuthenticAMD-25-21-0": "amdzen3",
    "AuthenticAMD-25-11-1": "amdzen4", "0x00000000414fd0c1": "arm/neoverse-n1",
    "0x410fd4f0": "arm/neoverse-n2-v2", "0x004e1202": "power9", "0x00820200": "power10",
    "IBM,3906,704,M03,3.5,002f": "cf_z14", "IBM,3931,701,A01,3.7,002f": "cf_z16",
    "0x31e-0x8000000000008a45-0x500": "andes/ax45", "0x0": "n13",
}


@each(list(CPU_IDS))
def cpu_id(cpuid):
    model = CPU_IDS[cpuid]
    by_id, said = generate("-s", LINUX, "--cpuid", cpuid)
    has(said, f"pmutree: {model}: wrote")
    formats = files_of("tree", "format")
    same(generate("-s", LINUX, "--model", model)[0], by_id)
    same(files_of("tree", "format"), formats)


@test
def unknown_cpu():
    has(pmutree("list", "-s", LINUX, "--cpuid", "GenuineIntel-6-8B-1", status=2).stderr,
        "no list for CPU GenuineIntel-6-8B-1", "nearest models: tigerlake")


@test
def lists_of_linux_are_layered_over_ours():
    ours = aliases(generate("-s", SHARE / "events", "--model", "sandybridge")[0]["cpu"])
    linux = aliases(generate("-s", LINUX, "--model", "sandybridge")[0]["cpu"])
    same(generate("-s", SHARE / "events", "-s", LINUX, "--model", "sandybridge")[0]["cpu"], {**ours, **linux})
    same(len(set(ours) - set(linux)), 19)


@test
def any_number_of_jobs_gives_the_same():
    said = [pmutree("generate", "--all", "-j", jobs, "-s", LISTS / "arm64", "-s", LISTS / "nds32",
                    "-o", f"j{jobs}").stderr.replace(f"j{jobs}", "") for jobs in (1, 7)]
    same(said[1], said[0])
    same(snapshot("j7"), snapshot("j1"))


def all_peaks_below_64_mib():
    run("/usr/bin/time", "-f", "%M", "-o", "peak", PMUTREE, "generate", "--all", "-j", "4",
        "-s", LINUX, "-o", "all")
    assert int(Path("peak").read_text()) < 64 * 1024


# A sanitizer's own memory says nothing about ours.
if not SANITIZED:
    test(all_peaks_below_64_mib)

main()
