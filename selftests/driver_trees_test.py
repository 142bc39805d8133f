#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The commands on sysfs trees that Linux's own drivers made in the lab."""

from lab.trees import TREES, machine
from oracles import parse_terms, perf_resolves
from testlib import aliases, each, files_of, generate, has, main, pmutree, pmutree_json, same, test


@each(list(TREES))
def a_description_gives_the_encodings_that_the_driver_does(name):
    def words(*select):
        return {f"{pmu}/{event['name']}": [event.get(word) for word in ("config", "config1", "config2")]
                for event in pmutree_json("list", "-q", *select) for pmu in event["instances"]
                if event["name"] != "topdown.slots"}

    select = machine(name)
    real, described = words(*select), words(*select[2:])
    both = real.keys() & described.keys()
    assert len(both) > 200
    same({key: described[key] for key in both}, {key: real[key] for key in both})


@each(list(TREES))
def the_drivers_aliases_are_read_as_they_are(name):
    select = machine(name)
    wanted = {(pmu, alias): parse_terms(text.strip("\0\n")) for pmu, files in files_of("sys").items()
              for alias, text in aliases(files).items() if pmu.startswith("cpu") and text.strip("\0\n")}
    same({(event["pmu"], event["name"]): parse_terms(event["terms"])
          for event in pmutree_json("list", "-q", "-s", "sys") if event["pmu"].startswith("cpu")}, wanted)
    pmutree("check", "sys")
    same(pmutree_json("status", *select)["cpuid"], select[-1])


def top_down_command(select):
    return pmutree("stat", *select, "--dry-run", "-M", "TopdownL1", "--", "true").stdout


@test
def a_hybrid_cpu_pads_its_aliases():
    assert any("\0" in text for text in TREES["alderlake"]["cpu_atom"].values())
    select = machine("alderlake")
    has(top_down_command(select), "cpu_core/", "cpu_atom/")
    events = generate(*select, "--only", "inst_retired.any_p")[0]
    assert not any("\0" in text for files in events.values() for text in files.values())


@test
def a_kind_of_core_that_is_off_gets_no_events():
    select = machine("alderlake,no-small-cores")
    command = top_down_command(select)
    assert "cpu_core/" in command and "cpu_atom" not in command, command
    same({event["pmu"] for event in pmutree_json("list", "-q", *select, "inst_retired.any_p")}, {"cpu_core"})


# Intel's TOPDOWN.SLOTS_P is event 0xa4 with umask 1. 0x400 names fixed counter 3.
@each({"alderlake": ("alderlake", "cpu_core", 0x400), "a guest": ("sapphirerapids,guest", "cpu", 0x1a4)})
def slots_use_a_general_counter_where_there_is_no_fixed_one(name, pmu, config):
    generate(*machine(name), "--only", "topdown.slots", "--plain-names")
    same([row[1] for row in perf_resolves("tree", [f"{pmu}/topdown_slots/"])], [config])


main()
