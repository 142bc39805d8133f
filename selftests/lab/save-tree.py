# SPDX-License-Identifier: GPL-2.0-only
"""Prints what pmutree reads of this machine's /sys, as a file for trees/. Run it on a lab machine."""

import json
import os
import re
from pathlib import Path

CPU_FILES = ("online", "possible", "present", "modalias", "smt/active", "cpu*/topology/*_id",
             "cpu*/topology/*_list")
PMU_FILES = ("type", "cpus", "cpumask", "format/*", "events/*", "caps/*")


def files_in(folder: Path, patterns: tuple[str, ...]) -> dict[str, str]:
    return {str(path.relative_to(folder)): path.read_text()
            for pattern in patterns for path in sorted(folder.glob(pattern))}


def main() -> None:
    # Two instances of a PMU stand for all.
    folders = {pmu.name: files_in(pmu, PMU_FILES)
               for pmu in sorted(Path("/sys/bus/event_source/devices").iterdir())
               if not re.search(r"_([2-9]|\d\d)$", pmu.name)}
    folders["system/cpu"] = files_in(Path("/sys/devices/system/cpu"), CPU_FILES)
    print(f'{{"origin": "Linux {os.uname().release} in the lab", "devices": {{')
    print(",\n".join(f"{json.dumps(name)}: {json.dumps(files)}" for name, files in folders.items()))
    print("}}")


main()
