# SPDX-License-Identifier: GPL-2.0-only
"""The sysfs trees in trees/, which Linux's own drivers made."""

import json
from pathlib import Path

from lab.lab import MACHINES
from testlib import HERE, write

TREES = {path.stem: json.loads(path.read_text())["devices"] for path in sorted(HERE.glob("lab/trees/*.json"))}


def machine(name):
    """Writes the tree as sys/, and gives the options that choose it."""
    Path("sys/bus/event_source/devices").mkdir(parents=True)
    for device, files in TREES[name].items():
        for file, text in files.items():
            write(Path("sys/devices", device, file), text)
        if "type" in files:
            Path("sys/bus/event_source/devices", device).symlink_to(f"../../../devices/{device}")
    return ["--sysfs", "sys", "--cpuid", MACHINES["models"][name.split(",")[0]]["cpuid"]]
