#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""stat on a core PMU, in an arm64 guest. Under -icount QEMU gives each instruction 2^shift cycles."""

import json

from guest import boot, fetched, initramfs, results, with_libraries
from testlib import NEWEST_LISTS, main, test


@test
def ipc_is_what_the_emulator_is_set_to():
    initramfs("arm64", """
        pmutree stat -s /arm64 -M ipc --json -o values -- \\
            sh -c 'i=0; while [ $((i+=1)) -lt 9999 ]; do :; done'
        """, {**with_libraries(fetched("root-perf-arm64"), "usr/bin/perf"), "arm64": NEWEST_LISTS / "arm64"},
              with_pmutree=True)
    boot("qemu-system-aarch64", "-M", "virt", "-cpu", "neoverse-n1", "-m", "1G",
         "-icount", "shift=1,sleep=off", "-kernel", fetched("kernel-arm64-6.12") / "vmlinuz",
         "-append", "console=ttyAMA0 quiet panic=-1")
    out = results()
    assert (out / "values").exists(), (out / "log").read_text()
    values = {row["name"]: row["value"] for row in json.loads((out / "values").read_text())}
    print("#", values)
    assert abs(values["ipc"] - .5) < .01, values


main()
