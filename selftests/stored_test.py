#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""What users stored with release 0.1.0 still opens, and can still be replaced."""

import os
import shutil
import time

from testlib import HERE, each, files_of, generate, has, main, pmutree, same, snapshot, test, write

STORED = HERE / "release-0.1.0"
EVENTS = {"cpu": {"a": "event=0x1", "a.unit": "J"}, "uncore_x_0": {"b": "event=0x2"},
          "uncore_x_1": {"b": "event=0x2"}}
MINE = ["-s", "new", "-s", STORED / "pmus.json"]


def stored(name):
    write("new/c", "event=3")
    # As a checkout does, this gives the files the time of the copy.
    return shutil.copytree(STORED / name, name, symlinks=True, copy_function=shutil.copy)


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
       "described": ("described", ["generate", *MINE]), "all": ("all", ["generate", *MINE])})
def is_replaced_but_for_what_was_added(name, command):
    stored(name)
    mine = {"notes.txt": b"mine\n", "later": b"event=0x9\n"}
    for file, text in mine.items():
        write(f"{name}/{file}", text)
    os.utime(f"{name}/later", (time.time() + 60,) * 2)
    pmutree(*command, "-o", name)
    pmutree(*command, "-o", "fresh")
    same(snapshot(name), {**snapshot("fresh"), **mine})


@test
def all_models_are_replaced_by_a_new_run():
    write("lists/x86/mapfile.csv", "GenuineIntel-6-2A,v1,other,core\n")
    write("lists/x86/other/c", "event=3")
    for output in (stored("all"), "fresh"):
        pmutree("generate", "--all", "-s", "lists", "-o", output)
    same(snapshot("all"), snapshot("fresh"))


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


main()
