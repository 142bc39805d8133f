#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Which CPUs each counter sees, and so which results it can give.

The machines are made up, and a software clock stands in for each of their counters. Only CPUs 0 and 1
have counters, since those are opened on this machine.
"""

import os
import re

from live import needs_root, stat
from testlib import Skip, each, fake_pmu, has, main, pmutree, same, test, write

SOFTWARE = 1
CPUS = "sys/devices/system/cpu"


def machine(masks, count=4, nodes=(), **files):
    """Each of `files` has a text for each CPU."""
    needs_root()
    if not {0, 1} <= os.sched_getaffinity(0):
        raise Skip("this process may not use CPUs 0 and 1")
    for name, mask in masks.items():
        fake_pmu("sys", name, {"event": "config:0-7"}, number=SOFTWARE, cpumask=mask)
    write(f"{CPUS}/online", f"0-{count - 1}\n")
    for name, texts in files.items():
        for cpu, text in enumerate(texts):
            write(f"{CPUS}/cpu{cpu}/{'cache/index3' if 'shared' in name else 'topology'}/{name}", f"{text}\n")
    for number, cpus in enumerate(nodes):
        write(f"sys/devices/system/node/node{number}/cpulist", f"{cpus}\n")


def clocks(*words):
    """For each part, how many counters were added up, or why there is no value."""
    rows = stat("-q", "--sysfs", "sys", "-e", "unit/event=0/,duration_time", *words, "--", "sleep", ".2")
    return [row.get("cause") or round(row["value"] / time["value"])
            for row, time in zip(rows[::2], rows[1::2])]


HALVES = ["0,2", "1,3"] * 2


@each({"cache": {"shared_cpu_list": HALVES}, "cluster": {"cluster_cpus_list": HALVES},
       "core": {"thread_siblings_list": HALVES}, "die": {"die_id": [0, 1] * 2},
       "package": {"physical_package_id": [0, 1] * 2}, "node": {"nodes": HALVES[:2]}})
def chosen_cpus_get_only_their_own_counter(shape):
    machine({"unit": "0,1"}, **shape)
    same((clocks("-a"), clocks("-C", "0,2"), clocks("-C", "1,3")), ([2], [1], [1]))
    has(clocks("-C", "0,1")[0], "-C has only a part of one")


@each({"-a": ["-a"], "-C": ["-C", "0,2"]})
def a_node_does_not_get_its_sockets_count(scope):
    machine({"unit": "0"}, nodes=HALVES[:2])
    for cause in clocks("--per-node", *scope):
        has(cause, "no counter for each node")


@test
def instances_serve_the_nodes_of_their_cpus():
    machine({"unit_0": "0", "unit_1": "1", "unit_2": "1"}, nodes=HALVES[:2])
    same(clocks("--per-node"), [1, 2])


@test
def one_counter_for_two_sockets_is_neithers():
    machine({"unit": "0"}, physical_package_id=[0, 1] * 2)
    has(clocks("--per-socket")[0], "no counter for each socket")
    has(clocks("-C", "0,2")[0], "a whole machine")


@test
def cores_of_different_clusters_stay_apart():
    machine({"unit": "0"}, count=2, core_id=[0, 0], cluster_id=[0, 1])
    rows = stat("-q", "--sysfs", "sys", "--per-core", "-e", "cs", "--", "true")
    same([row["core"] for row in rows], [0, 1])


@test
def a_run_has_no_value_once_its_cpus_are_all_offline():
    machine({"unit": "0"}, count=2)
    row, = stat("-q", "--sysfs", "sys", "-C", "1", "-e", "cpu-clock", "-r", "2", "--", "sh", "-c",
                f"sleep .1; echo 0 >new; mv new {CPUS}/online")
    assert row["runs"] == 1 and row["value"] > 0, row


@test
def a_counter_has_no_value_once_it_sees_a_cpu_that_was_not_chosen():
    machine({"unit": "0"}, count=1)
    row, = stat("-q", "--sysfs", "sys", "-C", "0", "-e", "unit/event=0/", "--", "sh", "-c",
                f"echo 0-1 >new; mv new {CPUS}/online")
    has(row["cause"], "CPUs have come online")


MIXED = ["-q", "--sysfs", "sys", "-s", "m.json", "-e", r"cpu-clock,unit/event=0/", "-M", "own,shared,scope"]


def mixed_machine():
    machine({"unit": "0"}, count=2)
    write("m.json", [{"MetricName": name, "MetricExpr": formula} for name, formula in {
        "own": r"cpu\-clock / duration_time / 1e9", "shared": r"cpu\-clock / unit@event\=0@",
        "scope": r"#target_cpu + 0 * unit@event\=0@", "later": r"2 * cpu\-clock / unit@event\=0@"}.items()])


@test
def only_what_needs_the_machine_is_the_machines():
    """A command that sleeps uses next to no time, while the clocks of two CPUs run on."""
    mixed_machine()
    live = stat(*MIXED, "--save", "saved", "--", "sleep", ".5")
    rows = {row["name"]: row for row in live}
    same({name for name, row in rows.items() if row.get("whole_machine")},
         {"unit/event=0/", "shared", "scope"})
    same([round(rows[name]["value"]) for name in ("own", "shared", "scope")], [0, 2, 1])
    assert rows["cpu-clock"]["value"] < 100, rows
    same(stat("--input", "saved"), live)
    later, = stat(*MIXED[:5], "--input", "saved", "-M", "later")
    same((round(later["value"]), later["whole_machine"]), (4, True))
    same(pmutree("diff", "saved", "saved").stdout.count("(whole machine)"), 3)


@each({"text": ("text", r"\(whole machine\)"), "csv": ("csv", ",1\n"),
       "prometheus": ("prometheus", 'pmutree_(?:metric|event).*whole_machine="true"')})
def each_format_says_which_rows_are_the_machines(form, mark):
    mixed_machine()
    same(len(re.findall(mark, pmutree("stat", *MIXED, "--format", form, "--", "true").stdout)), 3)


@test
def a_power_host_has_a_row_for_each_chip_and_core():
    fields = {"domain": "config:0-3", "chip": "config:16-31", "core": "config:16-31"}
    fake_pmu("sys", "hv_24x7", fields, cpumask="0",
             **{"interface/sockets": "2", "interface/chipspersocket": "2", "interface/coresperchip": "3"})
    write("m.json", [{"MetricName": term, "MetricExpr": rf"hv_24x7@domain\=1\,{term}\=?@",
                      "AggregationMode": f"Per{term.title()}"} for term in ("chip", "core")])
    for term, count in (("chip", 4), ("core", 12)):
        said = pmutree("stat", "--sysfs", "sys", "-s", "m.json", "--dry-run", "-a", "-M", term).stdout
        same(len(re.findall("hv_24x7/", said)), count)


main()
