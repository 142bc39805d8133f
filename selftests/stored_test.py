#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""What users stored with an earlier release still opens."""

import os
import shutil

from testlib import (HERE, each, files_of, generate, has, main, pmutree, pmutree_json, same, snapshot, test,
                     write)

STORED = HERE / "release-0.1.0"
EVENTS = {"cpu": {"a": "event=0x1", "a.unit": "J"}, "uncore_x_0": {"b": "event=0x2"},
          "uncore_x_1": {"b": "event=0x2"}}
MINE = ["-s", "new", "-s", STORED / "pmus.json"]


def stored(name):
    write("new/c", "event=3")
    return shutil.copytree(STORED / name, name, symlinks=True)


@each(["tree", "legacy", "described", "all/x86/mine"])
def is_a_source(name):
    same(generate("--strict", "-s", STORED / "pmus.json", "-s", STORED / name)[0], EVENTS)


@test
def a_tree_is_a_machine_and_names_its_cpu():
    write("lists/mapfile.csv", "Acme-1-2,v1,acme,core\n")
    write("lists/acme/c", "event=3")
    events, said = generate("-s", "lists", "--sysfs", STORED / "tree")
    same(events, {**EVENTS, "cpu": {**EVENTS["cpu"], "c": "event=0x3"}})
    has(said, "acme: wrote")


@each({"tree": ("tree", ["generate", *MINE]), "legacy": ("legacy", ["convert", "--to", "legacy", *MINE]),
       "all": ("all", ["generate", *MINE]), "one of all": ("all/x86/mine", ["generate", *MINE])})
def is_not_replaced_until_it_is_removed(name, command):
    before = snapshot(stored(name))
    has(pmutree(*command, "-o", name, status=2).stderr, f"{name}: error: this tree has no record")
    same(snapshot(name), before)
    shutil.rmtree(name)
    pmutree(*command, "-o", name)
    assert snapshot(name) != before


@test
def a_tree_that_install_made_is_replaced_but_for_what_was_added():
    write(f"{stored('described')}/notes.txt", "mine\n")
    for output in ("described", "fresh"):
        pmutree("generate", *MINE, "-o", output)
    same(snapshot("described"), {**snapshot("fresh"), "notes.txt": b"mine\n"})


@test
def an_install_is_replaced_and_removed():
    stored("machine")
    pmutree("install", "--sysfs", "machine", *MINE)
    same(files_of("machine"), {"cpu": {"cycles": "event=0x3c", "c": "event=0x3"}})
    shutil.rmtree("machine")
    pmutree("uninstall", "--sysfs", stored("machine"))
    same(files_of("machine"), {"cpu": {"cycles": "event=0x3c"}})
    pmutree("uninstall", "--sysfs", stored("described"))
    assert not os.path.exists("described")


@test
def a_catalog_opens_whole():
    events, _ = generate("--strict", "-s", STORED / "catalog.json")
    same((events["core_imc"]["CPM_0THRD_NON_IDLE_PCYC"],
          events["nest_mcs01_imc"]["PM_MCS01_128B_RD_DISP_PORT01"]), ("event=0xe0", "event=0xd0"))
    same(pmutree("convert", "-s", STORED / "catalog.json", "--to", "imc-json", "-o", "-").stdout,
         (STORED / "catalog.json").read_text())


@test
def a_saved_run_opens_whole():
    """Its made-up counts are 4,000 faults and 1,000 switches in a second, then 6,000 faults in two."""
    rows = pmutree_json("stat", "--input", HERE / "release-0.4.0/counts")
    same([(row["time"], row["cpu"], row["name"], row["value"], row.get("counted"), row.get("past_threshold"))
          for row in rows],
         [(1, 0, "rate", 4, .5, None), (1, 0, "share", 25, .5, True),
          (3, 0, "rate", 3, 1, None), (3, 0, "share", None, None, None)])


@test
def a_saved_run_keeps_its_scopes_and_levels():
    """Its two shares are 70% and 60%. The third value is 5,000 times #target_cpu."""
    retiring, _, scope = pmutree_json("stat", "--input", HERE / "release-0.6.0/counts")
    has(retiring["cause"], "add up to 130%")
    same((scope["value"], scope["whole_machine"], "whole_machine" in retiring), (5000, True, False))


@test
def a_riscv_core_opens_whole():
    """SBI numbers branches 5, and Linux's list gives INST_BRANCH the code 7."""
    source = pmutree("convert", "--add", HERE / "release-0.5.0/cores.json", "--model", "acme,one", "--to",
                     "dts",
                     "-o", "-").stdout
    has(source, "<0x5 0x0 0x7>", "<0x5 0x5 0x200>", "<0x0 0x7 0xffffffff 0xffffffff 0x200>;")


main()
