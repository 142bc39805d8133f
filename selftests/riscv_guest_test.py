#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The riscv,pmu node under its schema, and under OpenSBI and Linux in QEMU."""

import functools
import json
import shutil

from guest import boot, console, fetched, initramfs, portable, results
from testlib import (NEWEST, NEWEST_LISTS, SHARE, Skip, has, main, needs_recent_linux, pmutree, run, same,
                     test, write)

U74 = "mvendorid=0x489,marchid=0x8000000000000007,mimpid=0x4210427"
# QEMU counts an event when mhpmevent has SBI's own number for it.
QEMU_EVENTS = {"DTLB_READ_MISS": "0x10019", "DTLB_WRITE_MISS": "0x1001b", "ITLB_MISS": "0x10021"}


@test
def every_core_fits_the_schema():
    needs_recent_linux()
    if not shutil.which("dt-validate"):
        raise Skip("dt-schema is not installed")
    binding = NEWEST / "Documentation/devicetree/bindings/perf/riscv,pmu.yaml"
    # Debian 12's dt-validate fails unless some binding has this pattern, as one of Linux's does.
    write("other.yaml", {
        "$id": "http://devicetree.org/schemas/other.yaml#", "title": "Other",
        "maintainers": ["a@example.org"],
        "$schema": "http://devicetree.org/meta-schemas/base.yaml#", "select": False,
        "additionalProperties": True,
        "patternProperties": {r"^[a-z][a-z0-9\-]*$": {"$ref": "/schemas/types.yaml#/definitions/uint32"}}})
    write("schema.json", run("dt-mk-schema", "-j", binding, "other.yaml").stdout)

    def complaints():
        done = run("dt-validate", "-s", "schema.json", "-l", "riscv,pmu", "pmu.dtb")
        return done.stdout + done.stderr
    for core in json.loads((SHARE / "events/pmus/riscv-cores.json").read_text())["cores"]:
        pmutree("convert", "--model", core["compatible"].split()[0], "--to", "dtb", "-o", "pmu.dtb")
        same(complaints(), "")
    run("fdtput", "-d", "pmu.dtb", "/pmu", "riscv,event-to-mhpmcounters")
    has(complaints(), "is a dependency of")


@functools.cache
def archive():
    fetched("root-riscv64")
    return portable("CROSS_COMPILE=riscv64-linux-gnu-")


def count(cpu, events, install, files=None):
    """{event: count or None} in a guest whose tree `install` has made of QEMU's own."""
    machine = ["qemu-system-riscv64", "-cpu", f"rv64,sscofpmf=true,pmu-num=8,{cpu}", "-m", "1G", "-M"]
    run("tar", "-xf", archive(), "--one-top-level=portable", "--strip-components=1")
    run(*machine, "virt,dumpdtb=qemu.dtb", "-display", "none")
    install()
    initramfs("riscv64", "chmod +x /portable/bin/pmutree\n" + "".join(
        f"/portable/bin/pmutree stat --json -o {number} -e {event} -- sh -c 'ls -R /sys/bus >/dev/null'\n"
        for number, event in enumerate(events)), {"portable": "portable", **(files or {})}, with_libc=False)
    boot(*machine, "virt", "-dtb", "board.dtb", "-kernel", fetched("kernel-riscv64") / "vmlinuz",
         "-bios", next(fetched("root-riscv64").rglob("generic/fw_dynamic.bin")),
         "-append", "console=ttyS0 quiet panic=-1")
    has(console(), "OpenSBI v")
    out = results()
    print("".join(f"# {line}\n" for line in (out / "log").read_text().splitlines()), end="")
    return {event: json.loads((out / str(number)).read_text())[0]["value"]
            if (out / str(number)).exists() else None
            for number, event in enumerate(events)}


@test
def a_guest_counts_through_the_overlay():
    """The core is QEMU's own. Two generic events are crossed over, so that the selectors show."""
    write("lists/riscv/mapfile.csv", "#\n0x1-0x2-0x3,v1,qemu,core\n")
    write("lists/riscv/qemu/tlb.json",
          [{"EventName": name, "EventCode": code}
           for name, code in {**QEMU_EVENTS, "CORE_CLOCK_CYCLES": QEMU_EVENTS["DTLB_READ_MISS"]}.items()])
    write("core.json", {"pmutree-riscv": 1, "cores": [{
        "compatible": "qemu,rv64", "models": "qemu", "counters": "3-10",
        "events": {"cache-misses": "DTLB_READ_MISS"}}]})

    def apply_overlay():
        pmutree("overlay", "-s", "lists", "-s", "core.json", "--model", "qemu", "-o", "pmu.dtbo")
        run("fdtoverlay", "-i", "qemu.dtb", "-o", "board.dtb", "pmu.dtbo")
    events, cpu = ["dtlb_read_miss", "cache-misses"], "mvendorid=1,marchid=2,mimpid=3"
    files = {"etc/pmutree/events.d": "lists"}
    same(count(cpu, events, lambda: shutil.copy("qemu.dtb", "board.dtb"), files), dict.fromkeys(events))
    counts = count(cpu, [*events, "cycles"], apply_overlay, files)
    print(f"# {counts}")
    assert min(counts.values()) > 1000 and max(counts.values()) < 2 * min(counts.values())


@test
def firmware_takes_the_u74s_events_and_no_others():
    """QEMU has none of these events, so each that gets a counter counts 0."""
    needs_recent_linux()
    taken = [json.loads(path.read_text())[-1]["EventName"].lower()
             for path in sorted(NEWEST_LISTS.glob("riscv/sifive/bullet/[im]*.json"))] + ["branches", "r6001"]
    refused = ["r3", "r4002", "bus-cycles"]
    counts = count(U74, [*taken, *refused, "instructions"], lambda: pmutree(
        "overlay", "--model", "sifive/bullet", "--base", "qemu.dtb", "-o", "board.dtb"))
    assert counts.pop("instructions") > 0
    same(counts, {**dict.fromkeys(taken, 0), **dict.fromkeys(refused)})


main()
