#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The metrics of the newest Linux and of the vendors, against metric.py and real perf."""

import collections
import json
import math
import random
import re
from pathlib import Path

from counts import TSC_HZ, Machine, dry_run, results
from formulas import Formulas
from oracles import PERFS, encode, jevents, parse_terms, perf_attributes
from testlib import (HERE, NEWEST_LISTS, data, each, files_of, main, needs_recent_linux, pmutree,
                     pmutree_json, run, same, test, write)

SECONDS = 2


def values(machine, *arguments):
    names = {row["name"] for row in pmutree_json("list", "--metrics", *machine.select[:2], *arguments)}
    return results(lambda event: machine.rate(*event[:3]) * machine.counters(event.pmu) * SECONDS,
                   *machine.select, "--as-listed", "-a", "-M", ",".join(sorted(names)), *arguments)


class Listed(Formulas):
    """On the events as jevents.py encodes them."""

    def __init__(self, arch, model, cpuid, machine):
        cpus = len(machine.cpus[""])
        super().__init__(arch, model, SECONDS, cpuid, smt_on=1, num_cores=cpus // 2, num_cpus_online=cpus,
                         num_packages=1, slots=5, system_tsc_freq=TSC_HZ)
        self.machine, self.drivers = machine, files_of("sys")
        self.core = next(pmu for pmu in machine.formats if pmu.startswith(("cpu", "armv8")))
        self.events = collections.defaultdict(dict)
        for event in jevents(NEWEST_LISTS / arch, NEWEST_LISTS / arch / model, NEWEST_LISTS):
            self.events[event.name][self.core if event.pmu == "default_core" else event.pmu] = event.event

    def event(self, home, text):
        """(PMU, terms, modifiers, the PMU whose CPUs count it)"""
        pmu, body, modifiers = re.fullmatch(r"(?:([\w.]+)@)?([^@:]*)[@:]?(\w*)", text).groups()
        if pmu and pmu.lower() in self.events:
            pmu, body = None, f"{pmu},{body}"
        name, *terms = ("msr@tsc" if text == "TSC" else body).lower().removeprefix("msr@").split(",")
        kind = next((term[4:] for term in terms if term.startswith("cpu=")), None)
        terms = [term for term in terms if not term.startswith("cpu=")]
        own = self.core if home == "cpu" else home
        offers = {**{pmu: events[name] for pmu, events in self.drivers.items() if name in events},
                  **self.events.get(name, {})}
        if "=" in name:
            offers = {pmu: "", f"uncore_{pmu}": ""}
            terms.append(name)
        pmu = next((p for p in (f"uncore_{pmu}", pmu, own, *offers)
                    if p in offers and self.machine.instances(p)[0] in self.machine.formats), None)
        if not pmu:
            if name not in ("cycles", "instructions"):
                raise LookupError(text)
            pmu = own if own.startswith("cpu_") else ""
            return pmu, name, modifiers, pmu
        merged = {**parse_terms(offers[pmu] or "event=0"), **parse_terms(",".join(terms or ["event=0"]))}
        merged.pop("period", None)
        return pmu, ",".join(f"{k}={v}" for k, v in {"event": 0, **merged}.items()), modifiers, kind or pmu

    def count(self, home, name):
        *event, counted_by = self.event(home, name)
        return self.machine.rate(*event) * self.machine.counters(counted_by) * SECONDS

    def instances(self, home, name):
        return len(self.machine.instances(self.event(home, name)[0]))


@each({"sapphirerapids": ("x86", "sapphirerapids", 0), "alderlake": ("x86", "alderlake", 0),
       "amdzen4": ("x86", "amdzen4", 0), "neoverse-n2": ("arm64", "arm/neoverse-n2-v2", 0x410fd490)})
def every_value_is_that_of_metric_py(arch, model, cpuid):
    machine = Machine(model)
    kernel, ours = Listed(arch, model, cpuid, machine), values(machine)
    wrong, absent = {}, []
    for (pmu, name), entry in kernel.metrics.items():
        rows = [row for key, row in ours.items() if key[1] == name and pmu in ("cpu", key[0])]
        assert rows, name
        for row in rows:
            try:
                expected = kernel.scaled(row["pmu"], entry)
            except LookupError:
                expected = None
            value = row.get("computed", row["value"])
            if value is None and (expected is None or re.search("does not have it|at once", row["cause"])):
                absent.append(name)
            elif None in (expected, value) or not math.isclose(value, expected, rel_tol=1e-9):
                wrong[name] = (value, expected, row.get("cause"))
    print(f"# {model}: {len(kernel.metrics)} metrics; for want of a PMU neither side has: {absent}")
    same(wrong, {})
    assert len(absent) < len(kernel.metrics) / 20


@test
def intels_files_give_the_values_of_linuxs_list():
    machine = Machine("sapphirerapids")
    linux, intel = values(machine), values(machine, "-s", data("perfmon"))
    for name in ("memory_bandwidth_total", "cpi", "Frontend_Bound", "Backend_Bound", "Retiring",
                 "Fetch_Latency", "Memory_Bound", "Info_Thread_IPC", "Info_System_DRAM_BW_Use",
                 "io_bandwidth_write"):
        theirs = linux.get(("cpu", name)) or linux["cpu", f"tma_{name.lower()}"]
        pair = [row.get("computed", row["value"]) for row in (intel["cpu", name], theirs)]
        assert math.isclose(*pair, rel_tol=1e-6), (name, pair)


def lacks_of(*arguments):
    """How many metrics the sources have, and the count of those that lack something by its cause."""
    total, causes = 0, collections.Counter()
    for model in pmutree_json("list", "--models", *arguments, "-q"):
        for row in pmutree_json("show", "--metrics", "--model", model["name"], *arguments, "*", "-q",
                                status=None):
            if not row["name"].startswith("std."):
                total += 1
                causes.update(row["lacks"][:1])
    return total, causes


# Why an event of a metric may have no encoding on a described CPU.
CAUSES = {"^(stalled-cycles-.*|cycles-t|el-start): the machine does not have it": "the formula asks first",
          "the machine has no core PMU": "a list for the PMUs of a system on chip",
          "/?R: a retirement latency": "a latency that only sampling gives",
          "^UNC_CLOCK.SOCKET: (no known|The) driver": "Lunar Lake's driver has no socket clock",
          "_PKG_ENERGY_STATUS: no event": "a register that Intel's own tools read",
          "(?i)slots_utilization: ": "a formula for one thread of a core"}


@each({"Linux": NEWEST_LISTS, "Intel": "perfmon", "Arm": "arm-telemetry"})
def every_metric_parses_and_resolves(source):
    needs_recent_linux()
    total, causes = lacks_of("-s", source if isinstance(source, Path) else data(source))
    explained = collections.Counter()
    for cause, count in causes.items():
        explained[next((why for part, why in CAUSES.items() if re.search(part, cause)), cause)] += count
    print(f"# {total} metrics;", dict(explained))
    same([cause for cause in explained if cause not in CAUSES.values()], [])
    assert total > 200 and sum(explained.values()) < total / 5


BANDWIDTH = {"graniterapids": "memory_bandwidth_total", "meteorlake": "tma_info_system_dram_bw_use",
             "amdzen5": "umc_mem_bandwidth"}


@each({f"{model}, {name}": (model, perf) for model in BANDWIDTH for name, perf in PERFS.items()})
def perf_counts_what_a_dry_run_prints(model, perf):
    needs_recent_linux()
    pmutree("generate", "--model", model, "--only", "*cl*k*", "--only", "*cyc*", "-o", "sys", "-q")
    run("cc", "-shared", "-fPIC", "-o", "any_counter.so", HERE / "any_counter.c")
    formats = files_of("sys", "format")
    for metrics in ("TopdownL1", "TopdownL2", BANDWIDTH[model]):
        words, groups = dry_run("--model", model, "-M", metrics, "--", "true")
        said = run(perf, "stat", "-vv", *words[2:],
                   env={"SYSFS_PATH": str(Path("sys").resolve()), "PERF_CPUID": "none-0-0-0",
                        "LD_PRELOAD": str(Path("any_counter.so").resolve())}).stderr
        expected = {(int(Path("sys/devices", name, "type").read_text()),
                     *encode(formats[name], parse_terms(terms)))
                    for group in groups for pmu, terms, *_ in group if "=" in terms
                    for name in formats if re.fullmatch(rf"{pmu}(_\d+)?", name)}
        assert expected and not expected - set(perf_attributes(said)), (words, said[-1500:])
        counts = write("perf.csv", "".join(re.findall(r"^(?:\d+|<not .*>);.*\n", said, re.M)))
        rows = pmutree_json("stat", "--model", model, "-a", "-M", metrics, "--input", counts)
        assert rows
        same([row for row in rows if "the input" in row.get("cause", "")], [])


def can_be_seated(choices, taken=frozenset()):
    return not choices or any(can_be_seated(choices[1:], taken | {counter}) for counter in choices[0] - taken)


@each(["skylakex", "icelake", "sapphirerapids", "meteorlake", "sierraforest", "amdzen4"])
def no_group_needs_more_counters_than_its_pmu_has(model):
    """The counters of an event are those that its list names. AMD's cores have six."""
    entries = {(entry.get("Unit", "cpu"), entry["EventName"].lower()): entry
               for path in (NEWEST_LISTS / "x86" / model).glob("*.json") if path.name != "metricgroups.json"
               for entry in json.loads(path.read_text()) if "EventName" in entry}
    allowed, every = collections.defaultdict(set), collections.defaultdict(set)
    for row in pmutree_json("list", "--model", model, "-q"):
        entry = next((entry for (unit, name), entry in entries.items() if name == row["name"] and
                      (unit == row["pmu"] or not unit.startswith("cpu"))), {})
        text = entry.get("Counter", "0,1,2,3,4,5" if row["pmu"] == "cpu" else "0,1,2,3")
        counters = {text} if text.lower().startswith("fixed") else set(text.split(","))
        allowed[row["pmu"], row["terms"]] |= counters
        every[row["pmu"]] |= {counter for counter in counters if counter.isdigit()}
    names = sorted({row["name"] for row in pmutree_json("list", "--metrics", "--model", model)})
    draw, checked = random.Random(13), 0
    for _ in range(25):
        for group in dry_run("--model", model, "-M", ",".join(draw.sample(names, draw.randint(3, 30))))[1]:
            if len(group) < 2 or group[0][0] not in every and re.sub(r"_\d+$", "", group[0][0]) not in every:
                continue
            pmu = group[0][0] if group[0][0] in every else re.sub(r"_\d+$", "", group[0][0])
            # The kernel reads these from a register beside slots, which must lead them.
            counted = [terms for _, terms, *_ in group if not re.fullmatch(r"event=0x0,umask=0x8.", terms)]
            assert len(counted) == len(group) or group[0][1] == "event=0x0,umask=0x4", group
            choices = [allowed.get((pmu, terms), every[pmu]) for terms in counted]
            assert can_be_seated(sorted(choices, key=len)), group
            checked += 1
    assert checked > 25


main()
