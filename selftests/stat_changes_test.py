#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""stat in the lab, while CPUs go and come, a cgroup is made again, and threads start and end.

Every counter has a steady rate, so a result must be that rate times the time for which its CPUs were
online, or for which its worker ran. LAB_SEEDS gives other seeds.
"""

import bisect
import collections
import json
import os
from pathlib import Path

from lab.workload import on_machine
from testlib import HELPERS, HERE, each, has, main, same, test, write

# stat may have missed 5% of a result's time. The rest is for the emulator's CPUs, which take turns.
ERROR, SLACK = .07, .03
RATE = 10 ** 9
SEEDS = os.environ.get("LAB_SEEDS", "1").split()
CORE, SOCKET = "cstate_core/c6-residency/", "uncore_imc_0/event=0x4,umask=0x3/"
METRICS = {"of_a_cpu": "instructions / #num_cpus_online / duration_time",
           "of_a_core": r"cstate_core@c6\-residency@ / aggr_nr(cstate_core@c6\-residency@) / duration_time"}
# Together they need no more counters than a core has.
WATCHERS = {"all": f"-a -I 1000 -e instructions,{CORE},{SOCKET} --add m.json -M of_a_cpu,of_a_core",
            "cpus": "-A -I 1000 -e instructions", "sockets": f"--per-socket -I 1000 -e {SOCKET}",
            "chosen": "-C 0,1 -I 1000 -e instructions", "cgroup": "-G service -I 1000 -e instructions",
            "process": "-p PID -I 1000 -e instructions",
            "all-once": f"-a -e instructions,{SOCKET}", "cpus-once": "-A -e instructions",
            "cgroup-once": "-G service -e instructions", "process-once": "-p PID -e instructions"}


def is_there(changes, thing, at, surely):
    """While a change is under way, a thing may be there and may not."""
    states = [comes for name, comes, began, ended in changes
              if name == thing and at >= (ended if comes == surely else began)]
    return states[-1] if states else False


def time_there(log, things, start, end):
    """The least and the most time for which any of the things was there, and had work to count."""
    def busy(at):
        after = min(max(bisect.bisect(log["work"], [at]), 1), len(log["work"]) - 1)
        (then, used_then), (now, used_now) = log["work"][after - 1:after + 1]
        return (used_now - used_then) / (now - then) if isinstance(things[0], str) else 1

    step = (end - start) / 1000
    moments = [start + step * (number + .5) for number in range(1000)]
    return [step * sum(busy(at) for at in moments
                       if any(is_there(log["changes"], thing, at, surely) for thing in things))
            for surely in (True, False)]


def counters_of(watcher, row):
    """For each counter in the row's sum, the things of which it needs one."""
    if watcher.startswith(("cgroup", "process")):
        return [[watcher.split("-")[0]]]
    cpus = [cpu for cpu in range(2 if watcher == "chosen" else 4)
            if row.get("cpu", cpu) == cpu and row.get("socket", cpu // 2) == cpu // 2]
    if row["name"] == SOCKET:
        return [[2 * socket, 2 * socket + 1] for socket in {cpu // 2 for cpu in cpus}]
    return [[cpu] for cpu in cpus]


def bounds(log, watcher, row, start, end):
    if row["name"] in METRICS:
        return 1 - ERROR, 1 + ERROR
    times = [time_there(log, things, start, end) for things in counters_of(watcher, row)]
    return (sum(least * (1 - ERROR) - SLACK for least, _ in times),
            sum(most * (1 + ERROR) + SLACK for _, most in times))


@each({f"{version}, seed {seed}": (shape, seed) for seed in SEEDS
       for version, shape in (("cgroup v1", ",cgroup-v1"), ("cgroup v2", ""))})
def each_result_is_near_the_modelled_rate_or_has_no_value(shape, seed):
    write("m.json", [{"MetricName": name, "MetricExpr": formula} for name, formula in METRICS.items()])
    write("watchers", WATCHERS)
    on_machine(f"icelakex,two-sockets,own-clock{shape}", f"""set -e
        printf '%s 0 {RATE}\\n' 'cpu 0xc0' 'msr 0x3fd' 'uncore_imc 0x304' >/proc/softpmu/rates
        python3 -B {HERE}/lab/changes.py {seed} {HELPERS}/changing_threads""")
    log = json.loads(Path("log").read_text())
    wrong, lacking, values = [], [], collections.Counter()
    for watcher in WATCHERS:
        rows = [json.loads(line) for line in Path(watcher).read_text().splitlines()]
        ends = sorted({row.get("time", 0) for row in rows})
        lengths = {row.get("time"): row["value"] / 1e9 for row in rows if row["name"] == "duration_time"}
        rows = [row for row in rows if row["name"] != "duration_time"]
        for row in rows:
            length = lengths[row.get("time")]
            # stat's last reading lies somewhere between the signal and its exit.
            end, latest = (stop - (ends[-1] - row.get("time", 0)) for stop in log["ends"][watcher])
            lows, highs = zip(*(bounds(log, watcher, row, at - length, at) for at in (end, latest)))
            least, most = min(lows), max(highs)
            values[watcher] += row["value"] is not None
            if row["value"] is not None and not least <= row["value"] / RATE <= most and length > .1:
                wrong.append((watcher, row, least, most))
            # Once the machine is at rest, with all its CPUs and the cgroup, every row has a value.
            if row["value"] is None and end - length > log["changes"][-1][3] + .2:
                lacking.append((watcher, row))
        print(f"# {watcher}: {values[watcher]} of {len(rows)} rows have values")
    same((wrong, lacking), ([], []))
    assert all(values[watcher] for watcher in WATCHERS if watcher != "cgroup-once"), values


def rows_of(name):
    return {row["name"]: row for row in json.loads(Path(name).read_text())}


@test
def a_cgroup_that_is_running_is_not_scaled_by_a_leap_of_its_clock():
    """An exclusive event has the counters when stat starts, and then takes turns with it."""
    on_machine("skylakex,own-clock", f"""set -e
        echo 'cpu 0xc0 0 {RATE}' >/proc/softpmu/rates
        echo 0 >/proc/sys/kernel/nmi_watchdog
        echo 200 >/sys/bus/event_source/devices/cpu/perf_event_mux_interval_ms
        mkdir /sys/fs/cgroup/service
        taskset -c 1 {HELPERS}/changing_threads {10 ** 15} &
        echo $! >/sys/fs/cgroup/service/cgroup.procs
        taskset -pc 0 $$
        pmutree stat -C 1 -e cycles:e -o /dev/null -- \\
            pmutree stat -G service -C 1 --json -o values -e instructions,duration_time -- sleep 2""")
    count, length = rows_of("values").values()
    assert count["counted"] < .9 and abs(count["value"] / length["value"] - 1) < ERROR, (count, length)


@test
def a_formula_for_smt_has_no_value_once_smt_is_switched():
    write("m.json", [{"MetricName": "m", "MetricExpr": "instructions / 2 if #smt_on else instructions"}])
    on_machine("skylakex,smt", """
        pmutree stat --add m.json -M m -e instructions --json -o values --save saved -- \\
            sh -c 'echo off >/sys/devices/system/cpu/smt/control'
        pmutree stat --input saved --json -o again""")
    rows = rows_of("values")
    has(rows["m"]["cause"], "#smt_on", "did not stay the same")
    assert rows["instructions"]["value"] and rows == rows_of("again")


@test
def a_kind_of_core_that_comes_online_is_not_left_out_in_silence():
    on_machine("alderlake", """
        online=/sys/devices/system/cpu/cpu1/online
        for scope in "" -a; do
            echo 0 >$online
            pmutree stat $scope -e cycles,faults --json -o values$scope -- sh -c "echo 1 >$online"
        done""")
    for name in ("values", "values-a"):
        has(rows_of(name)["cycles"]["cause"], "a kind of core has come online")
    assert rows_of("values")["faults"]["value"]


main()
