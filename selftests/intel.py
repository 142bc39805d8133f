# SPDX-License-Identifier: GPL-2.0-only
"""Intel's files, read by Intel's own rules and not by pmutree."""

import json
import re

from testlib import data


def platforms():
    return sorted(path.name for path in data("perfmon").iterdir() if path.is_dir())


def intel_rows(platform):
    rows = [line.split(",") for line in data("perfmon/mapfile.csv").read_text().splitlines()]
    rows = [row for row in rows if row[2].startswith(f"/{platform}/")]
    return [row for row in rows if row[0] == rows[0][0] and "core" in row[3] != "offcore"]


def intel_entries(platform):
    """{(role, name): entry}"""
    return {(row[6], re.sub(":re[a-z]+=", ".", entry["EventName"]).lower()): entry
            for row in intel_rows(platform)
            for entry in json.loads(data("perfmon" + row[2]).read_text())["Events"]}


def number(entry, key):
    return int(entry.get(key, "0").split(",")[0], 0)


def straight_from(entry):
    """The terms of a plain programmable event, by Intel's own rules."""
    ported = number(entry, "PortMask") or number(entry, "FCMask")
    terms = {"event": number(entry, "EventCode") | number(entry, "ExtSel") << 8,
             "umask": number(entry, "UMask") | (0 if ported else number(entry, "UMaskExt") << 8)}
    for key, term in (("PortMask", "ch_mask"), ("FCMask", "fc_mask"), ("CounterMask", "cmask"),
                      ("Invert", "inv"), ("EdgeDetect", "edge"), ("AnyThread", "any")):
        terms[term] = number(entry, key)
    msrs = {0x1a6: "offcore_rsp", 0x1a7: "offcore_rsp", 0x3e0: "offmodule_rsp", 0x3f6: "ldlat",
            0x3f7: "frontend"}
    if number(entry, "MSRIndex"):
        terms[msrs[number(entry, "MSRIndex")]] = number(entry, "MSRValue")
    return {term: value for term, value in terms.items() if value}


ROLES = {"cpu_core": "Core", "cpu_atom": "Atom", "cpu_lowpower": "LowPower_Atom"}


def is_plain(entry):
    """Whether Intel's rules alone give the terms, with no knowledge of Linux's drivers."""
    return not ("fixed" in entry["Counter"].lower() or entry.get("CounterType") == "FREERUN" or
                entry.get("Filter") == "Filter1" or entry.get("MSRIndex") == "0x1a7")


def cpuid_of(platform):
    return re.sub(r"\[(\w)\w*\]", r"\1", intel_rows(platform)[0][0])
