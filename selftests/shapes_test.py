#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The shape of a machine distorts no metric of any model.

Every counter advances at a seeded rate. With twice the sockets, cores or threads, a total doubles
and all else stays as it was. With twice the time, only a count doubles.
"""

import collections
import math
import re

from counts import Machine, results
from testlib import data, each, main, needs_recent_linux, pmutree_json, same

SHAPES = {"sockets": (2, 2, 2), "cores": (1, 4, 2), "threads": (1, 2, 4)}
# The totals that do not grow with time: so much each second, and so many CPUs or cores.
RATE_UNITS = r"(?i)[kmg]i?b/s|bytes/s|per.sec|cpus|.* per sec|\w+/s$|w$|watts"
RATE_NAMES = r"(?i).*(_bw_use|_bw|gflops|_mips|system_power|cpus_utilized|ldst_total_\w+)(_2t)?$|cpu_cstate_c"
# These have a unit, or a name, that says otherwise.
NO_RATES = r"(?i).*(bottleneck|botlnk|_fetch_bw|_avg_bw)"
# The counts that are of time itself.
TIMES = r"(?i).*system_(time|socket_clks)$"
# Why a metric may have no value here.
CAUSES = ("the machine does not have it|the machine has no core PMU|a retirement latency needs sampling|"
          "calls that a percentage|has no term filter_opc0|^UNC_CLOCK.SOCKET|_ENERGY_STATUS|"
          "(?i:slots_utilization)|every kind of core at once|needs a value for filter_nid|"
          # Each of these has one counter, however large the machine is.
          "^(hv_24x7|imx._ddr|amd_iommu)")


def values(machine, arguments, shape=(1, 2, 2), seconds=2):
    machine.shape(*shape)
    return results(lambda event: machine.rate(*event[:3]) * machine.counters(event.pmu) * seconds,
                   *arguments, seconds=seconds)


def number(row):
    return row.get("computed", row["value"])


def counters(machine, metric):
    pmus = [event["perf"].split("/")[0] for event in metric["events"] if "perf" in event]
    return sum(machine.counters(re.sub(r"^(imx\d_ddr)$", r"\g<1>0", pmu)) for pmu in pmus)


def check(model, *sources):
    machine = Machine(model, *sources)
    select = [*machine.select, *sources, "-q"]
    metrics = {metric["name"]: metric for metric in pmutree_json("show", *select, "--metrics", "*")}
    arguments = [*select, "-a", "-M", ",".join(metrics)]
    base, longer = values(machine, arguments), values(machine, arguments, seconds=4)
    # A standard metric that a CPU lacks is tested elsewhere.
    base = {key: row for key, row in base.items() if number(row) or not key[1].startswith("std.")}
    same([row for row in base.values() if number(row) is None and not re.search(CAUSES, row["cause"])], [])
    base = {key: row for key, row in base.items() if number(row)}
    before = {name: counters(machine, metric) for name, metric in metrics.items()}
    wrong, kinds = {}, collections.Counter()
    for what, shape in SHAPES.items():
        larger = values(machine, arguments, shape)
        for key, row in base.items():
            name, is_count = key[1], math.isclose(number(longer[key]), 2 * number(row))
            is_total = is_count and not re.match(TIMES, name) or not re.match(NO_RATES, name) and \
                bool(re.match(RATE_UNITS, row["unit"]) or re.match(RATE_NAMES, name))
            # A larger socket still has one meter of its energy, and one of some other units.
            grows = is_total and counters(machine, metrics[name]) > before[name]
            found = [number(other[key]) / number(row) for other in (longer, larger)]
            if [round(factor, 6) for factor in found] != [1 + is_count, 1 + grows] or \
                    is_count and re.search("%|percent|Hz|^ns", row["unit"]):
                wrong[name, what] = found, row["unit"]
            kinds["totals" if is_total else "others"] += what == "sockets"
    print(f"# {model}:", dict(kinds))
    same(wrong, {})


MODELS = [model["name"] for model in pmutree_json("list", "--models")]


@each(MODELS, full=[model for model in MODELS if model not in ("amdzen4", "skylakex")])
def linuxs_metrics(model):
    needs_recent_linux()
    check(model)


@each({**{model: ("perfmon", model) for model in "ADL CWF GNR ICX SPR SRF".split()},
       **{model: ("arm-telemetry", model) for model in
          "c1-ultra neoverse-n1 neoverse-n2 neoverse-v2 neoverse-v3".split()}}, full=True)
def vendors_metrics(source, model):
    check(model, "-s", data(source))


main()
