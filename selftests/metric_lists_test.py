#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The metrics of the newest Linux and of the vendors, against metric.py and real perf."""

import collections
import json
import math
import operator
import random
import re
import shlex
from pathlib import Path

import fake_perf
from oracles import PERFS, encode, jevents, jevents_of, parse_terms, perf_attributes
from testlib import (HERE, NEWEST_LISTS, data, each, fake_pmu, files_of, main, pmutree, pmutree_json,
                     run, same, test, write)

# From the drivers: arch/x86/events/intel/core.c, msr.c, rapl.c and intel/cstate.c.
TOP_DOWN_NAMES = "retiring bad-spec fe-bound be-bound heavy-ops br-mispredict fetch-lat mem-bound".split()
TOP_DOWN = {"slots": "event=0,umask=4",
            **{f"topdown-{name}": f"event=0,umask={0x80 + i}" for i, name in enumerate(TOP_DOWN_NAMES)}}
TSX = {"cycles-t": "event=0x3c,in_tx", "cycles-ct": "event=0x3c,in_tx,in_tx_cp",
       "tx-start": "event=0xc9,umask=1"}
DRIVERS = {"msr": ["tsc", "aperf", "smi"], "power": ["energy-pkg", "energy-ram"],
           "cstate_core": [f"c{n}-residency" for n in (1, 3, 6, 7)],
           "cstate_pkg": [f"c{n}-residency" for n in (2, 3, 6, 7, 8, 9, 10)]}
LITERALS = {"#smt_on": 1, "#core_wide": 1, "#target_cpu": 1, "#num_cores": 2, "#num_cpus_online": 4,
            "#num_cpus": 4, "#num_dies": 1, "#num_packages": 1, "#slots": 5, "#has_pmem": 0}
OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "<": operator.lt, ">": operator.gt,
             "/": lambda a, b: a / b if b else math.nan, "min": min, "max": max,
             "&": lambda a, b: bool(a and b), "|": lambda a, b: bool(a or b),
             "^": lambda a, b: bool(a) != bool(b), "d_ratio": lambda a, b: a / b if b else 0}


def machine(model):
    """The model's PMUs with their drivers' aliases, on two cores of two threads."""
    pmutree("generate", "--model", model, "--only", "*cl*k*", "--only", "*cyc*", "-o", "sys", "-q")
    run("sh", "-c", "find sys/devices -path '*/events/*' -delete; rm -r sys/devices/system/cpu")
    for pmu, names in DRIVERS.items():
        fake_pmu("sys", pmu, {"event": "config:0-63"}, {name: f"event={i}" for i, name in enumerate(names)})
    for name in ("online", "present", "possible"):
        write(f"sys/devices/system/cpu/{name}", "0-3\n")
    for cpu in range(4):
        write(f"sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list", ("0-1", "2-3")[cpu // 2])
        write(f"sys/devices/system/cpu/cpu{cpu}/topology/physical_package_id", "0")
    for pmu, fields in files_of("sys", "format").items():
        offered = {**(TOP_DOWN if "frontend" in fields else {}), **(TSX if "in_tx" in fields else {})}
        for name, text in offered.items():
            write(f"sys/devices/{pmu}/events/{name}", text)
        if pmu.startswith("armv8"):
            write(f"sys/devices/{pmu}/caps/slots", "0x5")
        if pmu in ("cpu_core", "cpu_atom"):
            write(f"sys/devices/{pmu}/cpus", "0-1" if pmu == "cpu_core" else "2-3")
    run("sh", "-c", "rm -f sys/.pmutree*")


def faked_values(model, *arguments):
    names = {row["name"] for row in pmutree_json("list", "--metrics", "--model", model, *arguments)}
    done = pmutree("stat", "--model", model, "--sysfs", "sys", "--as-listed", "-a", "-M",
                   ",".join(sorted(names)), *arguments, "--json", "--", "true", env=fake_perf.install())
    return {(row["pmu"], row["name"]): row for row in json.loads(done.stdout)}


class Kernel:
    """Computes the tree that metric.py makes of a formula, on the events that jevents.py encodes."""

    def __init__(self, arch, model, cpuid):
        folder = NEWEST_LISTS / arch / model
        self.cpuid, self.formats, self.drivers = cpuid, files_of("sys", "format"), files_of("sys")
        self.core = next(pmu for pmu in self.formats if pmu.startswith(("cpu", "armv8")))
        self.events = collections.defaultdict(dict)
        for event in jevents(NEWEST_LISTS / arch, folder, NEWEST_LISTS):
            self.events[event.name][self.core if event.pmu == "default_core" else event.pmu] = event.event
        self.metrics = {("cpu" if entry.pmu == "default_core" else entry.pmu, entry.metric_name): entry
                        for path in folder.glob("*.json") if path.name != "metricgroups.json"
                        for entry in jevents_of(NEWEST_LISTS).read_json_events(str(path), "")
                        if entry.metric_name}

    def event(self, home, text):
        """(PMU, terms, modifiers, the part of the CPUs)"""
        pmu, body, modifiers = re.fullmatch(r"(?:([\w.]+)@)?([^@:]*)[@:]?(\w*)",
                                            text.replace("\\", "")).groups()
        if pmu and pmu.lower() in self.events:
            pmu, body = None, f"{pmu},{body}"
        name, *terms = ("msr@tsc" if text == "TSC" else body).lower().removeprefix("msr@").split(",")
        share = .5 if any(term.startswith("cpu=") for term in terms) else 1
        terms = [term for term in terms if not term.startswith("cpu=")]
        own = self.core if home == "cpu" else home
        offers = {**{pmu: events[name] for pmu, events in self.drivers.items() if name in events},
                  **self.events.get(name, {})}
        if "=" in name:
            offers = {pmu: "", f"uncore_{pmu}": ""}
            terms.append(name)
        pmu = next((p for p in (f"uncore_{pmu}", pmu, own, *offers)
                    if p in offers and fake_perf.instances(self.formats, p)), None)
        if not pmu:
            if name not in ("cycles", "instructions"):
                raise LookupError(text)
            return (own if own.startswith("cpu_") else ""), name, modifiers, 1
        merged = {**parse_terms(offers[pmu] or "event=0"), **parse_terms(",".join(terms or ["event=0"]))}
        merged.pop("period", None)
        return pmu, ",".join(f"{k}={v}" for k, v in {"event": 0, **merged}.items()), modifiers, share

    def value(self, home, node):
        kind = type(node).__name__
        if kind == "Constant":
            return float(node.value)
        if kind == "Literal":
            return LITERALS[node.value.lower()]
        if kind == "Select":
            return self.value(home, node.true_val if self.value(home, node.cond) else node.false_val)
        if kind == "Event":
            return self.named(home, node.name)
        sign = node.operator if kind == "Operator" else node.fn
        if sign == "strcmp_cpuid_str":
            # The same part, at that revision or a later one.
            return self.cpuid & 0xff0ffff0 == int(node.lhs.name, 16) & 0xff0ffff0 and \
                self.cpuid & 0xf0000f >= int(node.lhs.name, 16) & 0xf0000f
        if sign == "source_count":
            return len(fake_perf.instances(self.formats, self.event(home, node.lhs.name)[0]))
        if sign == "has_event":
            try:
                return bool(self.event(home, node.lhs.name))
            except LookupError:
                return 0
        return OPERATORS[sign](self.value(home, node.lhs), self.value(home, node.rhs))

    def named(self, home, name):
        entry = self.metrics.get((home, name)) or self.metrics.get(("cpu", name))
        if entry:
            return self.value(home, entry.metric_expr)
        if name == "duration_time":
            return fake_perf.SECONDS
        pmu, terms, modifiers, share = self.event(home, name)
        return fake_perf.count(self.formats, pmu, terms, modifiers) * share


@each({"sapphirerapids": ("x86", "sapphirerapids", 0), "alderlake": ("x86", "alderlake", 0),
       "amdzen4": ("x86", "amdzen4", 0), "neoverse-n2": ("arm64", "arm/neoverse-n2-v2", 0x410fd490)})
def every_value_is_that_of_metric_py(arch, model, cpuid):
    machine(model)
    kernel, ours = Kernel(arch, model, cpuid), faked_values(model)
    if arch == "x86":
        # It is timed anew in each run, so it is read from a metric that is nothing else.
        LITERALS["#system_tsc_freq"] = 1e9 * pmutree_json(
            "stat", "-s", write("tsc.json", [{"MetricName": "m", "MetricExpr": "#system_tsc_freq / 1e9"}]),
            "--sysfs", "sys", "-M", "m", "-a", "--json", "--", "true", env=fake_perf.install())[0]["value"]
    wrong, absent = {}, []
    for (pmu, name), entry in kernel.metrics.items():
        rows = [row for key, row in ours.items() if key[1] == name and pmu in ("cpu", key[0])]
        assert rows, name
        for row in rows:
            try:
                expected = kernel.value(row["pmu"], entry.metric_expr) * float(
                    re.match(r"[\d.]+(e-?\d+)?", entry.unit or "1")[0])
            except LookupError:
                expected = None
            if row["value"] is None and (expected is None or "does not have it" in row["cause"]):
                absent.append(name)
            elif None in (expected, row["value"]) or not math.isclose(
                    row["value"], expected, rel_tol=.02 if "TSC_FREQ" in str(entry.metric_expr) else 1e-9):
                wrong[name] = (row["value"], expected, row.get("cause"))
    print(f"# {model}: {len(kernel.metrics)} metrics; for want of a PMU neither side has: {absent}")
    same(wrong, {})
    assert len(absent) < len(kernel.metrics) / 20


@test
def intels_files_give_the_values_of_linuxs_list():
    machine("sapphirerapids")
    linux, intel = faked_values("sapphirerapids"), faked_values("sapphirerapids", "-s", data("perfmon"))
    for name in ("memory_bandwidth_total", "cpi", "Frontend_Bound", "Backend_Bound", "Retiring",
                 "Fetch_Latency", "Memory_Bound", "Info_Thread_IPC", "Info_System_DRAM_BW_Use",
                 "io_bandwidth_write"):
        theirs = linux.get(("cpu", name)) or linux["cpu", f"tma_{name.lower()}"]
        assert math.isclose(intel["cpu", name]["value"], theirs["value"], rel_tol=1e-6), \
            (name, intel["cpu", name], theirs)


def lacks_of(*arguments):
    """How many metrics the sources have, and the count of those that lack something by its cause."""
    total, causes = 0, collections.Counter()
    for model in pmutree_json("list", "--models", *arguments, "-q"):
        for row in pmutree_json("show", "--metrics", "--model", model["name"], *arguments, "*", "-q",
                                status=None):
            total += 1
            causes.update(row["lacks"][:1])
    return total, causes


# Why an event of a metric may have no encoding on a described CPU.
CAUSES = {"^(stalled-cycles-.*|cycles-t|el-start): the machine does not have it": "the formula asks first",
          "the machine has no core PMU": "a list for the PMUs of a system on chip",
          "/?R: a retirement latency": "a latency that only sampling gives",
          "^UNC_CLOCK.SOCKET: (no known|The) driver": "Lunar Lake's driver has no socket clock",
          "_PKG_ENERGY_STATUS: no event": "a register that Intel's own tools read"}


@each({"Linux": NEWEST_LISTS, "Intel": "perfmon", "Arm": "arm-telemetry"})
def every_metric_parses_and_resolves(source):
    total, causes = lacks_of("-s", source if isinstance(source, Path) else data(source))
    explained = collections.Counter()
    for cause, count in causes.items():
        explained[next((why for part, why in CAUSES.items() if re.search(part, cause)), cause)] += count
    print(f"# {total} metrics;", dict(explained))
    same([cause for cause in explained if cause not in CAUSES.values()], [])
    assert total > 200 and sum(explained.values()) < total / 5


def planned(*arguments):
    """The words of the perf command, and its groups of (PMU, terms)."""
    words = shlex.split(pmutree("stat", "--dry-run", "-q", *arguments, "--", "true").stdout)
    return words, [[event[:2] for event in fake_perf.events_of(value)]
                   for option, value in zip(words, words[1:]) if option == "-e"]


BANDWIDTH = {"graniterapids": "memory_bandwidth_total", "meteorlake": "tma_info_system_dram_bw_use",
             "amdzen5": "umc_mem_bandwidth"}


@each({f"{model}, {name}": (model, perf) for model in BANDWIDTH for name, perf in PERFS.items()})
def perf_counts_what_a_dry_run_prints(model, perf):
    pmutree("generate", "--model", model, "--only", "*cl*k*", "--only", "*cyc*", "-o", "sys", "-q")
    run("cc", "-shared", "-fPIC", "-o", "any_counter.so", HERE / "any_counter.c")
    formats = files_of("sys", "format")
    for metrics in ("TopdownL1", "TopdownL2", BANDWIDTH[model]):
        words, groups = planned("--model", model, "-M", metrics)
        said = run(perf, "stat", "-vv", *words[2:],
                   env={"SYSFS_PATH": str(Path("sys").resolve()), "PERF_CPUID": "none-0-0-0",
                        "LD_PRELOAD": str(Path("any_counter.so").resolve())}).stderr
        expected = {(int(Path("sys/devices", name, "type").read_text()),
                     *encode(formats[name], parse_terms(terms)))
                    for group in groups for pmu, terms in group if "=" in terms
                    for name in fake_perf.instances(formats, pmu)}
        assert expected and not expected - set(perf_attributes(said)), (words, said[-1500:])
        same(set(re.findall(r"^\d[^;]*;;(?:\w+/)?(e\d+)", said, re.M)),
             set(re.findall(r"name=(e\d+)", " ".join(words))))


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
        for group in planned("--model", model, "-M", ",".join(draw.sample(names, draw.randint(3, 30))))[1]:
            if len(group) < 2 or group[0][0] not in every and re.sub(r"_\d+$", "", group[0][0]) not in every:
                continue
            pmu = group[0][0] if group[0][0] in every else re.sub(r"_\d+$", "", group[0][0])
            # The kernel reads these from a register beside slots, which must lead them.
            counted = [terms for _, terms in group if not re.fullmatch(r"event=0x0,umask=0x8.", terms)]
            assert len(counted) == len(group) or group[0][1] == "event=0x0,umask=0x4", group
            choices = [allowed.get((pmu, terms), every[pmu]) for terms in counted]
            assert can_be_seated(sorted(choices, key=len)), group
            checked += 1
    assert checked > 25


main()
