#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""IMC catalogs give what a booted kernel gave, and overlays that apply."""

import platform
import re

from oracles import device_tree, subtree
from testlib import LISTS, SHARE, data, each, generate, has, main, pmutree, run, same, write

DD1, DD2 = "81E00612.4E0100", "81E00612.4E0200"

BASE = """/dts-v1/;
/ {
    #address-cells = <2>;
    #size-cells = <2>;
    one: one { peer = <&two>; };
    two: two { peer = <&one>; };
    three { phandle = <0x40>; };
};
"""


def sysfs_lines(events):
    return sorted(f"{pmu}/events/{name}:{text}" for pmu, files in events.items()
                  for name, text in files.items())


@each({"before": "before", "after": "after"}, full=True)
def catalog_equals_the_booted_kernel(when):
    events, _ = generate("--strict", "-s", data(f"first-inputs/imc/{when}/{DD2}.dts"))
    same(sysfs_lines(events), data(f"imc-sysfs/{when}-{DD2}.txt").read_text().splitlines())


@each({
    "as a file": ["-s", SHARE / "fdt/power9-dd2.json"],
    "by PVR": ["-s", SHARE / "fdt", "--cpuid", "0x004e1202"],
    "by name": ["-s", SHARE / "fdt", "--model", "POWER9-DD2"],
    "as its overlay": ["-s", "imc.dtbo"],
}, full=True)
def bundled_catalog_equals_the_booted_kernel(select):
    pmutree("overlay", "--model", "power9", "-o", "imc.dtbo")
    events, _ = generate("--strict", *select)
    same(sysfs_lines(events), data(f"imc-sysfs/after-{DD2}.txt").read_text().splitlines())


def applied(*select):
    pmutree("overlay", *select, "-o", "imc.dtbo")
    run("dtc", "-o", "base.dtb", write("base.dts", BASE))
    run("fdtoverlay", "-i", "base.dtb", "-o", "merged.dtb", "imc.dtbo")
    merged = device_tree("merged.dtb")
    same({path: node for path, node in merged.items() if not path.startswith("/imc-counters")},
         device_tree("base.dtb"))
    return subtree(merged, "/imc-counters")


@each([f"{when}/{name}" for when in ("before", "after") for name in (DD1, DD2)], full=True)
def overlay_adds_the_whole_catalog(name):
    path = data(f"first-inputs/imc/{name}.dts")
    same(applied("-s", path), device_tree(path, "dts"))


@each({"DD1": ("0x004e0100", DD1), "DD2": ("0x004e1202", DD2)}, full=True)
def bundled_overlay_is_the_catalog_less_its_prose(pvr, name):
    expected = device_tree(data(f"first-inputs/imc/after/{name}.dts"), "dts")
    for node in expected.values():
        node.pop("desc", None)
    same(applied("--cpuid", pvr), expected)


@each(["power9-dd1", "power9-dd2"])
def dtc_warns_only_of_shared_addresses(model):
    """The binding makes reg a base for events, so units that have one base have one address."""
    nodes = applied("--model", model)
    assert all(node["events"].endswith("-events") for node in nodes.values() if "type" in node)
    for blob in ("imc.dtbo", "merged.dtb"):
        warnings = run("dtc", "-I", "dtb", "-O", "dts", "-o", "out.dts", blob).stderr.splitlines()
        for warning in warnings:
            # The overlay format repeats each unit's name there, with no reg.
            if ": /__local_fixups__/" in warning:
                continue
            units = re.findall(r"/imc-counters(/[\w@]+)", warning)
            assert "(unique_unit_address)" in warning and len(units) == 2, warning
            same(nodes[units[0]]["reg"], nodes[units[1]]["reg"])


@each({" ".join(words): (words,) for words in (
    ["overlay", "-o", "out"], ["convert", "--to", "dts", "-o", "out"], ["generate", "-o", "out"], ["list"])})
def a_folder_of_catalogs_asks_which_one(words):
    """Linux's lists of another architecture than this machine's are no different."""
    other = "arm64" if platform.machine() != "aarch64" else "x86"
    sources = {LISTS / other: "cortex-a53" if other == "arm64" else "skylake"}
    if not platform.machine().startswith("ppc"):
        for name in (DD1, DD2):
            write(f"two/{name}.json", (SHARE / "fdt/power9-dd2.json").read_text())
        sources["two"] = f"--model: {DD1}, {DD2}\n"
        pmutree(*words, "-s", "two", "--model", DD2)
    for source, named in sources.items():
        has(pmutree(*words, "-s", source, status=2).stderr, "error: choose one of the sources' models", named)


main()
