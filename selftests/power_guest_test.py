#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Debian's ppc64el kernel, booted in QEMU with our catalogs, publishes exactly our trees."""

import base64
import functools
import json
import operator
import re
import socket
import struct
import time
from pathlib import Path

from guest import SCRATCH, boot, console, fetched, initramfs, results
from oracles import device_tree
from testlib import NEWEST_LISTS, SHARE, each, files_of, generate, has, main, pmutree, run, same, test, write

# Where QEMU puts the tree for skiboot, and some RAM to stand for a HOMER.
TREE_ADDRESS, CHIP = 0x1000000, "0:0x40000000"
BUNDLED = ["-s", SHARE / "fdt", "--model", "power9"]

COPY_PMUS = """
cd /sys/bus/event_source/devices
find *_imc/events *_imc/format -type f | xargs -r grep -H '' >/out/sysfs
find *_imc/events *_imc/format -type f | xargs -r wc -c | grep -v total >/out/sizes
"""


def connect(path):
    for _ in range(300):
        try:
            peer = socket.socket(socket.AF_UNIX)
            peer.connect(path)
            return peer.makefile("rw")
        except OSError:
            time.sleep(0.1)
    raise TimeoutError(path)


def ask(stream, line, answer):
    print(line, file=stream, flush=True)
    while not re.search(answer, reply := stream.readline()):
        assert reply and "error" not in reply and "FAIL" not in reply, reply


def boot_power(kernel, edit_tree=None, *options, log="quiet"):
    """edit_tree turns base.dtb, the machine's own tree, into merged.dtb."""
    def prepare():
        monitor, memory = connect("qmp"), connect("qtest")
        ask(monitor, json.dumps({"execute": "qmp_capabilities"}), "return")
        if edit_tree:
            ask(monitor, json.dumps({"execute": "dumpdtb", "arguments": {"filename": "base.dtb"}}),
                "return")
            edit_tree()
            blob = Path("merged.dtb").read_bytes()
            ask(memory, f"b64write {TREE_ADDRESS:#x} {len(blob):#x} {base64.b64encode(blob).decode()}",
                "^OK")
        ask(monitor, json.dumps({"execute": "cont"}), "return")

    boot("qemu-system-ppc64", "-M", "powernv9", "-m", "2G", "-S", "-kernel", kernel,
         "-append", f"console=hvc0 panic=-1 {log}", "-qmp", "unix:qmp,server=on,wait=off",
         "-qtest", "unix:qtest,server=on,wait=off", "-qtest-log", "none", *options,
         prepare=prepare, timeout=300)
    return results() if log == "quiet" else None


def stock_kernel():
    return fetched("kernel-ppc64el-6.12") / "vmlinuz"


@functools.cache
def nest_kernel():
    """Nest PMUs need microcode that QEMU lacks, so opal_imc_counters_stop() is made to succeed."""
    initramfs("ppc64el", "grep ' opal_imc_counters_stop$' /proc/kallsyms >symbol\n"
                         "grep ' _stext$' /proc/kallsyms >start")
    out = boot_power(stock_kernel())
    symbol, start = (int((out / name).read_text().split()[0], 16) for name in ("symbol", "start"))
    image = bytearray(stock_kernel().read_bytes())
    first_segment, = struct.unpack_from("<Q", image, struct.unpack_from("<Q", image, 0x20)[0] + 8)
    # "li r3,0; blr" at the local entry point.
    struct.pack_into("<II", image, first_segment + symbol - start + 8, 0x38600000, 0x4e800020)
    return write(Path(SCRATCH.name, "vmlinux"), bytes(image))


def check_guest(out, *select, pmus="_imc"):
    generate(*select)
    ours = {f"{pmu}/{kind}/{name}": Path("tree/devices", pmu, kind, name).read_text()
            for kind in ("events", "format") for pmu, files in files_of("tree", kind).items()
            for name in files if pmu.endswith(pmus)}
    theirs = dict(line.split(":", 1) for line in (out / "sysfs").read_text().splitlines(True))
    same(theirs, ours)
    sizes = (line.split() for line in (out / "sizes").read_text().splitlines())
    same({name: int(size) for size, name in sizes}, {name: len(text) for name, text in ours.items()})
    return {name.split("/")[0] for name in theirs}


def with_overlay(*select):
    def edit():
        pmutree("overlay", *select, "--chip", CHIP, "-o", "imc.dtbo")
        run("fdtoverlay", "-i", "base.dtb", "-o", "merged.dtb", "imc.dtbo")
    return edit


@test
def bundled_catalog():
    kernel = nest_kernel()
    initramfs("ppc64el", "cp -r /proc/device-tree/ live\n" + COPY_PMUS)
    out = boot_power(kernel, with_overlay(*BUNDLED))
    assert {"core_imc", "thread_imc", "trace_imc", "nest_mcs01_imc"} < check_guest(out, *BUNDLED)
    # The live tree as a source, and as a base with chips.
    check_guest(out, "-s", out / "live")
    pmutree("overlay", "--strict", *BUNDLED, "--base", out / "live", "-o", "again.dtb")
    same(device_tree("again.dtb")["/imc-counters/mcs01@c8"]["base-addr"], "<0x00 0x40000000>")


@test
def catalog_extended_from_json_and_legacy_files():
    write("more/a.json", [
        {"EventName": "CPM_FROM_JSON", "EventCode": "0x1ff0", "Unit": "core_imc"},
        {"EventName": "PM_MCS01_MORE", "EventCode": "0x3000", "Unit": "nest_mcs01_imc",
         "ScaleUnit": "6.1e-5MiB"},
        {"EventName": "trace_more", "EventCode": "0x20200000", "Unit": "trace_imc"},
        {"EventName": "NEW_UNIT", "EventCode": "0x3008", "Unit": "nest_extra_imc"}])
    write("more/thread_imc/below_the_base", "event=0x8\n")
    write("more/nest_phb3_imc/PM_PHB3_LEGACY", "offset=0x3010\n")
    select = ["-s", "more", "--model", "power9"]
    kernel = nest_kernel()
    initramfs("ppc64el", COPY_PMUS)
    out = boot_power(kernel, with_overlay(*select))
    check_guest(out, *select)
    has((out / "sysfs").read_text(), "core_imc/events/CPM_FROM_JSON:event=0x1ff0",
        "nest_mcs01_imc/events/PM_MCS01_MORE.unit:MiB", "trace_more:event=0x20200000",
        "nest_extra_imc/events/NEW_UNIT:event=0x3008", "thread_imc/events/below_the_base:event=0x8",
        "nest_phb3_imc/events/PM_PHB3_LEGACY:event=0x3010")


@test
def faults_lose_what_we_say_they_lose():
    def unit(name, reg, events="good", **keys):
        return {"name": name, "type": "nest", "events": events, "events-prefix": "", "reg": reg,
                "size": 4096, "offset": 0, **keys}

    write("faulty.json", {"pmutree-imc": 1, "units": [
        unit("twin", 0x100), unit("twin", 0x20), unit("repeats", 0x200, "twice"),
        unit("sizeless", 0x300, size=None), unit("unprefixed", 0x400, **{"events-prefix": None}),
        unit("dangling", 0x500, None, properties={"events": [1]}), unit("holes", 0x600, "holes"),
        unit("thread", 0, type="thread", offset=None)], "lists": {
        "good": [{"name": "A", "reg": 0}],
        "twice": [{"name": "A", "reg": 0}, {"name": "A", "reg": 8}],
        "holes": [{"name": "A"}, {"reg": 8}, {"name": "B", "reg": 16}]}})
    kernel = nest_kernel()
    initramfs("ppc64el", COPY_PMUS)
    same(check_guest(boot_power(kernel, with_overlay("-s", "faulty.json")), "-s", "faulty.json"),
         {"nest_twin_imc", "nest_unprefixed_imc", "nest_dangling_imc", "nest_holes_imc"})


@test
def kexec_replaces_the_catalog():
    """kexec takes no initrd beside --dtb, so the second kernel can only say what it registers."""
    kernel = nest_kernel()
    initramfs("ppc64el", """
        pmutree overlay --model power9 --base /sys/firmware/fdt -o /merged.dtb &&
        kexec -c -l /vmlinux --dtb /merged.dtb && kexec -e""", {"vmlinux": kernel}, with_pmutree=True)
    boot_power(kernel, with_overlay("-s", SHARE / "fdt", "--model", "power9-dd1"),
               log='ignore_loglevel dyndbg="file imc-pmu.c +p"')
    _, first, second = console().split("Kernel command line:")
    for model, said in (("power9-dd1", first), ("power9-dd2", second)):
        same(set(re.findall(r"(\w+_imc) performance monitor hardware support registered", said)),
             set(generate("-s", SHARE / "fdt", "--model", model)[0]))


@each({"its own": ("power10", "0x00800200", "power10"), "an older one's": ("power9", "0x00ffffff", "compat")})
def a_power10_has_the_list_of_its_mode(mode, cpuid, model):
    """The kernel registers its generic PMU in a mode that the PVR does not show."""
    initramfs("ppc64el", "pmutree status --json >status", with_pmutree=True,
              files={"usr/share/pmutree/linux/powerpc": NEWEST_LISTS / "powerpc"})
    boot("qemu-system-ppc64", "-M", f"pseries,max-cpu-compat={mode}", "-cpu", "power10", "-m", "1G",
         "-vga", "none", "-kernel", stock_kernel(), "-append", "console=hvc0 panic=-1 quiet")
    status = json.loads((results() / "status").read_text())
    same((status["cpuid"], status["model"]), (cpuid, model))


def with_checksum(words):
    return words + struct.pack(">I", functools.reduce(
        operator.xor, struct.unpack(f">{len(words) // 4}I", words)))


def flash_image(partitions):
    """A PNOR in the FFS layout: a table of contents in the first block, then the partitions."""
    block, size = 0x1000, 64 << 20
    entries, body = [("part", 0, 1, 3, block)], b""
    for name, content in partitions.items():
        content += b"\xff" * (-len(content) % block)
        entries.append((name, 1 + len(body) // block, len(content) // block, 1, len(content)))
        body += content
    table = with_checksum(struct.pack(">4s6I16x", b"PART", 1, 1, 128, len(entries), block,
                                      size // block))
    for number, (name, base, blocks, kind, actual) in enumerate(entries, 1):
        table += with_checksum(struct.pack(">16s7I80x", name.encode(), base, blocks, 0xffffffff,
                                           number, kind, 0, actual))
    return (table.ljust(block, b"\xff") + body).ljust(size, b"\xff")


@test
def skiboot_loads_the_partition_from_flash():
    pmutree("convert", "-s", SHARE / "fdt", "--to", "imc-partition", "-o", "partition")
    write("pnor", flash_image({"IMA_CATALOG": Path("partition").read_bytes()}))
    initramfs("ppc64el", "ls /proc/device-tree/imc-counters >nodes\n" + COPY_PMUS)
    out = boot_power(stock_kernel(), None, "-drive", "file=pnor,format=raw,if=mtd")
    # QEMU's POWER9 is a DD2, the only one with this list. Firmware drops the nest and trace units.
    has((out / "nodes").read_text(), "trace-events")
    check_guest(out, *BUNDLED, pmus=("core_imc", "thread_imc"))


main()
