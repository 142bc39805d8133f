#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Every list of Linux against jevents.py, and the trees against real perf."""

import collections
import functools
import json
import random
import re
import tempfile
from pathlib import Path

from oracles import PERFS, encode, jevents, linux_mapfile, parse_terms, perf_resolves
from testlib import (LINUX, LISTS, PMUTREE, SANITIZED, SHARE, aliases, each, files_of, generate,
                     has, main, pmutree, pmutree_json, run, same, snapshot, test)

ARCHES = sorted(path.parent.name for path in LISTS.glob("*/mapfile.csv"))
MODELS = {f"{arch}/{model}": LISTS / arch / model
          for arch in ARCHES for _, model in linux_mapfile(arch)}
MODELS.update({str(path.parent.relative_to(LISTS)): path for path in LISTS.glob("arm64/*/*/sys")})

# The driver's name for a unit, where jevents.py gives one that no PMU has. drivers_test.py checks
# every PMU of these trees against the drivers, and so also that the ones below are absent.
RENAMED = {"uncore_imc_dclk": "uncore_imc", "uncore_hac_cbo": "uncore_hac_cbox",
           "uncore_clock": "uncore_cncu"}
NO_DRIVER = {
    "nds32/n13": {"default_core"},
    "x86/emeraldrapids": {"uncore_m2hbm", "uncore_mchbm", "uncore_ubox"},
    "x86/grandridge": {"uncore_chacms"},
    "x86/graniterapids": {"uncore_chacms", "uncore_mdf"},
    "x86/haswell": {"uncore_clock"},
    "x86/jaketown": {"uncore_irp"},
    "x86/sapphirerapids": {"uncore_m2hbm", "uncore_mchbm", "uncore_ubox"},
    "x86/sierraforest": {"uncore_chacms", "uncore_mdf"},
}
REPLACED_BY_NAME = {"inst_retired.any_p", "cpu_clk_unhalted.ref"}
TOPDOWN = {"topdown_bad_speculation.all", "topdown_fe_bound.all", "topdown_retiring.all"}

SCRATCH = tempfile.TemporaryDirectory(prefix="pmutree-trees-")
TREES = Path(SCRATCH.name, "all")


@functools.cache
def all_trees():
    return pmutree("generate", "--all", "--period", "-s", LINUX, "-o", TREES).stderr


def instances(unit, formats, tree):
    """perf's matching of a unit to PMUs."""
    if unit == "default_core":
        return [pmu for pmu in formats if pmu == "cpu" or (tree / "devices" / pmu / "cpus").exists()]
    pattern = unit.replace(",", r"\d+_") + r"(_?\d+|_[0-9a-f]{3,})?"
    found = [pmu for pmu in formats if re.fullmatch(pattern, pmu)]
    return found or (instances(RENAMED[unit], formats, tree) if unit in RENAMED else [])


def expected_terms(event, folder):
    """jevents.py's, but for the differences that docs/lists.md gives."""
    if event.name in TOPDOWN and "event=0," in event.event:
        constraint = re.search(rf"\((0x\w+), \d\), /\* {event.name.upper()} ",
                               (LINUX / "arch/x86/events/intel/core.c").read_text())
        return parse_terms("event={1},umask={0},period={2}".format(
            *divmod(int(constraint[1], 0), 256), parse_terms(event.event)["period"]))
    if event.name in REPLACED_BY_NAME:
        for path in folder.glob("pipeline.json"):
            for entry in json.loads(path.read_text()):
                if entry["EventName"].lower() == event.name and "Fixed" not in entry["Counter"] \
                        and entry.get("Unit", "default_core") == event.pmu:
                    return parse_terms("event={},umask={},period={}".format(*(
                        entry.get(key, "0") for key in ("EventCode", "UMask", "SampleAfterValue"))))
    return parse_terms(event.event)


@functools.cache
def expectation(model):
    """{pmu: {name: (terms, config words, event)}}, and the events that cannot be written."""
    all_trees()
    tree, folder = TREES / model, MODELS[model]
    formats = files_of(tree, "format")
    written, left_out = collections.defaultdict(dict), collections.defaultdict(list)
    for event in jevents(LISTS / model.split("/")[0], folder):
        terms = expected_terms(event, folder)
        pmus = instances(event.pmu, formats, tree)
        if not pmus:
            left_out["no driver"].append(event)
            continue
        try:
            words = encode(formats[pmus[0]], {k: v for k, v in terms.items() if k != "period"})
        except OverflowError:
            left_out["too wide"].append(event)
            continue
        for pmu in pmus:
            written[pmu][event.name] = (terms, words, event)
    return written, left_out


@each(sorted(MODELS))
def equals_jevents(model):
    written, left_out = expectation(model)
    events = files_of(TREES / model)
    same(set(events), set(written))
    checked = []
    for pmu, files in events.items():
        if any(files is other and written[pmu] == theirs for other, theirs in checked):
            continue
        checked.append((files, written[pmu]))
        expected = {}
        for name, (terms, _, event) in written[pmu].items():
            expected[name] = terms
            if event.perpkg:
                expected[name + ".per-pkg"] = "1"
            if event.unit:
                expected[name + ".scale"], expected[name + ".unit"] = re.fullmatch(
                    r"([\d.]+(?:E-\d+)?)(.+)", event.unit).groups()
        names = aliases(files)
        same({name: parse_terms(text) if name in names else text for name, text in files.items()},
             expected)
    said = "\n".join(line for line in all_trees().lower().splitlines() if f"/{model}/" in line)
    for event in left_out["too wide"]:
        same(event.pmu, "uncore_iio")
        has(said, f"warning: {event.name} left out: umask=")
    same({event.pmu for event in left_out["no driver"]}, NO_DRIVER.get(model, set()))
    for unit in NO_DRIVER.get(model, ()):
        has(said, f"gives this cpu a pmu named {unit.replace('default_core', 'cpu')} [no-pmu]")


@test
def closing_count():
    total = collections.Counter()
    for model in MODELS:
        written, left_out = expectation(model)
        total["written"] += len({id(row[2]) for rows in written.values() for row in rows.values()})
        total.update({reason: len(events) for reason, events in left_out.items()})
    closing = all_trees().splitlines()[-1]
    has(closing, f"{len(MODELS)} models: wrote {total['written']} aliases")
    assert closing.endswith(f" metrics, {total['no driver']} with no driver in Linux 6.12, "
                            f"{total['too wide']} with a value too wide"), closing


def check_with_perf(perf, model, choose):
    written, _ = expectation(model)
    listed = pmutree_json("list", "-s", LINUX, "--model", model.split("/", 1)[1])
    ours = {(pmu, e["name"]): tuple(int(e[word], 0) for word in ("config", "config1", "config2"))
            for e in listed for pmu in e["instances"]}
    chosen = [(pmu, name) for pmu in sorted(written) for name in choose(pmu, sorted(written[pmu]))]
    resolved = perf_resolves(TREES / model, [f"{pmu}/{name}/" for pmu, name in chosen], perf)
    types = {pmu: int((TREES / model / "devices" / pmu / "type").read_text()) for pmu in written}
    same(dict(zip(chosen, resolved)), {key: (types[key[0]], *ours[key]) for key in chosen})
    same({key: ours[key] for key in chosen}, {key: written[key[0]][key[1]][1] for key in chosen})
    return len(chosen)


def is_core(pmu):
    return pmu.startswith(("cpu", "armv8"))


@each({f"{model} with {title}": (perf, model) for title, perf in PERFS.items() for model in (
    "x86/sapphirerapids", "x86/cascadelakex", "x86/meteorlake", "x86/amdzen4",
    "arm64/arm/neoverse-n2-v2", "powerpc/power10")})
def perf_resolves_every_core_alias(perf, model):
    assert check_with_perf(perf, model, lambda pmu, names: names if is_core(pmu) else []) > 100


@each(PERFS)
def perf_resolves_a_sample_of_every_uncore_pmu(perf):
    chance = random.Random(612)

    def choose(pmu, names):
        return [] if is_core(pmu) else chance.sample(names, min(3, len(names)))

    assert sum(check_with_perf(perf, model, choose) for model in sorted(MODELS)
               if not all(map(is_core, expectation(model)[0]))) > 2000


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
    same(generate("-s", LINUX, "--model", model, "--only", name)[0][pmu][name], terms)


@test
def wide_umask_is_left_out():
    events, said = generate("-s", LINUX, "--model", "sapphirerapids")
    assert "unc_iio_comp_buf_inserts.cmpd.part0" not in events["uncore_iio_0"]
    has(said, "UNC_IIO_COMP_BUF_INSERTS.CMPD.PART0 left out: umask=0x7001004 is too wide")


@test
def misspelt_descriptions_keep_their_events():
    has(all_trees(), '"PublicDescrition"; did you mean "PublicDescription"?',
        '"BriefDescript6ion"; did you mean "BriefDescription"?')
    assert "misspelt" not in all_trees().splitlines()[-1]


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
    "0x489-0x8000000000000007-0x4210427": "sifive/u74", "0x0": "n13",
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
    same(generate("--model", "sandybridge")[0]["cpu"], {**ours, **linux})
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
