#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""IMC catalogs in every format, events that join them, bases, and the faults that are reported."""

import json
import struct
import subprocess
from pathlib import Path

from oracles import device_tree, subtree
from testlib import SHARE, data, each, full_test, generate, has, main, pmutree, run, same, test, write

CATALOGS = ["81E00610.4D0100", "81E00610.4D0200", "81E00612.4E0100", "81E00612.4E0200",
            "81E00612.800100", "81E00612.800200", "81E00612.820200"]
BUNDLED = ["-s", SHARE / "fdt", "--model", "power9"]

ODD = r"""/dts-v1/;
/ {
    compatible = "ibm,opal-in-memory-counters", "other";
    #address-cells = <1>;
    version-id = <1 2>;
    empty;
    bytes = [01 02 03];
    l: a.list {
        #address-cells = <2>;
        note = "caf\xc3\xa9 \"quoted\" \\ \t/* }; */ \x1b[0m";
        first { event-name = "A"; reg = <8 16>; desc = "  spaces\n"; latin = "\xe9"; };
        event@10 { event-name = "B"; reg = <0x10 8>; scale = "2"; unit = "x"; in { x = <1>; }; };
    };
    unused { e@0 { event-name = "C"; reg = <0 8>; }; };
    core { compatible = "ibm,imc-counters"; type = <4>; size = <64>; reg = <0 8>;
           events-prefix = ""; events = <&l>; };
    other { child { value = <0>; }; };
};
"""


@each(CATALOGS, full=True)
def catalog_equals_the_booted_kernel(name):
    events, said = generate("-s", data(f"ima-catalog/{name}.dts"))
    same(sorted(f"{pmu}/events/{file}:{text}" for pmu, files in events.items()
                for file, text in files.items()),
         data(f"imc-sysfs/{name}.txt").read_text().splitlines())
    same([line.split("would lose unit ")[1].split("@")[0]
          for line in said.splitlines() if "warning" in line],
         ["pb", "mcs"] if name.endswith("800100") else [])


def unpack(image):
    """{PVR: blob}, by the documented layout and xz alone."""
    same(image[:8], b"IMCC\0\0\0\1")
    blobs, end = {}, 4096
    for pvr, offset, size in struct.iter_unpack(">III", image[8:4088]):
        if not size:
            continue
        assert offset % 4096 == 0 and offset >= end and pvr & 0xf0ff == 0
        end = offset + size
        has(run("xz", "--robot", "--list", write("part.xz", image[offset:end])).stdout, "\tCRC32\t")
        blobs[pvr] = subprocess.run(["xz", "-dc", "part.xz"], capture_output=True, check=True).stdout
        assert len(blobs[pvr]) <= 256 << 10
    return blobs


def read_by_dtc(path, kind):
    if kind == "imc-partition":
        blob, = unpack(Path(path).read_bytes()).values()
        return device_tree(write("unpacked.dtb", blob))
    nodes = device_tree(path, "dts" if kind.startswith("dts") else "dtb")
    return subtree(nodes, "/fragment@0/__overlay__/imc-counters") if kind.endswith("o") else nodes


def round_trip(path):
    expected = device_tree(path, "dts")
    pmutree("convert", "-s", path, "--to", "json", "-o", "first.json")
    for kind in ("dts", "dtb", "dtso", "dtbo", "imc-partition"):
        pmutree("convert", "-s", "first.json", "--cpuid", "0x004e1202", "--to", kind,
                "-o", f"out.{kind}")
        same(read_by_dtc(f"out.{kind}", kind), expected)
        pmutree("convert", "-s", f"out.{kind}", "--to", "json", "-o", "second.json")
        same(Path("second.json").read_text(), Path("first.json").read_text())
    return json.loads(Path("first.json").read_text())


@each(CATALOGS, full=True)
def no_format_loses_anything(name):
    catalog = round_trip(data(f"ima-catalog/{name}.dts"))
    assert any("desc" in event for events in catalog["lists"].values() for event in events)


@test
def nor_of_what_the_binding_does_not_foresee():
    round_trip(write("odd.dts", ODD))


@full_test
def a_partition_of_several_pvrs():
    pmutree("convert", "-s", data("ima-catalog"), "--to", "imc-partition", "-o", "image")
    blobs = unpack(Path("image").read_bytes())
    same(sorted(blobs), [int(name[-6:], 16) for name in CATALOGS])
    for name in CATALOGS:
        same(device_tree(write("one.dtb", blobs[int(name[-6:], 16)])),
             device_tree(data(f"ima-catalog/{name}.dts"), "dts"))
    same(generate("-s", "image", "--cpuid", "0x004e1203")[0],
         generate("-s", data("ima-catalog/81E00612.4E0200.dts"))[0])


@test
def a_partition_from_a_mapfile():
    pmutree("convert", "--to", "imc-partition", "-o", "image")
    same(sorted(unpack(Path("image").read_bytes())), [0x4e0100, 0x4e0200])


@test
def a_partition_needs_each_pvr_once():
    has(pmutree("convert", "-s", write("odd.dts", ODD), "--model", "power9", "--to", "imc-partition",
                "-o", "image", status=2).stderr, "needs this catalog's PVR")
    has(pmutree("convert", "-s", write("a.4E0200.dts", ODD), "-s", write("b.4E1200.dts", ODD),
                "--to", "imc-partition", "-o", "image", status=2).stderr, "both for PVR 0x004e0200")


@each({"a later version": (7, b"\2", "version 2"), "an offset past the end": (12, b"\1", "outside"),
       "damaged xz": (4200, b"\0\0\0\0", "damaged")})
def a_bad_partition(offset, patch, cause):
    pmutree("convert", *BUNDLED, "--to", "imc-partition", "-o", "image")
    image = bytearray(Path("image").read_bytes())
    image[offset:offset + len(patch)] = patch
    has(pmutree("list", "-s", write("image", bytes(image)), status=2).stderr, "image: error: ", cause)


@test
def joining_one_unit_leaves_the_others():
    before, _ = generate(*BUNDLED)
    write("more/a.json", [{"EventName": "PM_MCS01_NEW", "EventCode": "0x3000",
                           "Unit": "nest_mcs01_imc", "BriefDescription": "Ours"},
                          {"EventName": "cpm_0thrd_non_idle_pcyc", "EventCode": "0x1ff8",
                           "Unit": "core_imc", "ScaleUnit": "2ticks"}])
    write("more/nest_phb1_imc/OTHER", "event=0x8")
    expected = {pmu: dict(files) for pmu, files in before.items()}
    expected["nest_mcs01_imc"].update({"PM_MCS01_NEW": "event=0x3000", "PM_MCS01_NEW.scale": "256"})
    expected["nest_phb1_imc"].update({"OTHER": "event=0x8", "OTHER.scale": "1"})
    name = "CPM_0THRD_NON_IDLE_PCYC"
    expected["core_imc"].update({name: "event=0x1ff8", name + ".scale": "2", name + ".unit": "ticks"})
    same(generate(*BUNDLED, "-s", "more")[0], expected)
    pmutree("overlay", "-s", "more", "--model", "power9", "-o", "imc.dtbo")
    same(generate("-s", "imc.dtbo")[0], expected)
    nodes = read_by_dtc("imc.dtbo", "dtbo")
    same(nodes["/mcs23@48"]["events"], "nest-mcs-events")
    same(nodes[f"/{nodes['/mcs01@c8']['events']}/event@2f38"]["desc"], '"Ours"')


@test
def a_later_catalog_overrides_earlier_events():
    write("more/core_imc/CPM_0THRD_NON_IDLE_PCYC", "event=0x1ff8")
    same(generate("-s", "more", *BUNDLED)[0], generate(*BUNDLED)[0])


@test
def two_catalogs_are_layered():
    first, _ = generate(*BUNDLED)
    second, _ = generate("-s", write("odd.dts", ODD))
    same(generate(*BUNDLED, "-s", "odd.dts")[0],
         {**first, "core_imc": {**first["core_imc"], **second["core_imc"]}})


@each({"a term": ("core_imc", "event=8,umask=1", "cannot hold its term umask"),
       "33 bits": ("core_imc", "event=8,rvalue=1", "too wide for a catalog's 32 bits"),
       "no such unit": ("trace_imc", "event=8", "has a unit for trace_imc")})
def what_cannot_join_is_left_out(pmu, terms, cause):
    write(f"more/{pmu}/X", terms)
    has(pmutree("overlay", "-s", "more", "--model", "power9-dd1", "-o", "imc.dtbo").stderr,
        f"more/{pmu}/X:1: warning: X left out: ", cause)
    same(generate("-s", "imc.dtbo")[0], generate("-s", SHARE / "fdt/power9-dd1.json")[0])


@each({"only": ["--only", "thread_imc/*PCYC", "--only", "PM_MCS23_*"], "plain": ["--plain-names"]})
def the_overlay_follows_the_options(options):
    pmutree("overlay", *BUNDLED, *options, "-o", "imc.dtbo")
    same(generate("-s", "imc.dtbo")[0], generate(*BUNDLED, *options)[0])


MACHINE = """/dts-v1/;
/memreserve/ 0x30000000 0x1000;
/ {
    #address-cells = <2>;
    cpu: cpus { peer = <&last>; };
    imc-counters {
        compatible = "ibm,opal-in-memory-counters";
        old: old-events { e { event-name = "OLD"; reg = <0 8>; }; };
        old { compatible = "ibm,imc-counters"; type = <0x10>; events = <&old>; chip-id = <0 8>;
              base-addr = /bits/ 64 <0x201ffd800000 0x3ffd800000>; };
    };
    last: last { peer = <&cpu>; phandle = <0x77>; };
};
"""


def chips(nodes):
    return {(node.get("chip-id"), node.get("base-addr")) for node in nodes.values()
            if node.get("type") == "<0x10>"}


@test
def base_keeps_all_but_its_catalog():
    run("dtc", "-q", "-b", "5", "-o", "base.dtb", write("base.dts", MACHINE))
    pmutree("overlay", "--strict", *BUNDLED, "--base", "base.dtb", "-o", "merged.dtb")
    base, merged = device_tree("base.dtb"), device_tree("merged.dtb")
    for nodes in (base, merged):
        for path in subtree(dict(nodes), "/imc-counters"):
            del nodes["/imc-counters" + path]
    same(merged, base)
    has(run("fdtdump", "merged.dtb").stdout, "/memreserve/ 0x30000000 0x1000;", "cpuid_phys:\t0x5")
    same(run("fdtget", "merged.dtb", "/last", "phandle").stdout, "119\n")
    same(chips(device_tree("merged.dtb")), {("<0x00 0x08>", "<0x201f 0xfd800000 0x3f 0xfd800000>")})
    same(generate("-s", "merged.dtb")[0], generate(*BUNDLED)[0])
    pmutree("overlay", *BUNDLED, "--base", "merged.dtb", "-o", "again.dtb")
    same(Path("again.dtb").read_bytes(), Path("merged.dtb").read_bytes())


@test
def chips_come_from_the_option_or_are_missed():
    has(pmutree("overlay", *BUNDLED, "-o", "imc.dtbo").stderr, "warning: 41 nest units", "--chip")
    pmutree("overlay", "--strict", *BUNDLED, "--chip", "0:0x1000", "--chip", "8:0x200000000",
            "-o", "imc.dtbo")
    same(chips(device_tree("imc.dtbo")), {("<0x00 0x08>", "<0x00 0x1000 0x02 0x00>")})
    for bad in ("0", "x:1", "0:1g"):
        has(pmutree("overlay", *BUNDLED, "--chip", bad, "-o", "x", status=2).stderr, "ID:ADDRESS")


UNIT = {"name": "a", "type": "nest", "events": "l", "events-prefix": "P_", "reg": 8, "size": 64,
        "offset": 0}
EVENTS = [{"name": "A", "reg": 0}, {"name": "B", "reg": 8}]


@each({
    "one PMU name twice": ([UNIT, {**UNIT, "reg": 32}], EVENTS, "imc-duplicate-pmu"),
    "one alias twice": ([UNIT], EVENTS + [{"name": "A", "reg": 16}], "imc-duplicate-alias"),
    "a phandle to nowhere": ([{**UNIT, "events": None, "properties": {"events": [9]}}], EVENTS,
                             "imc-dangling-events"),
    "an empty list": ([UNIT], [], "imc-empty-list"),
    **{f"no {key}": ([{**UNIT, key: None}], EVENTS, "imc-missing-property")
       for key in ("reg", "size", "events-prefix", "type", "offset", "events")},
    "an event with no reg": ([UNIT], EVENTS + [{"name": "C"}], "imc-missing-property"),
    "past the memory": ([UNIT], EVENTS + [{"name": "C", "reg": 56}], "imc-outside-memory"),
    "one offset twice": ([UNIT], EVENTS + [{"name": "C", "reg": 8, "node": "c"}],
                         "imc-shared-offset"),
    "units that overlap": ([UNIT, {**UNIT, "name": "b", "reg": 16}], EVENTS, "imc-overlap"),
    "too large": ([UNIT], [{**EVENTS[0], "desc": "x" * (256 << 10)}], "imc-too-large"),
    "the last offset": ([UNIT], EVENTS + [{"name": "C", "reg": 48}], None),
})
def fault(units, events, check):
    write("a.json", {"pmutree-imc": 1, "units": units, "lists": {"l": events}})
    pmutree("convert", "-s", "a.json", "--to", "dts", "-o", "a.dts")
    for source in ("a.json", "a.dts"):
        *findings, _ = pmutree("convert", "-s", source, "--to", "dtb", "-o", "a.dtb").stderr.splitlines()
        if check == "imc-overlap":
            same(findings, [])
            *findings, _ = pmutree("check", source).stderr.splitlines()
        same([line.split()[-1] for line in findings], [f"[{check}]"] if check else [])
        assert all(line.split(":")[0] == source and line.split(":")[1].isdigit() for line in findings)


@test
def too_large_for_a_partition():
    write("a.json", {"pmutree-imc": 1, "units": [UNIT],
                     "lists": {"l": [{**EVENTS[0], "desc": "x" * (256 << 10)}]}})
    has(pmutree("convert", "-s", "a.json", "--cpuid", "0x004e1202", "--to", "imc-partition",
                "-o", "image", status=2).stderr, "error: the catalog takes")


NEST = {"name": "n", "type": "nest", "events": "l", "events-prefix": "", "reg": 0, "size": 64, "offset": 0}


def to_partition(unit, **options):
    write("a.json", {"pmutree-imc": 1, "units": [unit], "lists": {"l": [{"name": "A", "reg": 0}]}})
    return pmutree("convert", "-s", "a.json", "--cpuid", "0x004e1202", "--to", "imc-partition", "-o", "image",
                   **options).stderr


@test
def a_partition_has_no_chips():
    has(to_partition({**NEST, "properties": {"chip-id": [0], "base-addr": [1, 0]}}), "firmware adds them")
    unit = read_by_dtc("image", "imc-partition")["/n@0"]
    same(({"chip-id", "base-addr"} & set(unit), unit["size"]), (set(), "<0x40>"))


@each({"no offset": ({"offset": None}, "no offset"), "no size": ({"size": None}, "no size"),
       "a wide size": ({"size": [0, 64]}, "size of unit n@0 is not one cell"),
       "a wide offset": ({"offset": [0, 0]}, "offset of unit n@0 is not one cell"),
       "a wide type": ({"properties": {"type": [4, 0]}}, "type of unit n@0 is not one cell")})
def what_skiboot_aborts_on_is_refused(change, cause):
    has(to_partition({**NEST, **change}, status=2), cause, "skiboot would abort")
    assert not Path("image").exists()


main()
